"""The photos that a matcher searches, and the scores that every method gives alike."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from edge.arrays import Floats, Integers
from edge.describe.features import Features
from edge.match.ranking import SHOWN, Candidate, score_of
from edge.match.verify import Agreement, Keypoints, compare, self_likeness

Load = Callable[[int], Features | None]  # None for a photo that has just been withdrawn
_CACHED_PHOTOS = 1000
_SAME_FUR = 5.0


@dataclass(frozen=True)
class Match:
    photo: int
    evidence: float
    keypoints: int


class Gallery(ABC):
    def __init__(self, load: Load, dimensions: int) -> None:
        self.individuals: dict[int, int] = {}  # of each photo
        self._load = lru_cache(_CACHED_PHOTOS)(load)
        self._nothing = np.zeros((0, dimensions), np.float32)

    def sync(self, individuals: Mapping[int, int]) -> None:
        """Take these photos, each with its individual, as the catalogue."""
        added = sorted(individuals.keys() - self.individuals.keys())
        removed = self.individuals.keys() - individuals.keys()
        self.individuals = dict(individuals)
        if removed:
            self._load.cache_clear()
        if added or removed:
            self._update(added, removed)

    def __call__(
        self, queries: Sequence[Features], most: int = SHOWN, left_out: Collection[int] = ()
    ) -> list[Candidate]:
        """The best individuals for one seal, with the evidence of all its views pooled."""
        photos = self.individuals.keys() - set(left_out)
        found = defaultdict(list)
        for place, query in enumerate(queries if photos else ()):
            for match in self._search(query, most, photos):
                found[self.individuals[match.photo]].append((match, place))
        ranked = []
        for individual, matches in found.items():
            (best, place), *others = sorted(matches, key=lambda pair: -pair[0].evidence)
            # Other views and photos add only what they have beyond chance.
            strength = best.evidence + 0.5 * sum(
                max(0, match.evidence - 1) for match, _ in others[:2]
            )
            ranked.append(
                (
                    strength,
                    Candidate(individual, best.photo, place, score_of(strength), best.keypoints),
                )
            )
        ranked.sort(key=lambda pair: (-pair[0], pair[1].individual))
        return [candidate for _, candidate in ranked[:most]]

    def between(self, first: Features, second: Features) -> Agreement:
        """Two photos alone, without the catalogue."""
        return _upright_agreement(first, second)

    def same_fur(self, first: Features, second: Features) -> bool:
        """For two poses at one haul-out."""
        return _upright_agreement(first, second).evidence >= _SAME_FUR

    @abstractmethod
    def _update(self, added: list[int], removed: Collection[int]) -> None: ...

    @abstractmethod
    def _search(self, query: Features, most: int, photos: set[int]) -> list[Match]:
        """At least `most` individuals among `photos`, with evidence as `_against_chance` gives
        it."""

    def _against_chance(self, matches: list[Match], least: float, margin: float = 1) -> list[Match]:
        """Evidence as a multiple of what the runners-up get, since they are almost all
        strangers."""
        best = {
            self.individuals[match.photo]: match.evidence
            for match in sorted(matches, key=lambda match: match.evidence)
        }
        runners_up = sorted(best.values(), reverse=True)[1:6]
        chance = least + margin * (
            float(np.median(runners_up)) if len(runners_up) > 2 else 2 * least
        )
        return [replace(match, evidence=match.evidence / chance) for match in matches]

    def _loaded(
        self, shortlist: list[int], photos: set[int], most: int
    ) -> Iterator[tuple[int, Features]]:
        """The shortlist, with more photos if it takes them to show `most` individuals."""
        shown = {self.individuals[photo] for photo in shortlist}
        for photo in sorted(photos) if len(shown) < most else ():
            if len(shown) < most and self.individuals[photo] not in shown:
                shown.add(self.individuals[photo])
                shortlist = [*shortlist, photo]
        return ((photo, features) for photo in shortlist if (features := self._load(photo)))

    def _descriptors_of(self, photo: int) -> Floats:
        features = self._load(photo)
        return features.descriptors if features else self._nothing

    def _owners(self, neighbours: Integers) -> Integers:
        photos, places = np.unique(neighbours, return_inverse=True)
        return np.array([self.individuals.get(photo, -1) for photo in photos.tolist()])[places]


def _upright_agreement(first: Features, second: Features) -> Agreement:
    query, other = (Keypoints(side.points, side.descriptors) for side in (first, second))
    return compare(query, other, self_likeness(query))
