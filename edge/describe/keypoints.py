"""Hessian keypoints: the spots, ring centres and crossings of a pattern, each with its size."""

import cv2
import numpy as np

from edge.arrays import Floats, Mask

_SIGMAS = 1.8 * 2 ** (np.arange(6) / 2.5)
_THICK = 0.58  # of the body's greatest thickness
_EDGE = 5  # px
_COARSE = 4


def find_keypoints(pattern: Floats, mask: Mask, most: int, sigmas: Floats = _SIGMAS) -> Floats:
    """The strongest extrema of the scale-normalised Hessian determinant, as rows of x, y, sigma."""
    responses = [np.abs(_hessian(pattern, sigma)) for sigma in sigmas]
    peaks = [cv2.dilate(response, np.ones((3, 3), np.uint8)) for response in responses]
    found = []
    for level, (sigma, response) in enumerate(zip(sigmas, responses, strict=True)):
        y, x = np.nonzero((response == peaks[level]) & (response > 1e-4) & mask)
        strength = response[y, x]
        best = np.all([strength >= peak[y, x] for peak in peaks[max(0, level - 1) : level + 2]], 0)
        found.append(np.stack([x, y, np.full(len(x), sigma), strength], 1)[best])
    keypoints = np.concatenate(found)
    return keypoints[np.argsort(-keypoints[:, 3], kind="stable")[:most], :3].astype(np.float32)


def trunk(mask: Mask) -> Mask:
    """The thick of the body. Heads, limbs and edges look alike on every animal."""
    coarse = np.pad(mask[::_COARSE, ::_COARSE], 1).astype(np.uint8)
    depth = cv2.distanceTransform(coarse, cv2.DIST_L2, 3)
    radius = _THICK * depth.max()
    from_core = cv2.distanceTransform((depth <= radius).astype(np.uint8), cv2.DIST_L2, 3)
    thick = (from_core < radius - _EDGE / _COARSE)[1:-1, 1:-1]
    whole = thick.repeat(_COARSE, 0).repeat(_COARSE, 1)
    return np.asarray(whole[: mask.shape[0], : mask.shape[1]] & mask)


def _hessian(pattern: Floats, sigma: float) -> Floats:
    blurred = cv2.GaussianBlur(pattern, (0, 0), sigma)
    xx, yy, xy = (cv2.Sobel(blurred, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    determinant: Floats = (xx * yy - xy * xy) * np.float32(sigma**4 / 16)
    return determinant
