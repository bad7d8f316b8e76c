"""One animal's pixels, parted from the background and brought to a standard size."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels

STANDARD_SIZE = 400  # square root of the body's area in px: a seal about 900 px long
LONGEST_SIDE = 1600  # bounds the work on a sliver of a body
_RIM = 4  # px of the standard cut-out that may hold background, as outlines are not exact
_FAINTEST = 0.012
_COARSE = 4


@dataclass(frozen=True)
class CutOut:
    grey: Floats  # 0 to 255, and 0 outside the mask
    mask: Mask
    scale: float  # cut-out px for each px of the photo
    origin: tuple[int, int]  # x, y of the cut-out's corner in the photo


def cut_out(pixels: Pixels, outline: Floats) -> CutOut:
    """`outline` is N x 2 points, as x, y in px of `pixels`."""
    corners = np.round(outline).astype(np.int32).clip(0, np.array(pixels.shape[1::-1]) - 1)
    x, y, width, height = cv2.boundingRect(corners)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [corners - (x, y)], (255,))
    grey = cv2.bitwise_and(
        cv2.cvtColor(pixels[y : y + height, x : x + width], cv2.COLOR_RGB2GRAY), inside
    )

    scale = min(STANDARD_SIZE / cv2.countNonZero(inside) ** 0.5, LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    grey = cv2.resize(grey.astype(np.float32), size, interpolation=method)
    whole = (cv2.resize(inside, size, interpolation=method) > 250).astype(np.uint8)
    mask = cv2.erode(whole, _disc(_RIM), borderValue=(0,)) > 0
    return CutOut(grey.clip(0, 255) * mask, mask, scale, (x, y))


def _disc(radius: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def pattern(grey: Floats, mask: Mask) -> Floats:
    """The fur's markings with the lighting divided out: zero mean, about unit contrast."""
    weight = mask.astype(np.float32)
    coverage = _wide_mean(weight) + 1e-3
    log = np.log(grey + 12) * weight
    detail = (log - _full_size(_wide_mean(log) / coverage, mask)) * weight
    contrast = np.sqrt(_wide_mean(detail * detail) / coverage + _FAINTEST**2)
    # Glare and water drops would otherwise outweigh the markings.
    limited: Floats = 2 * np.tanh(detail * _full_size(0.5 / contrast, mask))
    return limited


def _wide_mean(image: Floats) -> Floats:
    """Close to a Gaussian blur of sigma 14 px. It is at a quarter of the size, to save time."""
    below, beside = (-side % _COARSE for side in image.shape)
    image = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_CONSTANT)
    for _ in range(2):
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    for _ in range(2):
        image = cv2.blur(image, (9, 9), borderType=cv2.BORDER_CONSTANT)
    return np.asarray(image)


def _full_size(coarse: Floats, mask: Mask) -> Floats:
    return cv2.resize(coarse, None, fx=_COARSE, fy=_COARSE)[: mask.shape[0], : mask.shape[1]]
