"""The database as a queue: which photos, poses and sightings still need work."""

import json
from collections.abc import Collection, Sequence

from edge.store.database import Store
from edge.store.descriptions import count_undescribed
from edge.store.photos import PHOTOS, Photo
from edge.store.records import LISTED
from edge.store.staleness import count_stale

MOST_IN_A_RUN = 500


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
    if first is None or first.run is None or first.is_suspect:
        return [first] if first else []
    query = f"{PHOTOS} WHERE run = ? ORDER BY taken_at, source_path, sha256"
    whole = store.records(Photo, query, [first.run])
    part = _part_with(first, whole)
    return [photo for photo in part if photo.status != "failed" and not photo.is_suspect]


def _part_with(first: Photo, run: list[Photo]) -> list[Photo]:
    """A run that is too long is halved by the clock, again and again, and within one second by
    checksum. So a late photo may divide its own part, but shifts the bounds of none."""

    def position(photo: Photo) -> int:
        hours, minutes, seconds = map(int, str(photo.taken_at)[11:19].split(":"))
        return (3600 * hours + 60 * minutes + seconds) << 256 | int(photo.sha256, 16)

    if len(run) <= MOST_IN_A_RUN:
        return run
    distances = [(position(photo) ^ position(first)).bit_length() for photo in run]
    too_far = sorted(distances)[MOST_IN_A_RUN]
    return [photo for photo, distance in zip(run, distances, strict=True) if distance < too_far]


def depths(store: Store) -> dict[str, int]:
    """How much waits at each stage, by the models that last worked on this data folder."""
    method_id = store.meta("describe_method") or 0
    unlinked = store.value("SELECT count(*) FROM poses WHERE sighting_id IS NULL")
    return {
        "segment": store.value("SELECT count(*) FROM photos WHERE status = 'waiting'"),
        "describe": count_undescribed(store, method_id),
        "match": unlinked + count_stale(store),
    }
