"""The default matcher. Each keypoint votes for the catalogue photos that hold its nearest
neighbours, and the photos with most votes are re-ranked by geometric verification."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.describer import KEYPOINTS
from edge.describe.features import Features
from edge.describe.steering import turned
from edge.inference.manifest import HardNetManifest
from edge.match.gallery import Gallery, Load, Match
from edge.match.index import KeypointIndex, is_first
from edge.match.verify import Agreement, Keypoints, compare, self_likeness

_NEIGHBOURS = 24
_CELLS = 8
_RIVALS = 4  # a keypoint is as common as its match on this many-th individual
_SHORTLIST = 16
_TILTS = (-0.25, 0.25)  # radians; no two photos show a body at quite the same angle
_FINALISTS = 6
_TURNS = np.radians(np.arange(0, 360, 22.5))
_TURN_KEYPOINTS = 48
_TURN_CELLS = 4
_TURN_PENALTY = 0.8  # a search over all turns finds more by chance
_SURE = 3  # times chance, at which no other turn is tried
_LEAST_CHANCE = 0.5


class Matcher(Gallery):
    def __init__(self, load: Load, manifest: HardNetManifest, thorough: bool = True) -> None:
        """A `thorough` one searches at a second angle even when upright looks best. That adds
        weak candidates, and no sure ones."""
        super().__init__(load, manifest.dimensions)
        self._second_angles = _TURNS[1:] if thorough else _TURNS
        self._frequencies = manifest.turn_frequencies or ()
        self._index = KeypointIndex(self._descriptors_of, manifest.dimensions, KEYPOINTS)

    def between(self, first: Features, second: Features) -> Agreement:
        commonness, other = self_likeness(self._keypoints(first)), self._keypoints(second)
        angles = _TURNS if self._frequencies else (0,)
        agreements = (compare(self._keypoints(first, angle), other, commonness) for angle in angles)
        return max(agreements, key=lambda agreement: agreement.evidence)

    def _update(self, added: list[int], removed: Collection[int]) -> None:
        self._index.update(self.individuals, added, removed)

    def _search(self, query: Features, most: int, photos: set[int]) -> list[Match]:
        left_out = self.individuals.keys() - photos
        likeness = self_likeness(self._keypoints(query))

        def search_at(angle: float) -> list[Match]:
            keypoints = self._keypoints(query, angle)
            shortlist, commonness = self._vote(keypoints, likeness, left_out)
            others = {
                photo: self._keypoints(features)
                for photo, features in self._loaded(shortlist, photos, most)
            }
            found = _verified(keypoints, others, commonness)
            finalists = {
                match.photo: others[match.photo] for match in _best_of_each(found)[:_FINALISTS]
            }
            for tilt in _TILTS if self._frequencies else ():
                found += _verified(self._keypoints(query, angle + tilt), finalists, commonness)
            return self._against_chance(_best_of_each(found), _LEAST_CHANCE)

        matches = search_at(0)
        unsure = self._frequencies and all(match.evidence < _SURE for match in matches)
        if unsure and (angle := self._best_turn(query, left_out)):
            matches += (
                replace(match, evidence=_TURN_PENALTY * match.evidence)
                for match in search_at(angle)
            )
        return _best_of_each(matches)

    def _vote(
        self, keypoints: Keypoints, likeness: Floats, left_out: set[int]
    ) -> tuple[list[int], Floats]:
        """The shortlist of photos, and how common each keypoint is."""
        cosines, neighbours = self._index.nearest(
            keypoints.descriptors, _NEIGHBOURS, _CELLS, left_out
        )
        # Counted in individuals, so that a seal's many photos do not make its own keypoints common.
        rivals = is_first(self._owners(neighbours)).cumsum(1)
        rank = (rivals < _RIVALS).sum(1).clip(max=_NEIGHBOURS - 1)
        commonness = np.maximum(cosines[np.arange(len(rank)), rank], likeness)
        photos, _ = _votes(cosines - commonness[:, None], neighbours)
        return photos[:_SHORTLIST].tolist(), commonness

    def _best_turn(self, query: Features, left_out: set[int]) -> float:
        some = query.descriptors[:: max(1, len(query.points) // _TURN_KEYPOINTS)]
        angles = self._second_angles
        every = np.concatenate([turned(some, self._frequencies, angle) for angle in angles])
        found = self._index.nearest(every, 4, _TURN_CELLS, left_out)
        strengths = []
        for cosines, neighbours in zip(
            *(np.split(array, len(angles)) for array in found), strict=True
        ):
            _, votes = _votes(cosines - cosines[:, -1:].clip(0), neighbours)
            strengths.append(votes.max(initial=0) + 0.15 * cosines[:, 0].sum())
        return float(angles[np.argmax(strengths)])

    def _keypoints(self, features: Features, angle: float = 0) -> Keypoints:
        if not angle:
            return Keypoints(features.points, features.descriptors)
        return Keypoints(
            turned(features.points, (1,), angle),
            turned(features.descriptors, self._frequencies, angle),
        )


def _verified(
    keypoints: Keypoints, others: dict[int, Keypoints], commonness: Floats
) -> list[Match]:
    agreements = {photo: compare(keypoints, other, commonness) for photo, other in others.items()}
    return [
        Match(photo, agreement.evidence, len(agreement.here))
        for photo, agreement in agreements.items()
    ]


def _best_of_each(matches: list[Match]) -> list[Match]:
    """One for each photo, best first."""
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: -match.evidence):
        best.setdefault(match.photo, match)
    return list(best.values())


def _votes(margins: Floats, neighbours: Integers) -> tuple[Integers, Floats]:
    """Photos, best first, and their votes. A keypoint votes once for a photo."""
    counted = (neighbours >= 0) & (margins > 0) & is_first(neighbours)
    photos, places = np.unique(neighbours[counted], return_inverse=True)
    votes = np.bincount(places, margins[counted])
    order = np.argsort(-votes, kind="stable")
    return photos[order], votes[order]
