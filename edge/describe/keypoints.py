"""Hessian keypoints: the spots, ring centres and crossings of a pattern, each with its size."""

import cv2
import numpy as np

from edge.arrays import Floats, Mask

_SIGMAS = 1.8 * 2 ** (np.arange(6) / 2.5)


def find_keypoints(pattern: Floats, mask: Mask, most: int) -> Floats:
    """The strongest extrema of the scale-normalised Hessian determinant, as rows of x, y, sigma."""
    responses = [np.abs(_hessian(pattern, sigma)) for sigma in _SIGMAS]
    peaks = [cv2.dilate(response, np.ones((3, 3), np.uint8)) for response in responses]
    found = []
    for level, (sigma, response) in enumerate(zip(_SIGMAS, responses, strict=True)):
        y, x = np.nonzero((response == peaks[level]) & (response > 1e-4) & mask)
        strength = response[y, x]
        best = np.all([strength >= peak[y, x] for peak in peaks[max(0, level - 1) : level + 2]], 0)
        found.append(np.stack([x, y, np.full(len(x), sigma), strength], 1)[best])
    keypoints = np.concatenate(found)
    return keypoints[np.argsort(-keypoints[:, 3], kind="stable")[:most], :3].astype(np.float32)


def _hessian(pattern: Floats, sigma: float) -> Floats:
    blurred = cv2.GaussianBlur(pattern, (0, 0), sigma)
    xx, yy, xy = (cv2.Sobel(blurred, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    determinant: Floats = (xx * yy - xy * xy) * np.float32(sigma**4 / 16)
    return determinant
