"""How one seal's body is bent onto another's, by the keypoints that match.

Many pairs of bodies are taken at once, since for so few points numpy's calls cost more than their
sums.
"""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats

# Distances are px of the standard cut-out.
_NEAREST = 14  # closer keypoints share most of their patch, and agree even when wrong
_FARTHEST = 130
CROWD = 20
_SLACK = 4
_STRETCH = 0.3
_MISFIT = 15
_BEND = 45  # over which the body counts as flat
_STIFFNESS = 300 * np.eye(2, dtype=np.float32)  # few matches must not stretch the body far
_LEAST_TRUST = 0.02


class Bending(NamedTuple):
    """A seal bends, so one affine map is corrected by the misfit of the matches nearby."""

    linear: Floats
    shift: Floats
    misfit: Floats  # of each match
    weights: Floats

    def applied(self, points: Floats, to_matches: Floats) -> tuple[Floats, Floats]:
        """Where each keypoint lies on the other body, and how many matches say so.

        `to_matches` is matches x keypoints: the squared distances on the first body.
        """
        pull = bell(to_matches, _BEND * 2**0.5).T
        weights = self.weights[: len(to_matches)]
        support = pull @ weights + 0.2
        correction = pull @ (self.misfit[: len(to_matches)] * weights) / support
        return points @ self.linear + self.shift + correction, support[:, 0]


def find_bendings(here: Floats, there: Floats, rarity: Floats) -> dict[int, Bending]:
    """Pairs x matches x 2 points on each body, and each match's rarity, which is 0 for padding.

    Returns the bending of each pair, by its row, unless none of its matches can be trusted.
    """
    trust = _trust(here, there, rarity)
    trust *= trust > _LEAST_TRUST
    rows = np.flatnonzero(trust.any(1)).tolist()
    parts = _fitted(here[rows], there[rows], trust[rows])
    return dict(zip(rows, map(Bending, *parts), strict=True))


def _trust(here: Floats, there: Floats, rarity: Floats) -> Floats:
    """Pairs x matches, from 0 to 1. Two matches agree when the step from one to the other is about
    the same on both bodies, and a match is trusted when trusted matches agree with it."""
    squared = np.minimum(squared_distances(here, here), squared_distances(there, there))
    # Matches that crowd together see one thing, such as an eye, and share its weight.
    crowd = bell(squared, CROWD) @ np.sign(rarity)[..., None]
    trust = weights = rarity[..., None] ** 0.75 / np.sqrt(crowd + 1e-9)
    moves, length = there - here, np.sqrt(np.abs(squared))
    alike = squared_distances(moves, moves) < (_SLACK + _STRETCH * length) ** 2
    agree = (alike & (length > _NEAREST) & (length < _FARTHEST)).astype(np.float32)
    for _ in range(3):
        trust = weights * (agree @ trust)
        trust /= trust.max(1, keepdims=True, initial=1e-9)
    return np.asarray(trust[..., 0])


def _fitted(here: Floats, there: Floats, trust: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The parts of a Bending, for each pair."""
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


def squared_distances(first: Floats, second: Floats) -> Floats:
    """As one matrix product, which is many times faster than subtracting."""
    left = np.empty((*first.shape[:-2], 4, first.shape[-2]), np.float32)
    right = np.empty((*second.shape[:-2], 4, second.shape[-2]), np.float32)
    left[..., :2, :], left[..., 2, :], left[..., 3, :] = first.mT, _squared_lengths(first), 1
    right[..., :2, :], right[..., 2, :] = -2 * second.mT, 1
    right[..., 3, :] = _squared_lengths(second)
    return left.mT @ right


def bell(squared_distances: Floats, width: float) -> Floats:
    # Numbers too small for a normal float would slow down all that follows.
    return np.asarray(np.exp((squared_distances * np.float32(-1 / width**2)).clip(-20)))
