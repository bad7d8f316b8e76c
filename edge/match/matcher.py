"""The default matcher. Each keypoint votes for the photos that hold its nearest neighbours, and
the photos with most votes are ranked by geometric verification."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.describer import KEYPOINTS
from edge.describe.features import Features
from edge.describe.steering import turned
from edge.inference.manifest import HardNetManifest
from edge.match.gallery import IndexedGallery, Load, Match
from edge.match.index import is_first
from edge.match.ranking import CERTAIN, KNOWN_STRENGTH
from edge.match.verify import Agreement, Keypoints, compare, compare_each

_NEIGHBOURS = 24
_CELLS = 8
_RIVALS = 4  # a keypoint is as common as its match on this many-th individual
_FIRST_TRIED = 8  # photos; the rest of the shortlist is spared if one of them is certain
_PHOTOS_OF_EACH = 3
_TILTS = (-0.25, 0.25)  # radians; no two photos show a body at quite the same angle
_TURNS = np.radians(np.arange(22.5, 360, 22.5)).tolist()
_TURN_KEYPOINTS = 40
_TURN_CELLS = 4
_TURN_PENALTY = 0.7  # a search over all turns finds more by chance
_LEAST_CHANCE = 1.0
_CHANCE_MARGIN = 1.0
_MANY_NEIGHBOURS = 64  # where one seal may be in hundreds of the photos
_CHANCE_SAMPLES = 8
_LIMITS_OF_LIKENESS = (2.0, 8.0)
_PATIENCE = 8  # photos in a row that do not match, after which the rest are not tried


@dataclass(frozen=True)
class Effort:
    indexed: int  # the strongest keypoints of each photo
    shortlist: int
    tilted: int  # of the best on it
    turned: int  # photos that are tried at another angle


# The waiting sightings are many, and only a strong match among them is of use.
FOR_CATALOGUE, FOR_WAITING = Effort(KEYPOINTS, 24, 3, 4), Effort(KEYPOINTS // 2, _FIRST_TRIED, 0, 1)


class Matcher(IndexedGallery):
    def __init__(
        self, load: Load, manifest: HardNetManifest, effort: Effort, file: Path | None
    ) -> None:
        super().__init__(load, manifest.dimensions, effort.indexed, file)
        self._effort = effort
        self._frequencies = manifest.turn_frequencies or ()

    def between(self, first: Features, second: Features) -> Agreement:
        query, other = Keypoints.of(first), Keypoints.of(second)
        steerable = query.descriptors.shape[1] == 2 * len(self._frequencies)  # not another method's
        angles = [0, *_TURNS] if steerable else [0]
        agreements = (
            compare(self._turned(query, angle), other, query.self_likeness) for angle in angles
        )
        return max(agreements, key=lambda agreement: agreement.evidence)

    def resembling(self, query: Features, wanted: Callable[[int], bool]) -> list[int]:
        """Many photos may show this seal, so neither its rivals nor the runners-up can tell what
        chance reaches. Photos with few votes do."""
        upright = Keypoints.of(query)
        cosines, neighbours = self._index.nearest(upright.descriptors, _MANY_NEIGHBOURS, _CELLS)
        commonness = np.maximum(cosines[:, -1], upright.self_likeness)
        voted = _votes(cosines - commonness[:, None], neighbours)[0].tolist()

        def evidence(photo: int, angle: float = 0) -> float:
            features = self._load(photo)
            seen = self._turned(upright, angle)
            return compare(seen, Keypoints.of(features), commonness).evidence if features else 0

        sample = voted[:: -1 - len(voted) // _CHANCE_SAMPLES]
        chance = np.quantile(list(map(evidence, sample)) or [0], 0.25)
        least = np.clip(4 * chance, *_LIMITS_OF_LIKENESS)
        alike = []
        for ranking in ([(photo, 0.0) for photo in voted], self._turned_votes(upright, ())):
            misses = 0
            for photo, angle in ranking:
                if misses == _PATIENCE:
                    break
                if photo not in alike and wanted(photo):
                    misses = 0 if evidence(photo, angle) >= least else misses + 1
                    alike += [] if misses else [photo]
        return alike

    def _search(self, query: Features, most: int, left_out: Collection[int]) -> list[Match]:
        upright, effort = Keypoints.of(query), self._effort
        shortlist, commonness = self._vote(upright, left_out)
        others: dict[int, Keypoints] = {}
        matches: list[Match] = []

        def load(photos: list[int], fill: int = 0) -> list[int]:
            """Returns those that are new."""
            new = dict(self._loaded([p for p in photos if p not in others], left_out, fill))
            others.update((photo, Keypoints.of(features)) for photo, features in new.items())
            return list(new)

        def verify(trials: Iterable[tuple[int, float]], weight: float = 1) -> list[Match]:
            """Each is a photo and an angle. Returns all the matches so far, ranked."""
            trials = [(photo, angle) for photo, angle in trials if photo in others]
            seen = {angle: self._turned(upright, angle) for angle in {a for _, a in trials}}
            pairs = [(seen[angle], others[photo]) for photo, angle in trials]
            for (photo, _), found in zip(trials, compare_each(pairs, commonness), strict=True):
                matches.append(Match(photo, weight * found.evidence, len(found.here)))
            return self._against_chance(_best_of_each(matches), _LEAST_CHANCE, _CHANCE_MARGIN)

        first = load(list(self._covering(shortlist, _FIRST_TRIED, most)), fill=most)
        if _reaches(ranked := verify(product(first, [0])), CERTAIN):
            return ranked
        ranked = verify(product(load(shortlist[: effort.shortlist]), [0]))
        if self._frequencies:
            ranked = verify(product([match.photo for match in ranked[: effort.tilted]], _TILTS))
            if not _reaches(ranked, KNOWN_STRENGTH):
                turns = list(islice(self._turned_votes(upright, left_out), effort.turned))
                load([photo for photo, _ in turns])
                ranked = verify(turns, _TURN_PENALTY)
        return ranked

    def _vote(self, query: Keypoints, left_out: Collection[int]) -> tuple[list[int], Floats]:
        """Photos in order of votes, and how common each keypoint is."""
        cosines, neighbours = self._index.nearest(query.descriptors, _NEIGHBOURS, _CELLS, left_out)
        # Counted in individuals, so that a seal's many photos do not make its own fur common.
        rivals = is_first(self._owners(neighbours)).cumsum(1)
        rank = (rivals < _RIVALS).sum(1).clip(max=_NEIGHBOURS - 1)
        commonness = np.maximum(cosines[np.arange(len(rank)), rank], query.self_likeness)
        listed: Counter[int] = Counter()
        shortlist = []
        for photo in _votes(cosines - commonness[:, None], neighbours)[0].tolist():
            listed[self.individuals[photo]] += 1
            shortlist += [photo] if listed[self.individuals[photo]] <= _PHOTOS_OF_EACH else []
        return shortlist, commonness

    def _covering(self, shortlist: list[int], photos: int, individuals: int) -> Iterator[int]:
        """The start of the shortlist, with at least so many of both."""
        shown: set[int] = set()
        for place, photo in enumerate(shortlist):
            if place < photos or (
                len(shown) < individuals and self.individuals[photo] not in shown
            ):
                shown.add(self.individuals[photo])
                yield photo

    def _turned_votes(
        self, query: Keypoints, left_out: Collection[int]
    ) -> Iterator[tuple[int, float]]:
        """Photos that the seal may match once it is turned, and by which angle. Best first."""
        if not self._frequencies:
            return
        some = query.descriptors[:: max(1, len(query.points) // _TURN_KEYPOINTS)]
        every = np.concatenate([turned(some, self._frequencies, angle) for angle in _TURNS])
        cosines, neighbours = self._index.nearest(every, 4, _TURN_CELLS, left_out)
        turns = np.arange(len(every))[:, None] // len(some)
        ballots = np.where(neighbours < 0, -1, neighbours * len(_TURNS) + turns)
        best, _ = _votes(cosines - cosines[:, -1:].clip(0) + 0.03, ballots)
        for ballot in best.tolist():
            yield ballot // len(_TURNS), _TURNS[ballot % len(_TURNS)]

    def _turned(self, keypoints: Keypoints, angle: float) -> Keypoints:
        return keypoints.turned(self._frequencies, angle) if angle else keypoints


def _reaches(matches: list[Match], strength: float) -> bool:
    return any(match.evidence >= strength for match in matches)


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
