"""Find the animal in a photo that shows nothing else."""

import cv2
import numpy as np

from edge.arrays import Floats, Pixels

_THUMBNAIL = 160  # px
_ANIMAL_SHARE = 0.33
_BLACK = 10  # JPEG ringing lifts a black background up to about here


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
        cv2.resize(pixels, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA),
        cv2.COLOR_RGB2GRAY,
    )
    contrast = cv2.morphologyEx(
        grey, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    ).astype(np.float32)
    steps = np.linspace(-1, 1, _THUMBNAIL) ** 2
    centrality = np.exp(-0.8 * (steps + steps[:, None]))
    likely = (cv2.GaussianBlur(contrast, (0, 0), 5) + 0.3 * contrast.mean() + 1) * centrality
    marked = (likely >= np.quantile(likely, 1 - _ANIMAL_SHARE)).astype(np.uint8)
    contours, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray((max(contours, key=cv2.contourArea) + 0.5) * pixels.shape[1::-1] / _THUMBNAIL)
