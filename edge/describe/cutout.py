"""One animal's pixels, parted from the background and brought to a standard size."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels

STANDARD_SIZE = 400  # square root of the body's area in px: a seal about 900 px long
LONGEST_SIDE = 1600  # bounds the work on a sliver of a body
_RIM = 4  # px of the standard cut-out that may hold background, as outlines are not exact
_SURVEY = 160  # px
_ANIMAL_SHARE = 0.33
_FAINTEST = 0.012
_BLACK = 10  # JPEG ringing lifts a black background up to about here


@dataclass(frozen=True)
class CutOut:
    grey: Floats  # 0 to 255, and 0 outside the mask
    mask: Mask
    scale: float  # cut-out px for each px of the photo
    origin: tuple[int, int]  # x, y of the cut-out's corner in the photo

    @property
    def native_size(self) -> float:
        """Square root of the body's area in px of the photo."""
        return float(np.sqrt(self.mask.sum()) / self.scale)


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


def outline_on_black(pixels: Pixels) -> Floats:
    """The outline of a photo that is one animal: all of it, less any black or plain surround."""
    height, width = pixels.shape[:2]
    frame = np.array([[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]])
    red, green, blue = cv2.split(pixels)
    lit = (cv2.max(cv2.max(red, green), blue) > _BLACK).astype(np.uint8)
    contours, _ = cv2.findContours(
        cv2.medianBlur(lit, 5), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    body = max(contours, key=cv2.contourArea, default=frame)
    # Shadow can break a dark animal into scraps, and then no scrap stands for it.
    if cv2.contourArea(body) < 0.6 * cv2.countNonZero(lit):
        body = cv2.convexHull(np.concatenate(contours)) if contours else frame
    elif cv2.contourArea(body) > 0.95 * width * height:
        body = _patterned_middle(pixels)
    return np.asarray(body, np.float32).reshape(-1, 2)


def _patterned_middle(pixels: Pixels) -> Floats:
    """In a crop with its background, the animal is taken to be the central, most marked part.

    That part is always the same share of the crop, which keeps the scale alike between photos.
    """
    grey = cv2.cvtColor(
        cv2.resize(pixels, (_SURVEY, _SURVEY), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY
    )
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _disc(2)).astype(np.float32)
    steps = np.linspace(-1, 1, _SURVEY) ** 2
    centrality = np.exp(-0.8 * (steps + steps[:, None]))
    likely = (cv2.GaussianBlur(contrast, (0, 0), 5) + 0.3 * contrast.mean() + 1) * centrality
    marked = (likely >= np.quantile(likely, 1 - _ANIMAL_SHARE)).astype(np.uint8)
    contours, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray((max(contours, key=cv2.contourArea) + 0.5) * pixels.shape[1::-1] / _SURVEY)


def _disc(radius: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def pattern(grey: Floats, mask: Mask) -> Floats:
    """The fur's markings with the lighting divided out: zero mean, about unit contrast."""
    weight = mask.astype(np.float32)
    coverage = _wide_blur(weight) + 1e-3
    log = np.log(grey + 12) * weight
    detail = (log - _wide_blur(log) / coverage) * weight
    energy = _wide_blur(detail * detail) / coverage
    contrast = np.sqrt(energy + _FAINTEST**2)
    # Glare and water drops would otherwise outweigh the markings.
    limited: Floats = 2 * np.tanh(detail / contrast / 2)
    return limited


def _wide_blur(image: Floats) -> Floats:
    """Close to a Gaussian of sigma 14 px, at a fraction of its cost."""
    for _ in range(2):
        image = cv2.blur(image, (35, 35), borderType=cv2.BORDER_CONSTANT)
    return np.asarray(image)
