"""Photos: adding them, and changing their status."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from edge.media.capture import Capture
from edge.segment.runs import Segmented
from edge.store.database import Store
from edge.store.imports import Import
from edge.store.records import LISTED, Taken, select

# A run is one day of one fixed camera. A video is a run of its own. Any other photo has none.
RUN = """(SELECT iif(photos.station IS NULL OR scene, '#' || import_id, photos.station)
        || iif(scene, '.' || scene, '') || '/' || substr(taken_at, 1, 10)
        || iif(photos.kind = 'video', '/' || sha256, '')
    FROM imports WHERE imports.id = import_id AND imports.kind = 'camera'
    AND taken_at LIKE '%T%')"""
CRASHES_TO_SUSPECT = 2  # a single crash may have had nothing to do with the photos
_REQUEUE = "UPDATE photos SET status = 'waiting', seal_count = NULL, reason = NULL, crashes = 0"


@dataclass
class BriefPhoto(Taken):
    """For lists that may hold a whole season."""

    id: int
    sha256: str
    seal_count: int | None
    method_id: int | None


@dataclass
class Photo(BriefPhoto):
    source_path: str
    kind: str
    raw_taken_at: str | None
    time_source: str | None
    clock_flag: str | None
    undated_reason: str | None
    place_name: str | None
    photographer: str | None
    latitude: float | None
    longitude: float | None
    status: str
    reason: str | None
    crashes: int
    width: int  # these two are known once it is analysed
    height: int
    model_count: int | None

    @property
    def is_suspect(self) -> bool:
        return self.crashes >= CRASHES_TO_SUSPECT

    @property
    def analysed(self) -> bool:
        return self.status in ("done", "unusable")


PHOTOS = f"{select(Photo)} FROM photos"


def add_photo(store: Store, source: Import, row: Mapping[str, Any], capture: Capture) -> None:
    filed = {"import_id": source.id, "station": source.station, **row, **asdict(capture)}
    raw = {f"raw_{column}": filed[column] for column in ("taken_at", "latitude", "longitude")}
    undated_work = "banner" if source.kind == "camera" else "settle"
    work = {"time_work": None if capture.taken_at else undated_work}
    set_run(store, store.insert("photos", filed | raw | work))


def set_run(store: Store, photo_id: int) -> None:
    store.change(f"UPDATE photos SET run = {RUN} WHERE id = ?", [photo_id])


def has_photo(store: Store, sha256: str) -> bool:
    return bool(store.value("SELECT 1 FROM photos WHERE sha256 = ?", [sha256]))


def get_photo(store: Store, photo_id: int) -> Photo | None:
    return store.record(Photo, f"{PHOTOS} WHERE id = ?", [photo_id])


def find_photo(store: Store, sha256: str) -> Photo | None:
    return store.record(Photo, f"{PHOTOS} WHERE sha256 = ?", [sha256])


def photos_of(store: Store, import_id: int) -> list[Photo]:
    """In the order of their names, which is the order in which a camera took them."""
    query = f"""{PHOTOS} WHERE import_id = ?1 ORDER BY (SELECT min(path) FROM files
        WHERE files.sha256 = photos.sha256 AND +files.import_id = ?1), id"""
    return store.records(Photo, query, [import_id])


def analysed_photos(store: Store, import_id: int | None, station: str | None) -> list[BriefPhoto]:
    of_import = "import_id = ?1" if import_id else "?1 IS NULL"  # so that an index can be used
    query = f"""{select(BriefPhoto)} FROM photos WHERE status IN ('done', 'unusable')
        AND {of_import} AND (?2 IS NULL OR station = ?2)"""
    return store.records(BriefPhoto, query, [import_id, station])


def with_detections(store: Store, import_id: int) -> list[str]:
    query = "SELECT sha256 FROM photos WHERE import_id = ? AND model_count > 0"
    return store.column(query, [import_id])


def save_result(store: Store, photo_id: int, result: Segmented, method_id: int | None) -> bool:
    """Returns False if the photo has gone meanwhile."""
    status = "failed" if result.error else "unusable" if result.unusable else "done"
    query = """UPDATE photos SET status = ?, reason = ?, width = ?, height = ?, model_count = ?5,
        seal_count = ?5, carried = ?, method_id = ? WHERE id = ?"""
    outcome = status, result.error or result.unusable, result.width, result.height, result.count
    return bool(store.change(query, [*outcome, result.carried, method_id, photo_id]))


def count_crash(store: Store, photo_id: int) -> None:
    query = "UPDATE photos SET crashes = crashes + 1 WHERE id = ? AND status = 'waiting'"
    store.change(query, [photo_id])


def requeue_cleared_suspects(store: Store, run: str) -> bool:
    """Returns False while a suspect of the run is still to be tried alone."""
    suspect = "run = ?1 AND crashes >= ?2"
    query = f"""{_REQUEUE} WHERE {suspect} AND status != 'failed'
        AND NOT EXISTS (SELECT 1 FROM photos WHERE {suspect} AND status = 'waiting')"""
    return bool(store.change(query, [run, CRASHES_TO_SUSPECT]))


def set_count(store: Store, photo_id: int, count: int | None) -> None:
    status = "unusable" if count is None else "done"
    query = "UPDATE photos SET seal_count = ?, status = ? WHERE id = ?"
    store.change(query, [count, status, photo_id])


def requeue_failed(store: Store, import_id: int | None) -> int:
    query = f"""{_REQUEUE}, time_work = iif(taken_at IS NULL, 'header', time_work)
        WHERE status = 'failed' AND import_id = coalesce(?, import_id)"""
    return store.change(query, [import_id])


def requeue(store: Store, photo_ids: list[int]) -> None:
    store.change(f"{_REQUEUE} WHERE id IN {LISTED}", [json.dumps(photo_ids)])
