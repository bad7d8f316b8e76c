"""The database as a queue: which photos, poses and sightings still need work."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from edge.arrays import Floats
from edge.describe.features import Description
from edge.store.database import Store
from edge.store.photos import PHOTOS, Photo
from edge.store.records import LISTED, Outlined
from edge.store.staleness import count_stale

MOST_IN_A_RUN = 80
UNREADABLE = "cannot be read"
# Tables whose rows are described, and where each finds its file, frame and outline.
_DESCRIBED = {
    "catalogue_photos": "catalogue_photos",
    "poses": "poses JOIN detections USING (id) JOIN photos ON photos.id = detections.photo_id",
}
_OTHER_METHOD = "({0}.method_id IS NULL OR {0}.method_id < ?1 OR {0}.method_id > ?1)"  # by index


@dataclass(frozen=True)
class Undescribed:
    table: str
    sha256: str
    ids: list[int]
    wanted: list[tuple[int, Floats]]


def next_run(
    store: Store, busy: Collection[Photo], copying: bool, time_work: Sequence[str]
) -> list[Photo]:
    """The run of the oldest waiting photo, with those of its photos that are already done.

    So the result does not depend on which of them came first. While `copying`, the newest run
    may still grow, and is held back to save doing it twice. So is a photo with such `time_work`.
    """
    query = f"""{PHOTOS} INDEXED BY photos_waiting WHERE status = 'waiting' AND id NOT IN {LISTED}
        AND (run IS NULL OR run NOT IN (SELECT value FROM json_each(?) UNION SELECT run FROM photos
            WHERE ? AND id = (SELECT max(id) FROM photos) AND run IS NOT NULL))
        AND (time_work IS NULL OR time_work NOT IN {LISTED})
        ORDER BY id LIMIT 1"""
    ids, runs = [photo.id for photo in busy], list({photo.run for photo in busy} - {None})
    values = [json.dumps(ids), json.dumps(runs), copying, json.dumps(time_work)]
    first = store.record(Photo, query, values)
    if first is None or first.run is None or first.crashes:
        return [first] if first else []
    query = f"{PHOTOS} WHERE run = ? ORDER BY taken_at, source_path, sha256"
    whole = store.records(Photo, query, [first.run])
    start = [photo.id for photo in whole].index(first.id) // MOST_IN_A_RUN * MOST_IN_A_RUN
    part = whole[start : start + MOST_IN_A_RUN]
    return [photo for photo in part if photo.status != "failed" and not photo.crashes]


def next_undescribed(store: Store, method_id: int, busy: Collection[str]) -> Undescribed | None:
    """All that one file still needs described. The catalogue goes first."""
    for table, source in _DESCRIBED.items():
        query = f"""SELECT sha256 FROM {source} WHERE {_OTHER_METHOD.format(table)}
            AND sha256 NOT IN {LISTED} LIMIT 1"""
        if sha256 := store.value(query, [method_id, json.dumps(list(busy))]):
            query = f"""SELECT {table}.id, frame, outline FROM {source}
                WHERE sha256 = ? AND +{table}.method_id IS NOT ?"""
            rows = store.db.execute(query, [sha256, method_id])
            seals = {row_id: Outlined(sha256, frame, outline) for row_id, frame, outline in rows}
            wanted = [(seal.frame, seal.points) for seal in seals.values()]
            return Undescribed(table, sha256, list(seals), wanted)
    return None


def save_descriptions(
    store: Store, job: Undescribed, method_id: int, descriptions: list[Description]
) -> None:
    query = f"UPDATE {job.table} SET method_id = ?, declined = ?, features = ? WHERE id = ?"
    with store.writing():
        for row_id, description in zip(job.ids, descriptions, strict=True):
            features = description.features and description.features.to_bytes()
            store.change(query, [method_id, description.declined, features, row_id])


def requeue_unreadable(store: Store) -> None:
    for table in _DESCRIBED:
        store.change(f"UPDATE {table} SET method_id = NULL WHERE declined LIKE '{UNREADABLE}%'")


def count_undescribed(store: Store, method_id: int, table: str) -> int:
    query = f"SELECT count(*) FROM {table} WHERE {_OTHER_METHOD.format(table)}"
    return int(store.value(query, [method_id]))


def depths(store: Store) -> dict[str, int]:
    """How much waits at each stage, by the models that last worked on this data folder."""
    method_id = store.meta("describe_method") or 0
    unlinked = store.value("SELECT count(*) FROM poses WHERE sighting_id IS NULL")
    return {
        "segment": store.value("SELECT count(*) FROM photos WHERE status = 'waiting'"),
        "describe": sum(count_undescribed(store, method_id, table) for table in _DESCRIBED),
        "match": unlinked + count_stale(store),
    }
