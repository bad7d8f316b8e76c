"""A photo as a segmenter's manifest wants it."""

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.inference.manifest import SegmenterManifest


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Without aliasing. OpenCV's area filter is fast only for halving, so halve first."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


def normalised(pixels: Pixels, manifest: SegmenterManifest) -> Floats:
    """Height x width x 3 RGB bytes to 1 x 3 x height x width floats."""
    planes = cv2.split(pixels)[:: 1 if manifest.colour_order == "RGB" else -1]
    image = np.array(planes, np.float32)
    image -= np.array(manifest.mean, np.float32)[:, None, None]
    image /= np.array(manifest.std, np.float32)[:, None, None]
    return image[None]
