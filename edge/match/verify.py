"""Geometric verification: does the fur look the same at the same places on both bodies?

Mutual nearest neighbours suggest how one body is bent onto the other. Every keypoint is then
compared with what lies at its place on the other body, whether or not it found a match by itself.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.features import Features
from edge.describe.steering import turned

# Distances are px of the standard cut-out.
_NEAREST = 14  # closer keypoints share most of their patch, and agree even when wrong
_FARTHEST = 130
_CROWD = 20
_SLACK = 4
_STRETCH = 0.3
_MISFIT = 15
_BEND = 45  # over which the body counts as flat
_APART = 60  # keypoints whose patches hardly overlap
_LEAST_COSINE = 0.45
_DOUBT = 0.1  # how far below its commonness a match may still suggest the bending
_MOST_SUGGESTING = 100
_STIFFNESS = 300 * np.eye(2, dtype=np.float32)  # few matches must not stretch the body far
_SURE_GAIN = 0.1  # of a match that is shown to a person


@dataclass
class Keypoints:
    points: Floats  # N x 2
    descriptors: Floats  # N x D

    @staticmethod
    def of(features: Features) -> "Keypoints":
        return Keypoints(features.points, features.descriptors)

    def turned(self, frequencies: tuple[int, ...], angle: float) -> "Keypoints":
        """What is cached stays true."""
        other = copy(self)
        other.points = turned(self.points, (1,), angle)
        other.descriptors = turned(self.descriptors, frequencies, angle)
        return other

    @cached_property
    def squared_distances(self) -> Floats:
        return _squared_distances(self.points, self.points)

    @cached_property
    def crowding(self) -> Floats:
        """The logarithm of how many keypoints see the same piece of fur as each."""
        return np.asarray(np.log(_bell(self.squared_distances, _CROWD).sum(1)))

    @cached_property
    def self_likeness(self) -> Floats:
        """Each keypoint's best cosine with a distant part of its own body, which is about what
        one stranger would reach."""
        distant = self.squared_distances > _APART**2
        cosines = self.descriptors @ self.descriptors.T.copy()
        return np.asarray((cosines * distant).max(1, initial=_LEAST_COSINE))


@dataclass(frozen=True)
class Agreement:
    evidence: float
    here: Integers  # the verified matches, as rows of each side's keypoints
    there: Integers

    def in_photos(self, first: Features, second: Features) -> tuple[Floats, Floats]:
        """Row i of both is one match, in px of its photo."""
        return first.photo_points[self.here], second.photo_points[self.there]


def compare(
    query: Keypoints, other: Keypoints, commonness: Floats, least_gain: float = _SURE_GAIN
) -> Agreement:
    """`commonness` is, for each of the query's keypoints, the cosine that strangers reach."""
    one_method = query.descriptors.shape[1] == other.descriptors.shape[1]
    if not (one_method and len(query.points) and len(other.points)):
        return Agreement(0, np.arange(0), np.arange(0))
    cosines = query.descriptors @ other.descriptors.T
    rows, nearest = np.arange(len(cosines)), cosines.argmax(1)
    best = cosines[rows, nearest]
    rarity, mutual = best - commonness, best >= cosines.max(0)[nearest]
    here = np.flatnonzero(mutual & (rarity > -_DOUBT))
    here = here[np.argsort(-rarity[here])[:_MOST_SUGGESTING]]
    trust = _trust(query.points[here], other.points[nearest[here]], rarity[here] + _DOUBT)
    if not (trusted := trust > 0.02).any():
        return Agreement(0, here[:0], here[:0])
    here = here[trusted]
    places, support = _bent(query, here, other.points[nearest[here]], trust[trusted])

    # These weights are fitted to rank real pairs. A keypoint gains only where its place suits it
    # better than other places do, and less if the two animals look alike all over.
    cosines -= np.float32(5.3e-4) * _squared_distances(places, other.points)
    there = cosines.argmax(1)
    chance = 0.43 * commonness + 0.35 * best + 0.92 * min(float(rarity.mean()), -0.05) + 0.03
    gains = cosines[rows, there] - chance - 0.042 * query.crowding + 0.03 * np.log(support)
    shown = np.flatnonzero((gains > least_gain) & mutual & (there == nearest))
    return Agreement(float(gains.clip(0).sum()), shown, there[shown])


def _trust(here: Floats, there: Floats, rarity: Floats) -> Floats:
    """From 0 to 1 for each match. Two matches agree when the step from one to the other is about
    the same on both bodies, and a match is trusted when trusted matches agree with it."""
    squared = np.minimum(_squared_distances(here, here), _squared_distances(there, there))
    # Matches that crowd together see one thing, such as an eye, and share its weight.
    weights = rarity**0.75 / np.sqrt(_bell(squared, _CROWD).sum(1))
    moves, length = there - here, np.sqrt(squared.clip(0))
    alike = _squared_distances(moves, moves) < (_SLACK + _STRETCH * length) ** 2
    agree = (alike & (length > _NEAREST) & (length < _FARTHEST)).astype(np.float32)
    trust = weights
    for _ in range(3):
        trust = weights * (agree @ trust)
        trust /= trust.max(initial=1e-9)
    return np.asarray(trust)


def _bent(query: Keypoints, here: Integers, there: Floats, trust: Floats) -> tuple[Floats, Floats]:
    """Where the matches put each keypoint on the other body, and how many of them say so.

    A seal bends, so one affine map is corrected by the misfit of the matches nearby.
    """
    weights, matched = trust, query.points[here]
    for _ in range(3):
        total = weights.sum()
        start, end = weights @ matched / total, weights @ there / total
        offsets = matched - start
        weighted, stiffness = offsets.T * weights, _STIFFNESS * total
        linear = np.linalg.solve(
            weighted @ offsets + stiffness, weighted @ (there - end) + stiffness
        )
        misfit = there - end - offsets @ linear
        weights = trust / (1 + ((misfit**2).sum(1) / _MISFIT**2) ** 2)
    pull = _bell(query.squared_distances[here], _BEND * 2**0.5).T
    support = pull @ weights + 0.2
    correction = pull @ (misfit * weights[:, None]) / support[:, None]
    return (query.points - start) @ linear + end + correction, support


def _squared_distances(first: Floats, second: Floats) -> Floats:
    """As one matrix product, which is many times faster than subtracting."""
    left, right = (np.ones((4, len(points)), np.float32) for points in (first, second))
    left[:2], left[2] = first.T, (first**2).sum(1)
    right[:2], right[3] = -2 * second.T, (second**2).sum(1)
    return left.T @ right


def _bell(squared_distances: Floats, width: float) -> Floats:
    # Numbers too small for a normal float would slow down all that follows.
    return np.asarray(np.exp((squared_distances * np.float32(-1 / width**2)).clip(-20)))
