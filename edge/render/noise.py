"""Smooth random fields, the raw material of fur, stone and water."""

import cv2
import numpy as np

from edge.arrays import Floats


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, int], grain: float, stretch: float = 1.0
) -> Floats:
    """Roughly unit-variance noise with blobs `grain` px tall and `stretch` times as wide."""
    height, width = shape
    cells = (int(height / grain) + 2, int(width / grain / stretch) + 2)
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def fractal_noise(
    rng: np.random.Generator, shape: tuple[int, int], grain: float, stretch: float = 1.0
) -> Floats:
    """`smooth_noise` with finer and fainter detail added, down to single pixels."""
    total = np.zeros(shape, np.float32)
    weight = 0.8
    while grain >= 1:
        total += weight * smooth_noise(rng, shape, grain, stretch)
        grain /= 3
        weight *= 0.62
    return total


def ramp(values: Floats, low: float, high: float) -> Floats:
    """0 at `low` and 1 at `high`, easing between them."""
    share = np.clip((values - low) / (high - low), 0, 1)
    eased: Floats = share * share * (3 - 2 * share)
    return eased


def remapped(image: Floats, x: Floats, y: Floats, border: int = cv2.BORDER_CONSTANT) -> Floats:
    """Each pixel is taken from the place in `image` that `x` and `y` give for it."""
    maps = x.astype(np.float32), y.astype(np.float32)
    return cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=border)
