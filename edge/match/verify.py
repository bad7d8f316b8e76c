"""Geometric verification: do the matched spots lie the same way on both bodies?"""

import numpy as np

from edge.arrays import Floats, Mask

# Distances are px of the standard cut-out.
_NEAREST = 14  # closer keypoints share most of their patch, and agree even when wrong
_FARTHEST = 130
_SLACK = 4
_STRETCH = 0.3
_SUPPORTERS = 3


def consistent(first: Floats, second: Floats) -> Mask:
    """Which of N matches, given as N x 2 points on each body, their neighbours bear out.

    A seal bends, so no one homography fits. Two matches agree when the step from one to the other
    is about the same on both bodies. Matches with too few supporters go, until none is left to go.
    """
    here, there = (points[:, 0] + 1j * points[:, 1] for points in (first, second))
    step_here, step_there = here[:, None] - here, there[:, None] - there
    length = np.minimum(np.abs(step_here), np.abs(step_there))
    agree = (length > _NEAREST) & (length < _FARTHEST)
    agree &= np.abs(step_here - step_there) < _SLACK + _STRETCH * length
    kept = np.ones(len(first), bool)
    while True:
        supported: Mask = kept & (agree[:, kept].sum(1) >= _SUPPORTERS)
        if supported.sum() == kept.sum():
            return supported
        kept = supported
