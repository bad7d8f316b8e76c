"""The photos that a matcher searches, and the scores that every method gives alike."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from statistics import median

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.features import Features
from edge.match.index import KeypointIndex
from edge.match.ranking import CERTAIN, NEW_STRENGTH, SHOWN, Candidate, score_of
from edge.match.verify import Agreement, Keypoints, compare

Load = Callable[[int], Features | None]  # None for a photo that has just been withdrawn
_SAME_FUR = 4.0
_REMEMBERED = 256  # searches. A sighting is matched again when it gains a pose or a companion


@dataclass(frozen=True)
class Match:
    photo: int
    evidence: float
    keypoints: int


class Gallery(ABC):
    def __init__(self, load: Load, dimensions: int) -> None:
        self.individuals: dict[int, int] = {}  # of each photo
        self._fingerprints: dict[int, int] = {}
        self._load = load
        self._nothing = np.zeros((0, dimensions), np.float32)
        self._remembered_search = lru_cache(_REMEMBERED)(self._search_stored)

    def sync(
        self, individuals: Mapping[int, int], fingerprints: Mapping[int, int] | None = None
    ) -> None:
        """Take these photos, each with its individual, as all that there are. A fingerprint is 32
        bits that change with a photo's descriptors."""
        self.update(individuals, fingerprints or {}, self.individuals.keys() - individuals.keys())

    def update(
        self, individuals: Mapping[int, int], fingerprints: Mapping[int, int], gone: Iterable[int]
    ) -> None:
        self._remembered_search.cache_clear()
        removed = [photo for photo in gone if photo in self.individuals]
        for photo in removed:
            del self.individuals[photo], self._fingerprints[photo]
        added = {
            photo: fingerprint
            for photo in individuals
            if self._fingerprints.get(photo) != (fingerprint := fingerprints.get(photo, 0))
        }
        self._fingerprints |= added
        self.individuals |= individuals
        if added or removed:
            self._update(added, removed)

    def save(self) -> None:  # noqa: B027 (not every method has something to save)
        """Keep what is slow to make for the next run."""

    def __call__(
        self, queries: Sequence[Features], most: int = SHOWN, left_out: Collection[int] = ()
    ) -> list[Candidate]:
        """The best individuals for one seal, with the evidence of its poses pooled."""
        if all(photo in left_out for photo in self.individuals):
            return []
        by_individual = defaultdict(list)
        settled: Features | None = None
        for place, query in enumerate(queries):
            # A pose with other fur is still searched: it may be another seal, joined in error.
            if settled and self.same_fur(query, settled):
                continue
            matches = self._remembered_search(query.to_bytes(), most, frozenset(left_out))
            for match in matches:
                by_individual[self.individuals[match.photo]].append((match, place))
            if any(match.evidence >= CERTAIN for match in matches):
                settled = query
        ranked = []
        for individual, supports in by_individual.items():
            (best, place), *others = sorted(supports, key=lambda support: -support[0].evidence)
            # Other poses and photos add only what they have beyond chance.
            beyond = sum(max(0, match.evidence - 1) for match, _ in others[:2])
            score = score_of(strength := best.evidence + 0.5 * beyond)
            candidate = Candidate(individual, best.photo, place, score, best.keypoints)
            ranked.append((-strength, individual, candidate))
        return [candidate for *_, candidate in sorted(ranked)[:most]]

    def resembling(self, query: Features, wanted: Callable[[int], bool]) -> list[int]:
        """The wanted photos that may show the same seal, however many they are."""
        matches = self._search(query, 1, ()) if self.individuals else []
        alike = (match.photo for match in matches if match.evidence >= NEW_STRENGTH)
        return list(filter(wanted, alike))

    def between(self, first: Features, second: Features) -> Agreement:
        """Two photos alone, without the catalogue."""
        return self._upright(first, second)

    def same_fur(self, first: Features, second: Features) -> bool:
        """For two poses at one haul-out."""
        return self._upright(first, second).evidence >= _SAME_FUR

    def _search_stored(self, query: bytes, most: int, left_out: frozenset[int]) -> list[Match]:
        return self._search(Features.from_bytes(query), most, left_out)

    def _upright(self, first: Features, second: Features) -> Agreement:
        query = self._keypoints(first)
        return compare(query, self._keypoints(second), query.self_likeness)

    def _keypoints(self, features: Features) -> Keypoints:
        return Keypoints.of(features)

    @abstractmethod
    def _update(self, added: Mapping[int, int], removed: Collection[int]) -> None:
        """`added` gives each photo's fingerprint."""

    @abstractmethod
    def _search(self, query: Features, most: int, left_out: Collection[int]) -> list[Match]:
        """At least `most` individuals, with evidence as `_against_chance` gives it."""

    def _against_chance(self, matches: list[Match], least: float, margin: float = 1) -> list[Match]:
        """Evidence as a multiple of what the runners-up get, since they are almost all
        strangers."""
        best = {
            self.individuals[match.photo]: match.evidence
            for match in sorted(matches, key=lambda match: match.evidence)
        }
        runners_up = sorted(best.values(), reverse=True)[1:6]
        chance = least + margin * (median(runners_up) if len(runners_up) > 2 else 2 * least)
        return [replace(match, evidence=match.evidence / chance) for match in matches]

    def _loaded(
        self, shortlist: list[int], left_out: Collection[int], most: int
    ) -> Iterator[tuple[int, Features]]:
        """The shortlist, with more photos if it takes them to show `most` individuals."""
        shown = {self.individuals[photo] for photo in shortlist}
        for photo in sorted(self.individuals) if len(shown) < most else ():
            if len(shown) < most and self.individuals[photo] not in shown and photo not in left_out:
                shown.add(self.individuals[photo])
                shortlist = [*shortlist, photo]
        return ((photo, features) for photo in shortlist if (features := self._load(photo)))

    def _descriptors_of(self, photo: int) -> Floats:
        features = self._load(photo)
        return features.descriptors if features else self._nothing

    def _owners(self, neighbours: Integers) -> Integers:
        photos, places = np.unique(neighbours, return_inverse=True)
        return np.array([self.individuals.get(photo, 0) for photo in photos.tolist()])[places]


class IndexedGallery(Gallery):
    """For the methods that search by single keypoints."""

    def __init__(
        self, load: Load, dimensions: int, keypoints: int, file: Path | None, precise: bool = False
    ) -> None:
        super().__init__(load, dimensions)
        self._index = KeypointIndex(self._descriptors_of, dimensions, keypoints, file, precise)

    def save(self) -> None:
        self._index.save()

    def _update(self, added: Mapping[int, int], removed: Collection[int]) -> None:
        self._index.update(added, removed)
