"""The default matcher: rare spots vote for a shortlist, and geometry decides among it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.describer import KEYPOINTS
from edge.describe.features import Features
from edge.describe.steering import turned
from edge.inference.manifest import HardNetManifest
from edge.match.gallery import Gallery, Load, Match
from edge.match.index import SpotIndex, is_first
from edge.match.verify import Agreement, Spots, compare, self_likeness

_NEIGHBOURS = 24
_CELLS = 12
_RIVALS = 4  # a spot is as common as its match on this many-th individual
_SHORTLIST = 24
_TURNS = np.radians(np.arange(22.5, 360, 22.5))
_TURN_SPOTS = 48
_TURN_PENALTY = 0.8  # a search over all turns finds more by chance
_SURE = 3  # times chance, at which no other turn is tried
_LEAST_CHANCE = 0.5


class Matcher(Gallery):
    def __init__(self, load: Load, manifest: HardNetManifest) -> None:
        super().__init__(load, manifest.dimensions)
        self._frequencies = manifest.turn_frequencies or ()
        self._index = SpotIndex(self._descriptors_of, manifest.dimensions, KEYPOINTS)

    def between(self, first: Features, second: Features) -> Agreement:
        commonness, other = self_likeness(self._spots(first)), self._spots(second)
        angles = (0, *_TURNS) if self._frequencies else (0,)
        agreements = (compare(self._spots(first, one), other, commonness) for one in angles)
        return max(agreements, key=lambda one: one.evidence)

    def _update(self, added: list[int], removed: Collection[int]) -> None:
        self._index.update(self.individuals, added, removed)

    def _search(self, query: Features, most: int, photos: set[int]) -> list[Match]:
        left_out = self.individuals.keys() - photos
        upright = self._spots(query)
        likeness = self_likeness(upright)
        matches = self._search_as(upright, likeness, most, photos, left_out)
        if self._frequencies and all(one.evidence < _SURE for one in matches):
            spots = self._spots(query, self._best_turn(query, left_out))
            for match in self._search_as(spots, likeness, most, photos, left_out):
                matches.append(replace(match, evidence=_TURN_PENALTY * match.evidence))
        return list(
            {one.photo: one for one in sorted(matches, key=lambda one: one.evidence)}.values()
        )

    def _search_as(
        self, spots: Spots, likeness: Floats, most: int, photos: set[int], left_out: set[int]
    ) -> list[Match]:
        cosines, neighbours = self._index.nearest(spots.descriptors, _NEIGHBOURS, _CELLS, left_out)
        # Counted in individuals, so that a seal with many photos does not make its own spots
        # common.
        rivals = is_first(self._owners(neighbours)).cumsum(1)
        rank = (rivals < _RIVALS).sum(1).clip(max=_NEIGHBOURS - 1)
        commonness = np.maximum(cosines[np.arange(len(rank)), rank], likeness)
        shortlist, _ = _votes(cosines - commonness[:, None], neighbours)
        matches = []
        for photo, features in self._loaded(shortlist[:_SHORTLIST].tolist(), photos, most):
            agreement = compare(spots, self._spots(features), commonness)
            matches.append(Match(photo, agreement.evidence, len(agreement.here)))
        return self._against_chance(matches, _LEAST_CHANCE)

    def _best_turn(self, query: Features, left_out: set[int]) -> float:
        some = query.descriptors[:: max(1, len(query.points) // _TURN_SPOTS)]
        strengths = []
        for angle in _TURNS:
            cosines, neighbours = self._index.nearest(
                turned(some, self._frequencies, angle), 4, 4, left_out
            )
            _, votes = _votes(cosines - cosines[:, -1:].clip(0), neighbours)
            strengths.append(votes.max(initial=0) + 0.15 * cosines[:, 0].sum())
        return float(_TURNS[np.argmax(strengths)])

    def _spots(self, features: Features, angle: float = 0) -> Spots:
        if not angle:
            return Spots(features.points, features.descriptors)
        return Spots(
            turned(features.points, (1,), angle),
            turned(features.descriptors, self._frequencies, angle),
        )


def _votes(margins: Floats, neighbours: Integers) -> tuple[Integers, Floats]:
    """Photos, best first, and their votes. A spot votes once for a photo."""
    counted = (neighbours >= 0) & (margins > 0) & is_first(neighbours)
    photos, places = np.unique(neighbours[counted], return_inverse=True)
    votes = np.bincount(places, margins[counted])
    order = np.argsort(-votes, kind="stable")
    return photos[order], votes[order]
