"""From a segmenter's soft masks to one smooth outline for each animal."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Floats

_DETAIL = 2  # canvas px for each px of the network's input
_REPEAT = 0.5  # a mask that lies this far inside surer ones shows the same animal again
_FEWEST_PIXELS = 24
_SCRAP = 0.08  # of a body's area


def trace_outlines(
    boxes: Floats, masks: Floats, size: tuple[int, int]
) -> Iterator[tuple[int, Floats]]:
    """Given masks surest first, yields the place and outline of each distinct animal.

    Outlines are in px of `size`, the network's input. Where two animals claim a pixel it goes to
    the surer, so one seal's fur is never described as its neighbour's.
    """
    extent = np.array(size) * _DETAIL
    taken = np.zeros(extent[::-1], np.uint8)
    for place, (box, mask) in enumerate(zip(boxes * _DETAIL, masks, strict=True)):
        left, top = np.clip(np.floor(box[:2]), 0, extent).astype(int)
        right, bottom = np.clip(np.ceil(box[2:]), 0, extent).astype(int)
        if min(right - left, bottom - top) < 2:
            continue
        window = taken[top:bottom, left:right]
        inside = _stretched(mask, box - (left, top, left, top), window.shape) > 0.5
        free = inside & (window == 0)
        if free.sum() < max(_FEWEST_PIXELS, (1 - _REPEAT) * inside.sum()):
            continue
        contours, _ = cv2.findContours(
            free.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        body = max(contours, key=cv2.contourArea)
        if cv2.contourArea(body) < _FEWEST_PIXELS:
            continue
        window |= inside
        cv2.fillPoly(window, [body], (1,))
        yield place, (_smoothed(body) + np.array([left, top]) + 0.5) / _DETAIL


def is_scrap_of(outline: Floats, body: Floats) -> bool:
    """A raised hind flipper can seem a small seal of its own. Even a newborn pup is larger."""
    outline, body = outline.astype(np.float32), body.astype(np.float32)
    if cv2.contourArea(outline) > _SCRAP * cv2.contourArea(body):
        return False
    gap = -max(cv2.pointPolygonTest(body, point, True) for point in outline.tolist())
    return bool(gap < np.ptp(outline, axis=0).max() / 2)


def _stretched(mask: Floats, box: Floats, shape: tuple[int, ...]) -> Floats:
    step = (box[2:] - box[:2]) / mask.shape[::-1]
    to_window = np.column_stack([np.diag(step), box[:2] + step / 2 - 0.5])
    return cv2.warpAffine(mask, to_window, shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _smoothed(contour: Floats) -> Floats:
    points = contour.reshape(-1, 2).astype(np.float32)
    sigma = max(1.0, len(points) / 500)
    reach = int(3 * sigma)
    closed = np.pad(points, ((reach, reach), (0, 0)), mode="wrap")
    smooth = cv2.GaussianBlur(closed, (1, 2 * reach + 1), sigma)[reach:-reach]
    return cv2.approxPolyDP(smooth, 0.3 * sigma**0.5, closed=True).reshape(-1, 2)
