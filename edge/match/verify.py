"""Geometric verification: does the fur look the same at the same places on both bodies?

Mutual nearest neighbours suggest how one body is bent onto the other. Every keypoint is then
compared with what lies at its place on the other body, whether or not it found a match by itself.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Floats, Integers, Mask
from edge.describe.features import Features
from edge.describe.steering import turned
from edge.match.bending import CROWD, Bending, bell, find_bendings, squared_distances

_APART = 60  # px of the standard cut-out, between keypoints whose patches hardly overlap
_LEAST_COSINE = 0.45
_DOUBT = 0.1  # how far below its commonness a match may still suggest the bending
_MOST_SUGGESTING = 100
_MISPLACED = np.float32(0.02302)  # for each px. Its square is taken off the cosine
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
        return squared_distances(self.points, self.points)

    @cached_property
    def crowding(self) -> Floats:
        """The logarithm of how many keypoints see the same piece of fur as each."""
        return np.asarray(np.log(bell(self.squared_distances, CROWD).sum(1)))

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


_NONE = Agreement(0, np.arange(0), np.arange(0))


@dataclass(frozen=True)
class _Matches:
    """Each of the query's keypoints with its nearest neighbour on the other body."""

    query: Keypoints
    other: Keypoints
    cosines: Floats  # of all pairs
    nearest: Integers
    best: Floats  # the cosine with that neighbour
    mutual: Mask
    suggesting: Integers  # the keypoints whose matches suggest the bending

    @staticmethod
    def of(query: Keypoints, other: Keypoints, commonness: Floats) -> "_Matches":
        cosines = query.descriptors @ other.descriptors.T
        nearest = cosines.argmax(1)
        best = cosines[np.arange(len(cosines)), nearest]
        rarity, mutual = best - commonness, best >= cosines.max(0)[nearest]
        (here,) = (mutual & (rarity > -_DOUBT)).nonzero()
        here = here[(-rarity[here]).argsort()[:_MOST_SUGGESTING]]
        return _Matches(query, other, cosines, nearest, best, mutual, here)


def compare(
    query: Keypoints, other: Keypoints, commonness: Floats, least_gain: float = _SURE_GAIN
) -> Agreement:
    """`commonness` is, for each of the query's keypoints, the cosine that strangers reach."""
    return compare_each([(query, other)], commonness, least_gain)[0]


def compare_each(
    pairs: Sequence[tuple[Keypoints, Keypoints]], commonness: Floats, least_gain: float = _SURE_GAIN
) -> list[Agreement]:
    """One query, at any angles, with several photos. It is quicker than one by one."""
    if not pairs:
        return []
    matches = {
        place: _Matches.of(query, other, commonness)
        for place, (query, other) in enumerate(pairs)
        if query.descriptors.shape[1] == other.descriptors.shape[1]  # by one method
        and len(query.points)
        and len(other.points)
    }
    most = max((len(pair.suggesting) for pair in matches.values()), default=0)
    here, there = np.zeros((2, len(pairs), most, 2), np.float32)
    rarity = np.zeros((len(pairs), most), np.float32)  # 0 for padding
    for place, pair in matches.items():
        rows, filled = pair.suggesting, np.s_[place, : len(pair.suggesting)]
        here[filled], there[filled] = pair.query.points[rows], pair.other.points[pair.nearest[rows]]
        rarity[filled] = pair.best[rows] - commonness[rows] + _DOUBT
    agreements = [_NONE] * len(pairs)
    for place, bending in find_bendings(here, there, rarity).items():
        agreements[place] = _agreement(matches[place], bending, commonness, least_gain)
    return agreements


def _agreement(
    matches: _Matches, bending: Bending, commonness: Floats, least_gain: float
) -> Agreement:
    query, cosines, best = matches.query, matches.cosines, matches.best
    places, support = bending.applied(query.points, query.squared_distances[matches.suggesting])
    # These weights are fitted to rank real pairs. A keypoint gains only where its place suits it
    # better than other places do, and less if the two animals look alike all over.
    cosines -= squared_distances(_MISPLACED * places, _MISPLACED * matches.other.points)
    there = cosines.argmax(1)
    rarity = float((best - commonness).sum()) / len(best)
    chance = 0.43 * commonness + 0.35 * best + (0.92 * min(rarity, -0.05) + 0.03)
    gains = cosines[np.arange(len(best)), there] - chance
    gains += 0.03 * np.log(support) - 0.042 * query.crowding
    (shown,) = ((gains > least_gain) & matches.mutual & (there == matches.nearest)).nonzero()
    return Agreement(float(np.maximum(gains, 0).sum()), shown, there[shown])
