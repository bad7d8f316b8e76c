"""Photos: adding them, and changing their station and clock."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from edge.store.database import Row, Store
from edge.store.imports import Import

RUN_HOURS = 6
# A run is some hours of one fixed camera. Any other photo has none, and is analysed alone.
_RUN = f"""(SELECT coalesce(imports.station, '#' || imports.id) || '/' || substr(taken_at, 1, 11)
        || printf('%02d', substr(taken_at, 12, 2) / {RUN_HOURS} * {RUN_HOURS})
    FROM imports WHERE imports.id = import_id AND imports.kind = 'camera'
    AND photos.kind = 'photo')"""
_QUEUED = "status = 'waiting', seal_count = NULL, reason = NULL, crashes = 0"


def add_photo(store: Store, source: Import, row: Mapping[str, Any]) -> None:
    own = {"import_id": source.id, "station": source.station, "taken_at": row["raw_taken_at"]}
    set_run(store, store.insert("photos", {**row, **own}))


def set_run(store: Store, number: int) -> None:
    store.change(f"UPDATE photos SET run = {_RUN} WHERE id = ?", [number])


def has_photo(store: Store, sha256: str) -> bool:
    return bool(store.value("SELECT 1 FROM photos WHERE sha256 = ?", [sha256]))


def photos_of(store: Store, number: int) -> list[Row]:
    """In the order of their names, which is the order in which a camera took them."""
    return store.rows(
        """SELECT id, sha256, source_path, taken_at, raw_taken_at, clock_flag FROM photos
        WHERE import_id = ?1 ORDER BY (SELECT min(path) FROM files
            WHERE files.sha256 = photos.sha256 AND +files.import_id = ?1), id""",
        [number],
    )


def set_clock_flags(store: Store, flags: Mapping[int, str | None]) -> None:
    with store.writing():
        for number, flag in flags.items():
            store.change("UPDATE photos SET clock_flag = ? WHERE id = ?", [flag, number])


def shift_clock(store: Store, photos: list[int], shift: timedelta) -> None:
    """The shift replaces any earlier one, so a shift of nothing restores the camera's times."""
    with store.writing():
        for number in photos:
            store.change(
                """UPDATE photos SET clock_shift = ?1,
                taken_at = strftime('%Y-%m-%dT%H:%M:%S', raw_taken_at, ?1 || ' seconds')
                WHERE id = ?2""",
                [round(shift.total_seconds()), number],
            )
            set_run(store, number)


def assign(store: Store, number: int, station: str | None, kind: str) -> None:
    with store.writing():
        store.change(
            "UPDATE imports SET station = ?, kind = ? WHERE id = ?", [station, kind, number]
        )
        store.change(
            f"UPDATE photos SET station = ?, run = {_RUN} WHERE import_id = ?", [station, number]
        )


def requeue_failed(store: Store, number: int | None) -> int:
    return store.change(
        f"UPDATE photos SET {_QUEUED} WHERE status = 'failed' AND import_id = coalesce(?,"
        " import_id)",
        [number],
    )


def requeue(store: Store, photos: list[int]) -> None:
    with store.writing():
        for number in photos:
            store.change(f"UPDATE photos SET {_QUEUED} WHERE id = ?", [number])


def analysed_photos(store: Store, number: int | None, station: str | None) -> list[Row]:
    return store.rows(
        """SELECT id, sha256, station, taken_at, method_id FROM photos
        WHERE status IN ('done', 'unusable') AND import_id = coalesce(?1, import_id)
        AND (?2 IS NULL OR station = ?2)""",
        [number, station],
    )


def with_detections(store: Store, number: int) -> list[str]:
    query = "SELECT sha256 FROM photos WHERE import_id = ? AND model_count > 0"
    return store.column(query, [number])


def checksums_of(store: Store, photos: list[int]) -> list[str]:
    query = "SELECT sha256 FROM photos WHERE id IN (SELECT value FROM json_each(?))"
    return store.column(query, [json.dumps(photos)])
