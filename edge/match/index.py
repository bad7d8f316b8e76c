"""Nearest neighbours among the descriptors of a whole catalogue."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import faiss
import numpy as np

from edge.arrays import Floats, Integers

_MOST_EXACT = 8_000  # descriptors; beyond this they are sorted into cells
_SAMPLES_A_CELL = 24
_BATCH = 100  # photos
faiss.omp_set_num_threads(1)  # the workers have the other cores


class KeypointIndex:
    """Adding a photo costs that photo alone. Cells are laid out anew only at each fourfold
    growth."""

    def __init__(
        self, descriptors_of: Callable[[int], Floats], dimensions: int, keypoints_a_photo: int
    ) -> None:
        self._descriptors_of = descriptors_of
        self._dimensions = dimensions
        self._keypoints_a_photo = keypoints_a_photo
        self._index: Any = faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))
        self._room = _MOST_EXACT

    def update(
        self, photos: Collection[int], added: Sequence[int], removed: Collection[int]
    ) -> None:
        """`photos` are all that it is to hold."""
        if len(photos) * self._keypoints_a_photo > self._room:
            added = sorted(photos)
            self._lay_out(added)
        elif removed:
            self._index.remove_ids(np.array(list(removed), np.int64))
        for start in range(0, len(added), _BATCH):
            batch = added[start : start + _BATCH]
            descriptors = [self._descriptors_of(photo) for photo in batch]
            self._index.add_with_ids(
                np.concatenate(descriptors), np.repeat(batch, [len(rows) for rows in descriptors])
            )

    def nearest(
        self, descriptors: Floats, count: int, cells: int, left_out: Collection[int] = ()
    ) -> tuple[Floats, Integers]:
        """N x `count` cosines, best first, and the photo of each: -1 where there are too few."""
        unwanted = faiss.IDSelectorBatch(np.array(list(left_out), np.int64))
        wanted = faiss.IDSelectorNot(unwanted)
        settings = faiss.SearchParametersIVF()
        settings.nprobe = cells
        if left_out:
            settings.sel = wanted
        cosines, photos = self._index.search(descriptors, count, params=settings)
        return cosines.clip(-1, 1), photos

    def _lay_out(self, photos: Sequence[int]) -> None:
        keypoints = len(photos) * self._keypoints_a_photo
        cells = int(keypoints**0.5)
        sampled = photos[:: max(1, len(photos) // 400)]
        step = max(1, len(sampled) * self._keypoints_a_photo // (cells * _SAMPLES_A_CELL))
        sample = np.concatenate([self._descriptors_of(photo)[::step] for photo in sampled])
        recipe = f"IVF{max(1, min(cells, len(sample) // 4))},SQ8"
        self._index = faiss.index_factory(self._dimensions, recipe, faiss.METRIC_INNER_PRODUCT)
        self._index.cp.niter, self._index.cp.min_points_per_centroid = 5, 1
        self._index.train(sample)
        self._room = 4 * keypoints


def is_first(rows: Integers) -> Integers:
    """Whether each value is the first of its kind in its row."""
    columns = np.ascontiguousarray(rows.T)
    return np.array([(columns[:place] != column).all(0) for place, column in enumerate(columns)]).T
