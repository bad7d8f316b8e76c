"""The photos that a matcher searches, whichever method it uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache

from edge.describe.features import Features
from edge.match.ranking import SHOWN, Candidate

Load = Callable[[int], Features | None]  # None for a photo that has just been withdrawn
_CACHED_PHOTOS = 1000


class Gallery(ABC):
    def __init__(self, load: Load) -> None:
        self.individuals: dict[int, int] = {}  # of each photo
        self._load = lru_cache(_CACHED_PHOTOS)(load)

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
        """The best individuals for one seal, given one or more views of it."""
        photos = self.individuals.keys() - set(left_out)
        if not (queries and photos):
            return []
        best = {one.individual: one for one in reversed(self._rank(queries, most, photos))}
        return sorted(best.values(), key=lambda one: (-one.score, one.individual))[:most]

    def _padded(self, shortlist: list[int], photos: set[int], most: int) -> list[int]:
        """With more photos, if it takes them to show `most` individuals."""
        shown = {self.individuals[photo] for photo in shortlist}
        for photo in sorted(photos) if len(shown) < most else ():
            if len(shown) < most and self.individuals[photo] not in shown:
                shown.add(self.individuals[photo])
                shortlist = [*shortlist, photo]
        return shortlist

    @abstractmethod
    def _update(self, added: list[int], removed: Collection[int]) -> None: ...

    @abstractmethod
    def _rank(self, queries: Sequence[Features], most: int, photos: set[int]) -> list[Candidate]:
        """Among `photos`, best first. An individual may come more than once."""
