"""The lifelong pattern of one rendered individual."""

from functools import lru_cache

import cv2
import numpy as np

from edge.arrays import Floats
from edge.render.noise import fractal_noise, ramp, smooth_noise

PELT_SHAPE = (720, 900)  # once round the body, by tail to nose


@lru_cache(maxsize=64)
def pelt(individual: int) -> Floats:
    """Reflectance from 0 to 1. The back is the middle row, and the belly the first and last.

    As on Saimaa seals, pale lines run round dark spots: uneven in width, often open, and fused
    into chains where spots touch.
    """
    rng = np.random.default_rng([individual, 1])
    size = rng.uniform(0.8, 1.25)
    spots = _spots(rng, size)
    edge_distance = cv2.distanceTransform(1 - spots, cv2.DIST_L2, 5)
    stroke = size * (4.2 + 1.5 * smooth_noise(rng, PELT_SHAPE, 13))
    rings = (1 - ramp(edge_distance - stroke, -1.5, 1.5)) * (1 - spots)
    unbroken = smooth_noise(rng, PELT_SHAPE, 17) + 0.5 * smooth_noise(rng, PELT_SHAPE, 120)
    rings *= ramp(unbroken, -1.3, 0.1)
    flecks = ramp(smooth_noise(rng, PELT_SHAPE, 6, 1.4), 1.7, 2.6) * (1 - spots)

    from_back = np.abs(np.linspace(-1, 1, PELT_SHAPE[0], dtype=np.float32))[:, None]
    ground = rng.uniform(0.2, 0.36) + 0.12 * ramp(from_back, 0.5, 1)
    ground = ground * (1 + 0.12 * fractal_noise(rng, PELT_SHAPE, 40)) * (1 - 0.22 * spots)
    plain_head = 1 - 0.8 * ramp(np.linspace(0, 1, PELT_SHAPE[1], dtype=np.float32), 0.8, 0.95)
    pale = np.maximum(rings, 0.6 * flecks) * plain_head
    reflectance = ground + pale * (rng.uniform(0.58, 0.82) - ground)
    return np.asarray(cv2.GaussianBlur(reflectance.astype(np.float32), (0, 0), 0.9))


def _spots(rng: np.random.Generator, size: float) -> Floats:
    """1 inside the dark centres of the rings, 0 elsewhere."""
    height, width = PELT_SHAPE
    spots = np.zeros(PELT_SHAPE, np.uint8)
    placed = np.empty((0, 3))
    for x, y, radius in rng.uniform((0, 0, 5 * size), (width, height, 14 * size), (2200, 3)):
        gaps = np.hypot((placed[:, 0] - x) / 1.35, placed[:, 1] - y) - placed[:, 2] - radius
        if gaps.min(initial=np.inf) < rng.uniform(2, 14):
            continue
        placed = np.vstack([placed, (x, y, radius)])
        axes = (int(radius * rng.uniform(1.1, 1.8)), int(radius * rng.uniform(0.65, 1)))
        cv2.ellipse(spots, (int(x), int(y)), axes, rng.normal(0, 25), 0, 360, (1,), -1)
    rows, columns = np.indices(PELT_SHAPE, dtype=np.float32)
    columns += 3 * smooth_noise(rng, PELT_SHAPE, 14)
    rows += 3 * smooth_noise(rng, PELT_SHAPE, 14)
    return cv2.remap(spots, columns, rows, cv2.INTER_NEAREST)
