"""Nearest neighbours among the descriptors of a whole catalogue."""

from collections.abc import Collection
from typing import Any

import faiss
import numpy as np

from edge.arrays import Floats, Integers

_MOST_EXACT = 12_000  # descriptors; beyond this they are sorted into cells
_CELLS_PROBED = 12
_SAMPLES_A_CELL = 30


class SpotIndex:
    """Adding a photo costs that photo alone. Cells are laid out anew only at each tenfold growth."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._index: Any = faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))
        self._room = _MOST_EXACT

    def has_room_for(self, descriptors: int) -> bool:
        return descriptors <= self._room

    def lay_out(self, descriptors: int, sample: Floats) -> None:
        """Start again, empty, with cells that suit so many descriptors like those of `sample`."""
        cells = min(int(2 * descriptors**0.5), len(sample) // _SAMPLES_A_CELL)
        index = faiss.index_factory(self._dimensions, f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
        self._index, self._room = index, 10 * descriptors
        self._index.cp.niter, self._index.cp.min_points_per_centroid = 6, 1
        self._index.nprobe = _CELLS_PROBED
        self._index.train(sample)

    def add(self, photo: int, descriptors: Floats) -> None:
        self._index.add_with_ids(descriptors, np.full(len(descriptors), photo))

    def remove(self, photos: Collection[int]) -> None:
        if photos:
            self._index.remove_ids(np.array(list(photos), np.int64))

    def nearest(self, descriptors: Floats, count: int) -> tuple[Floats, Integers]:
        """N x `count` cosines, best first, and the photo of each: -1 where there are too few."""
        cosines, photos = self._index.search(descriptors, count)
        return cosines.clip(-1, 1), photos
