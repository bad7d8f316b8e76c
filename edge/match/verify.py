"""Geometric verification: do the matched keypoints lie the same way on both bodies?"""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.features import Features

# Distances are px of the standard cut-out.
_NEAREST = 14  # closer keypoints share most of their patch, and agree even when wrong
_FARTHEST = 130
_CROWD = 20
_SLACK = 4
_STRETCH = 0.3
_APART = 60  # keypoints whose patches hardly overlap
_SUPPORTERS = 3
_LEAST_COSINE = 0.45


@dataclass(frozen=True)
class Keypoints:
    points: Floats  # N x 2
    descriptors: Floats  # N x D


@dataclass(frozen=True)
class Agreement:
    evidence: float
    here: Integers  # the verified matches, as rows of each side's keypoints
    there: Integers

    def in_photos(self, first: Features, second: Features) -> tuple[Floats, Floats]:
        """Row i of both is one match, in px of its photo."""
        return first.photo_points[self.here], second.photo_points[self.there]


def compare(query: Keypoints, other: Keypoints, commonness: Floats) -> Agreement:
    """`commonness` is, for each of the query's keypoints, the cosine that strangers reach.

    A seal bends, so no one homography fits. Two matches agree when the step from one to the other
    is about the same on both bodies, and each such pair counts by how rare its matches are.
    """
    cosines = query.descriptors @ other.descriptors.T
    nearest = cosines.argmax(1)
    best = cosines[np.arange(len(nearest)), nearest]
    here = np.flatnonzero((best > commonness) & (best >= cosines.max(0)[nearest]))
    there, weights = nearest[here], (best - commonness)[here] ** 0.75
    first, second = (
        np.ascontiguousarray(points, np.float32).view(np.complex64)
        for points in (query.points[here], other.points[there])
    )
    step_here, step_there = first - first.T, second - second.T
    length = np.minimum(np.abs(step_here), np.abs(step_there))
    # Matches that crowd together see one thing, such as an eye, and share its weight.
    weights /= np.exp(-((length / _CROWD) ** 2)).sum(1) ** 0.5
    agree = (length > _NEAREST) & (length < _FARTHEST)
    agree &= np.abs(step_here - step_there) < _SLACK + _STRETCH * length
    kept = np.ones(len(here), bool)
    while (supported := kept & (agree[:, kept].sum(1) >= _SUPPORTERS)).sum() < kept.sum():
        kept = supported
    return Agreement(float(np.sqrt(weights @ agree @ weights)), here[kept], there[kept])


def self_likeness(keypoints: Keypoints) -> Floats:
    """Each keypoint's best cosine with a distant part of its own body: what one stranger would
    reach."""
    points = np.ascontiguousarray(keypoints.points, np.float32).view(np.complex64)
    distant = np.abs(points - points.T) > _APART
    return np.asarray(
        ((keypoints.descriptors @ keypoints.descriptors.T) * distant).max(1).clip(_LEAST_COSINE)
    )
