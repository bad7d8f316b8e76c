"""Whether a cut-out shows enough of the fur to be worth matching."""

import cv2
import numpy as np

from edge.describe.cutout import CutOut

_SMALLEST = 40  # square root of the body's area in px: a seal about 90 px long
_DARKEST = 12  # grey level of the brightest fur
_LEAST_FINE_DETAIL = 0.14


def why_unidentifiable(body: CutOut) -> str | None:
    if body.native_size < _SMALLEST or not body.mask.any():
        return "too small"
    if (
        np.percentile(
            body.grey[::4, ::4][body.mask[::4, ::4]] if body.mask[::4, ::4].any() else 0, 95
        )
        < _DARKEST
    ):
        return "too dark"
    if fine_detail(body) < _LEAST_FINE_DETAIL:
        return "too blurred"
    return None


def fine_detail(body: CutOut) -> float:
    """Contrast at the width of a ring's line, against contrast at the size of a whole ring."""
    grey = (
        cv2.resize(body.grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        if min(body.grey.shape) > 1
        else body.grey
    )
    inside = cv2.resize(
        body.mask.astype(np.uint8), grey.shape[::-1], interpolation=cv2.INTER_NEAREST
    )
    inner = cv2.erode(inside, np.ones((21, 21), np.uint8), borderValue=(0,)) > 0
    if not inner.any():
        return 1.0
    fine, middle, coarse, broad = (
        cv2.GaussianBlur(grey, (0, 0), sigma)[inner] for sigma in (0.7, 1.4, 2.8, 5.6)
    )
    return float(np.median(np.abs(fine - middle)) / (np.median(np.abs(coarse - broad)) + 0.1))
