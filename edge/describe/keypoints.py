"""Hessian keypoints: the spots, ring centres and crossings of a pattern, each with its size."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Floats, Mask

_SIGMAS = 1.8 * 2 ** (np.arange(6) / 2.5)
_THICK = 0.58  # of the body's greatest thickness
_EDGE = 5  # px
_COARSE = 4
_REDUCED = 2 / 3


def find_keypoints(pattern: Floats, mask: Mask, most: int, sigmas: Floats = _SIGMAS) -> Floats:
    """The strongest extrema of the scale-normalised Hessian determinant, as rows of x, y, sigma."""
    start_x, start_y, width, height = cv2.boundingRect(mask.view(np.uint8))
    margin = int(2 * sigmas[-1])
    left, top = max(0, start_x - margin), max(0, start_y - margin)
    window = np.s_[top : start_y + height + margin, left : start_x + width + margin]
    responses = list(_responses(pattern[window], sigmas))
    peaks = [cv2.dilate(response, np.ones((3, 3), np.uint8)) for response in responses]
    by_scale = []
    for level, (sigma, response) in enumerate(zip(sigmas, responses, strict=True)):
        tops = (response == peaks[level]) & (response > 1e-4) & mask[window]
        y, x = np.divmod(np.flatnonzero(tops), tops.shape[1])
        strength = response[y, x]
        best = np.all([strength >= peak[y, x] for peak in peaks[max(0, level - 1) : level + 2]], 0)
        by_scale.append(np.stack([x + left, y + top, np.full(len(x), sigma), strength], 1)[best])
    keypoints = np.concatenate(by_scale)
    return keypoints[np.argsort(-keypoints[:, 3], kind="stable")[:most], :3].astype(np.float32)


def trunk_keypoints(pattern: Floats, mask: Mask, most: int) -> Floats:
    """They are found in a smaller copy, in half of the time."""
    size = [max(1, round(side * _REDUCED)) for side in mask.shape[::-1]]
    inside = cv2.resize(trunk(mask).view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0
    keypoints = find_keypoints(cv2.resize(pattern, size), inside, most, _SIGMAS * _REDUCED)
    keypoints[:, :2] = (keypoints[:, :2] + 0.5) * np.divide(mask.shape[::-1], size) - 0.5
    keypoints[:, 2] /= _REDUCED
    return keypoints


def trunk(mask: Mask) -> Mask:
    """The thick of the body. Heads, limbs and edges look alike on every animal."""
    coarse = np.pad(mask[::_COARSE, ::_COARSE], 1).astype(np.uint8)
    depth = cv2.distanceTransform(coarse, cv2.DIST_L2, 3)
    radius = _THICK * depth.max()
    from_core = cv2.distanceTransform((depth <= radius).astype(np.uint8), cv2.DIST_L2, 3)
    thick = (from_core < radius - _EDGE / _COARSE)[1:-1, 1:-1]
    whole = thick.repeat(_COARSE, 0).repeat(_COARSE, 1)
    return np.asarray(whole[: mask.shape[0], : mask.shape[1]] & mask)


def _responses(pattern: Floats, sigmas: Floats) -> Iterator[Floats]:
    """Each level is blurred on from the last, which takes a shorter kernel."""
    for sigma, step in zip(sigmas, np.diff(sigmas**2, prepend=0) ** 0.5, strict=True):
        pattern = cv2.GaussianBlur(pattern, (0, 0), step)
        xx, yy, xy = (cv2.Sobel(pattern, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
        yield cv2.absdiff(xx * yy, xy * xy) * np.float32(sigma**4 / 16)
