"""Nearest neighbours among the descriptors of many photos, kept in a file between runs."""

import contextlib
import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from edge.arrays import Floats, Integers
from edge.durable import replacing

_MOST_EXACT = 8_000  # descriptors; beyond this they are sorted into cells
_SAMPLES_A_CELL = 16
_BATCH = 100  # photos
_SPARE = 4  # further neighbours, to stand in for those of withdrawn photos
_FEWEST_CHANGES = 100  # photos; fewer are added again sooner than they are saved
faiss.omp_set_num_threads(1)  # the workers have the other cores
faiss.cvar.distance_compute_blas_threshold = 20  # one seal's keypoints are worth a matrix product


class KeypointIndex:
    """Adding or withdrawing a photo costs that photo alone. Cells are laid out anew only at each
    fourfold growth.

    Descriptors are filed under their photo's id and their 32-bit fingerprint. So a file that is
    older or newer than the database is still right, and only lacks some photos.
    """

    def __init__(
        self,
        descriptors_of: Callable[[int], Floats],
        dimensions: int,
        keypoints_a_photo: int,
        file: Path | None = None,
        precise: bool = False,
    ) -> None:
        """A `precise` index keeps eight bits of each value, not four, and is slower."""
        self._precise = precise
        self._descriptors_of = descriptors_of
        self._dimensions = dimensions
        self._keypoints_a_photo = keypoints_a_photo
        self._file = file
        self._index: Any = faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))
        self._room = _MOST_EXACT
        self._keys: dict[int, int] = {}  # of the photos that are searched
        self._held: set[int] = set()  # those, and the keys of photos withdrawn since
        self._unsaved = 0

    def update(self, added: Mapping[int, int], removed: Collection[int]) -> None:
        """`added` gives each photo's fingerprint."""
        if self._file and not self._held:
            # It can always be made again, so a missing or damaged file is no error.
            with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                self._read(self._file)
        for photo in removed:
            del self._keys[photo]
        self._keys |= {photo: photo << 32 | fingerprint for photo, fingerprint in added.items()}
        if len(self._keys) * self._keypoints_a_photo > self._room:
            self._lay_out(sorted(self._keys))
            added = self._keys
        missing = [photo for photo in sorted(added) if self._keys[photo] not in self._held]
        for start in range(0, len(missing), _BATCH):
            self._add(missing[start : start + _BATCH])
        if len(self._held) > 1.05 * len(self._keys):
            withdrawn = self._held.difference(self._keys.values())
            self._index.remove_ids(np.array(list(withdrawn), np.int64))
            self._held -= withdrawn

    def nearest(
        self, descriptors: Floats, count: int, cells: int, left_out: Collection[int] = ()
    ) -> tuple[Floats, Integers]:
        """N x `count` cosines, best first, and the photo of each: -1 where there are too few."""
        if hasattr(self._index, "nprobe"):
            self._index.nprobe = cells
        cosines, nearest = self._index.search(descriptors, count + _SPARE)
        keys, places = np.unique(nearest, return_inverse=True)
        searched = [
            self._keys.get(key >> 32) == key and key >> 32 not in left_out for key in keys.tolist()
        ]
        photos = np.where(searched, keys >> 32, -1)[places]
        cosines = np.where(photos < 0, -1, cosines.clip(-1, 1))
        kept = np.arange(len(photos))[:, None], np.argsort(photos < 0, 1, "stable")[:, :count]
        return cosines[kept], photos[kept]

    def save(self) -> None:
        """Only after many changes, so that the cost for each is the same at any size."""
        if self._file and self._unsaved >= _FEWEST_CHANGES + len(self._keys) // 50:
            held, index = np.array(list(self._held)), faiss.serialize_index(self._index)
            self._unsaved = 0
            with (
                contextlib.suppress(OSError),  # a full disk is better spent on photos
                replacing(self._file) as unfinished,
                unfinished.open("wb") as stream,
            ):
                np.savez(stream, index=index, held=held, room=self._room)

    def _read(self, file: Path) -> None:
        with np.load(file) as saved:  # each part is checked against its CRC
            index, held, room = saved["index"], saved["held"], saved["room"]
        with contextlib.suppress(RuntimeError):  # written by a newer faiss
            self._index = faiss.deserialize_index(index)
            self._held, self._room = set(held.tolist()), int(room)

    def _add(self, photos: Sequence[int]) -> None:
        descriptors = [self._descriptors_of(photo)[: self._keypoints_a_photo] for photo in photos]
        keys, counts = [self._keys[photo] for photo in photos], list(map(len, descriptors))
        self._index.add_with_ids(np.concatenate(descriptors), np.repeat(keys, counts))
        self._held.update(key for key, count in zip(keys, counts, strict=True) if count)
        self._unsaved += len(photos)

    def _lay_out(self, photos: Sequence[int]) -> None:
        keypoints = len(photos) * self._keypoints_a_photo
        cells = int(keypoints**0.5)
        sampled = photos[:: max(1, len(photos) // 400)]
        sample = np.concatenate([self._descriptors_of(photo) for photo in sampled])
        sample = sample[:: max(1, len(sample) // (cells * _SAMPLES_A_CELL))]
        if len(sample) < _SAMPLES_A_CELL * 4:  # they have just been withdrawn
            return
        encoding = "SQ8" if self._precise else f"PQ{self._dimensions}x4fs"
        recipe = f"IVF{min(cells, len(sample) // 4)},{encoding}"
        self._index = faiss.index_factory(self._dimensions, recipe, faiss.METRIC_INNER_PRODUCT)
        for clustering in [self._index.cp] + ([] if self._precise else [self._index.pq.cp]):
            clustering.niter, clustering.min_points_per_centroid = 5, 1
        self._index.train(sample)
        self._room, self._held = 4 * keypoints, set()


def is_first(rows: Integers) -> Integers:
    """Whether each value is the first of its kind in its row."""
    columns = np.ascontiguousarray(rows.T)
    return np.array([(columns[:place] != column).all(0) for place, column in enumerate(columns)]).T
