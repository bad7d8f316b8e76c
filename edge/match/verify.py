"""Geometric verification: does the fur look the same at the same places on both bodies?

Mutual nearest neighbours suggest how one body is bent onto the other. Every keypoint is then
compared with what lies at its place on the other body, whether or not it found a match by itself.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, Integers, Mask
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
_APART_COST = np.float32(5.3e-4**0.5)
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
    """One query, at any angles, with several photos. Their bendings are found together, since for
    so few points numpy's calls cost more than their sums."""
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
    trust = _trust(here, there, rarity)
    trust *= trust > 0.02
    (bent,) = trust.any(1).nonzero()
    agreements = [_NONE] * len(pairs)
    for place, *bending in zip(bent, *_bendings(here[bent], there[bent], trust[bent]), strict=True):
        agreements[place] = _agreement(matches[place], _Bending(*bending), commonness, least_gain)
    return agreements


def _agreement(
    matches: _Matches, bending: "_Bending", commonness: Floats, least_gain: float
) -> Agreement:
    query, cosines, best = matches.query, matches.cosines, matches.best
    places, support = bending.applied(query, matches.suggesting)
    # These weights are fitted to rank real pairs. A keypoint gains only where its place suits it
    # better than other places do, and less if the two animals look alike all over.
    cosines -= _squared_distances(_APART_COST * places, _APART_COST * matches.other.points)
    there = cosines.argmax(1)
    rarity = float((best - commonness).sum()) / len(best)
    chance = 0.43 * commonness + 0.35 * best + (0.92 * min(rarity, -0.05) + 0.03)
    gains = cosines[np.arange(len(best)), there] - chance
    gains += 0.03 * np.log(support) - 0.042 * query.crowding
    (shown,) = ((gains > least_gain) & matches.mutual & (there == matches.nearest)).nonzero()
    return Agreement(float(np.maximum(gains, 0).sum()), shown, there[shown])


def _trust(here: Floats, there: Floats, rarity: Floats) -> Floats:
    """Pairs x matches, from 0 to 1. Two matches agree when the step from one to the other is about
    the same on both bodies, and a match is trusted when trusted matches agree with it."""
    squared = np.minimum(_squared_distances(here, here), _squared_distances(there, there))
    # Matches that crowd together see one thing, such as an eye, and share its weight.
    crowd = _bell(squared, _CROWD) @ np.sign(rarity)[..., None]
    trust = weights = rarity[..., None] ** 0.75 / np.sqrt(crowd + 1e-9)
    moves, length = there - here, np.sqrt(np.abs(squared))
    alike = _squared_distances(moves, moves) < (_SLACK + _STRETCH * length) ** 2
    agree = (alike & (length > _NEAREST) & (length < _FARTHEST)).astype(np.float32)
    for _ in range(3):
        trust = weights * (agree @ trust)
        trust /= trust.max(1, keepdims=True, initial=1e-9)
    return np.asarray(trust[..., 0])


class _Bending(NamedTuple):
    """A seal bends, so one affine map is corrected by the misfit of the matches nearby."""

    linear: Floats
    shift: Floats
    misfit: Floats  # of each match
    weights: Floats

    def applied(self, query: Keypoints, matched: Integers) -> tuple[Floats, Floats]:
        """Where each keypoint lies on the other body, and how many matches say so."""
        pull = _bell(query.squared_distances[matched], _BEND * 2**0.5).T
        weights = self.weights[: len(matched)]
        support = pull @ weights + 0.2
        correction = pull @ (self.misfit[: len(matched)] * weights) / support
        return query.points @ self.linear + self.shift + correction, support[:, 0]


def _bendings(here: Floats, there: Floats, trust: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The parts of a _Bending, for each pair."""
    weights = trust = trust[..., None]
    for _ in range(3):
        shares = weights.mT / weights.sum(1, keepdims=True)
        start, end = shares @ here, shares @ there
        offsets, targets = here - start, there - end
        weighted = offsets.mT * shares
        linear = np.linalg.solve(weighted @ offsets + _STIFFNESS, weighted @ targets + _STIFFNESS)
        misfit = targets - offsets @ linear
        weights = trust / (1 + (_squared_lengths(misfit)[..., None] / _MISFIT**2) ** 2)
    return linear, end - start @ linear, misfit, weights


def _squared_lengths(points: Floats) -> Floats:
    return np.asarray(points[..., 0] ** 2 + points[..., 1] ** 2)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    """As one matrix product, which is many times faster than subtracting."""
    left = np.empty((*first.shape[:-2], 4, first.shape[-2]), np.float32)
    right = np.empty((*second.shape[:-2], 4, second.shape[-2]), np.float32)
    left[..., :2, :], left[..., 2, :], left[..., 3, :] = first.mT, _squared_lengths(first), 1
    right[..., :2, :], right[..., 2, :] = -2 * second.mT, 1
    right[..., 3, :] = _squared_lengths(second)
    return left.mT @ right


def _bell(squared_distances: Floats, width: float) -> Floats:
    # Numbers too small for a normal float would slow down all that follows.
    return np.asarray(np.exp((squared_distances * np.float32(-1 / width**2)).clip(-20)))
