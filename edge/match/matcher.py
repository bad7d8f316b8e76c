"""The default matcher: rare spots vote for a shortlist, and geometry decides among it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.describer import KEYPOINTS
from edge.describe.features import Features
from edge.describe.steering import turned
from edge.inference.manifest import HardNetManifest
from edge.match.gallery import Gallery, Load
from edge.match.index import SpotIndex
from edge.match.ranking import KNOWN_SCORE, Candidate
from edge.match.verify import Agreement, Spots, compare, self_likeness

SETTINGS = {"revision": 1}  # stored with each result
_NEIGHBOURS = 24
_CELLS = 12
_RIVALS = 4  # a spot is as common as its match on this many-th individual
_SHORTLIST = 24
_TURNS = np.radians(np.arange(22.5, 360, 22.5))
_TURN_SPOTS = 48
_TURN_PENALTY = 0.8  # a search over all turns finds more by chance
_LEAST_CHANCE = 0.5
_SAME_FUR = 3.0


@dataclass(frozen=True)
class _Match:
    photo: int
    query: int
    agreement: Agreement
    strength: float  # evidence, as a multiple of what strangers get


class Matcher(Gallery):
    def __init__(self, manifest: HardNetManifest, load: Load) -> None:
        super().__init__(load)
        self._frequencies = manifest.turn_frequencies
        self._nothing = np.zeros((0, manifest.dimensions), np.float32)
        self._index = SpotIndex(self._descriptors_of, manifest.dimensions, KEYPOINTS)

    def same_fur(self, first: Features, second: Features) -> bool:
        """For two poses that lie the same way up."""
        return self.between(first, second, ()).evidence >= _SAME_FUR

    def between(
        self, first: Features, second: Features, turns: Collection[float] = tuple(_TURNS)
    ) -> Agreement:
        commonness, other = self_likeness(self._spots(first)), self._spots(second)
        angles = (0, *(turns if self._frequencies else ()))
        return max(
            (compare(self._spots(first, one), other, commonness) for one in angles),
            key=lambda one: one.evidence,
        )

    def _update(self, added: list[int], removed: Collection[int]) -> None:
        self._index.update(self.individuals, added, removed)

    def _descriptors_of(self, photo: int) -> Floats:
        features = self._load(photo)
        return features.descriptors if features else self._nothing

    def _rank(self, queries: Sequence[Features], most: int, photos: set[int]) -> list[Candidate]:
        left_out = self.individuals.keys() - photos
        by_individual = defaultdict(list)
        for place, query in enumerate(queries):
            matches = self._search(query, place, 0, most, photos, left_out)
            if (
                self._frequencies
                and _score(max((one.strength for one in matches), default=0)) < KNOWN_SCORE
            ):
                matches += self._search(
                    query, place, self._best_turn(query, left_out), most, photos, left_out
                )
            for match in matches:
                by_individual[self.individuals[match.photo]].append(match)
        candidates = []
        for individual, matches in by_individual.items():
            best = max(matches, key=lambda one: one.strength)
            score = round(_score(_pooled(matches)), 4)
            candidates.append(
                Candidate(individual, best.photo, best.query, score, len(best.agreement.here))
            )
        return candidates

    def _search(
        self,
        query: Features,
        place: int,
        angle: float,
        most: int,
        photos: set[int],
        left_out: set[int],
    ) -> list[_Match]:
        spots = self._spots(query, angle)
        cosines, neighbours = self._index.nearest(spots.descriptors, _NEIGHBOURS, _CELLS, left_out)
        commonness = np.maximum(self._rivals_cosine(cosines, neighbours), self_likeness(spots))
        shortlist, _ = _votes(cosines - commonness[:, None], neighbours)
        agreements = {
            photo: compare(spots, self._spots(features), commonness)
            for photo in self._padded(shortlist[:_SHORTLIST].tolist(), photos, most)
            if (features := self._load(photo))
        }
        best: dict[int, float] = defaultdict(float)
        for photo, one in agreements.items():
            best[self.individuals[photo]] = max(best[self.individuals[photo]], one.evidence)
        runners_up = sorted(best.values(), reverse=True)[1:6]
        chance = _LEAST_CHANCE + float(
            np.median(runners_up) if len(runners_up) > 2 else _LEAST_CHANCE
        )
        weight = (_TURN_PENALTY if angle else 1) / chance
        return [
            _Match(photo, place, one, weight * one.evidence) for photo, one in agreements.items()
        ]

    def _rivals_cosine(self, cosines: Floats, neighbours: Integers) -> Floats:
        """Counted in individuals, so that a seal with many photos does not make its own spots common."""
        photos, places = np.unique(neighbours, return_inverse=True)
        owners = np.array([self.individuals.get(photo, -1) for photo in photos.tolist()])[places]
        rivals = _is_first(owners).cumsum(1)
        return np.asarray(
            cosines[np.arange(len(cosines)), (rivals < _RIVALS).sum(1).clip(max=_NEIGHBOURS - 1)]
        )

    def _best_turn(self, query: Features, left_out: set[int]) -> float:
        some = query.descriptors[:: max(1, len(query.points) // _TURN_SPOTS)]
        strengths = []
        for angle in _TURNS:
            cosines, neighbours = self._index.nearest(
                turned(some, self._frequencies or (), angle), 4, 4, left_out
            )
            _, votes = _votes(cosines - cosines[:, -1:].clip(0), neighbours)
            strengths.append(votes.max(initial=0) + 0.15 * cosines[:, 0].sum())
        return float(_TURNS[np.argmax(strengths)])

    def _spots(self, features: Features, angle: float = 0) -> Spots:
        if not (angle and self._frequencies):
            return Spots(features.points, features.descriptors)
        return Spots(
            turned(features.points, (1,), angle),
            turned(features.descriptors, self._frequencies, angle),
        )


def _is_first(rows: Integers) -> Integers:
    """Whether each value is the first of its kind in its row."""
    return np.asarray(~np.tril(rows[:, :, None] == rows[:, None], -1).any(2))


def _votes(margins: Floats, neighbours: Integers) -> tuple[Integers, Floats]:
    """Photos, best first, and their votes. A spot votes once for a photo."""
    counted = (neighbours >= 0) & (margins > 0) & _is_first(neighbours)
    photos, places = np.unique(neighbours[counted], return_inverse=True)
    votes = np.bincount(places, margins[counted])
    order = np.argsort(-votes, kind="stable")
    return photos[order], votes[order]


def _pooled(matches: list[_Match]) -> float:
    """The best match, and a little for each other view or photo that is itself above chance."""
    best = {
        (one.photo, one.query): one.strength
        for one in sorted(matches, key=lambda one: one.strength)
    }
    first, *others = sorted(best.values(), reverse=True)
    return first + 0.5 * sum(max(0, one - 1) for one in others[:2])


def _score(strength: float) -> float:
    return strength**3 / (strength**3 + 1.4**3) * (1 - 0.05 / (1 + strength / 20))
