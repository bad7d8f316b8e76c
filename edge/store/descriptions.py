"""What the describe stage gave for poses and catalogue photos, and which still wait for it.

A catalogue photo has a description for each method that has been used on it. A pose has one, and
keeps its descriptors only while its sighting waits for a decision.
"""

import json
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from edge.arrays import Floats
from edge.describe.features import Description, Features
from edge.store.database import Store
from edge.store.records import LISTED, Outlined

_UNREADABLE = "cannot be read"
_NEWEST_KEPT = 50  # poses, which the next photos of their cameras may be compared with
_CATALOGUE = """catalogue_photos WHERE NOT EXISTS (SELECT 1 FROM catalogue_descriptions
    WHERE photo_id = catalogue_photos.id AND method_id = :method)"""
_POSES = """poses JOIN detections USING (id) JOIN photos ON photos.id = detections.photo_id
    WHERE poses.method_id IS NULL"""


@dataclass(frozen=True)
class Undescribed:
    in_catalogue: bool
    sha256: str
    ids: list[int]
    wanted: list[tuple[int, Floats]]


class Searchable(NamedTuple):
    """Both are by catalogue photo, or by pose."""

    individuals: dict[int, int]
    fingerprints: dict[int, int]

    @staticmethod
    def of(rows: Iterable[tuple[int, int, int]]) -> "Searchable":
        found = Searchable({}, {})
        for row_id, individual_id, fingerprint in rows:
            found.individuals[row_id], found.fingerprints[row_id] = individual_id, fingerprint
        return found


def of_pose(store: Store, method_id: int | None, pose_id: int) -> Features | None:
    query = "SELECT features FROM poses WHERE id = ? AND method_id = ?"
    return _features(store.value(query, [pose_id, method_id]))


def of_catalogue_photo(store: Store, method_id: int | None, photo_id: int) -> Features | None:
    query = "SELECT features FROM catalogue_descriptions WHERE photo_id = ? AND method_id = ?"
    return _features(store.value(query, [photo_id, method_id]))


def matchable(store: Store, method_id: int) -> Searchable:
    query = """SELECT id, individual_id, fingerprint FROM catalogue_descriptions
        JOIN catalogue_photos ON id = photo_id WHERE method_id = ? AND fingerprint IS NOT NULL"""
    return Searchable.of(store.db.execute(query, [method_id]))


def waiting_poses(store: Store, method_id: int, among: Collection[int] | None = None) -> Searchable:
    """Those that stand for the sightings that need a decision. A stranger's has its provisional
    individual, and any other has minus the known individual that it is taken for."""
    query = f"""SELECT poses.id, coalesce(provisional_id, -(SELECT individual_id FROM matches
                WHERE sighting_id = sightings.id AND rank = 1), 0), fingerprint
        FROM poses CROSS JOIN sightings ON sightings.id = sighting_id
        WHERE poses.method_id = ? AND fingerprint IS NOT NULL AND needs_decision
        AND {"chosen = 1" if among is None else f"+chosen AND poses.id IN {LISTED}"}"""
    listed = [] if among is None else [json.dumps(list(among))]
    return Searchable.of(store.db.execute(query, [method_id, *listed]))


def next_undescribed(store: Store, method_id: int, busy: Collection[str]) -> Undescribed | None:
    """All that one file still needs described. The catalogue goes first."""
    sources = {"catalogue_photos": _CATALOGUE} if lacking_in_catalogue(store, method_id) else {}
    values = {"method": method_id, "busy": json.dumps(list(busy))}
    for table, source in (sources | {"poses": _POSES}).items():
        query = f"""SELECT sha256 FROM {source}
            AND sha256 NOT IN (SELECT value FROM json_each(:busy)) LIMIT 1"""
        if sha256 := store.value(query, values):
            by_file = source.replace("WHERE poses.", "WHERE +poses.")
            query = f"SELECT {table}.id, frame, outline FROM {by_file} AND sha256 = :sha256"
            rows = store.db.execute(query, values | {"sha256": sha256})
            seals = {row_id: Outlined(sha256, frame, outline) for row_id, frame, outline in rows}
            wanted = [(seal.frame, seal.points) for seal in seals.values()]
            return Undescribed(table != "poses", sha256, list(seals), wanted)
    return None


def lacking_in_catalogue(store: Store, method_id: int) -> int:
    query = """SELECT (SELECT count(*) FROM catalogue_photos) - count(*)
        FROM catalogue_descriptions WHERE method_id = ?"""
    return int(store.value(query, [method_id]))


def count_undescribed(store: Store, method_id: int) -> int:
    poses: int = store.value("SELECT count(*) FROM poses WHERE method_id IS NULL")
    return poses + lacking_in_catalogue(store, method_id)


def save(store: Store, job: Undescribed, method_id: int, described: list[Description]) -> None:
    for_catalogue = """INSERT OR IGNORE INTO catalogue_descriptions
        SELECT id, :method, 0, :declined, :fingerprint, :features FROM catalogue_photos
        WHERE id = :id"""
    for_pose = """UPDATE poses SET method_id = :method, declined = :declined, flaw = :flaw,
        grade = :grade, body_view = :view, fingerprint = :fingerprint, features = :features
        WHERE id = :id"""
    with store.writing():
        for row_id, description in zip(job.ids, described, strict=True):
            stored = description.features.to_bytes() if description.features else None
            row = vars(description) | {"id": row_id, "method": method_id, "features": stored}
            row |= {"declined": description.declined, "fingerprint": stored and zlib.crc32(stored)}
            store.change(for_catalogue if job.in_catalogue else for_pose, row)


def unreadable(job: Undescribed, error: Exception) -> list[Description]:
    return [Description(flaw=f"{_UNREADABLE}: {error}")] * len(job.ids)


def require(store: Store, method_id: int, pose_ids: Collection[int]) -> bool:
    """Whether these poses have all the descriptors that this method can give them. Those that
    have given theirs up go back in the queue."""
    query = f"""SELECT id FROM poses WHERE id IN {LISTED}
        AND (method_id IS NOT ? OR fingerprint IS NULL AND declined IS NULL)"""
    if lacking := store.column(query, [json.dumps(list(pose_ids)), method_id]):
        _requeue(store, f"id IN {LISTED}", json.dumps(lacking))
    return not lacking


def requeue_unreadable(store: Store) -> None:
    _requeue(store, "declined LIKE ?", f"{_UNREADABLE}%")
    store.change("DELETE FROM catalogue_descriptions WHERE declined LIKE ?", [f"{_UNREADABLE}%"])


def keep_methods(store: Store, method_ids: Collection[int]) -> None:
    query = f"DELETE FROM catalogue_descriptions WHERE method_id NOT IN {LISTED}"
    store.change(query, [json.dumps(list(method_ids))])


def drop_spare(store: Store) -> None:
    """Only the chosen poses of a waiting sighting keep their descriptors, and if it is likely
    known, only the pose that matched."""
    newest = f"SELECT id FROM poses ORDER BY id DESC LIMIT {_NEWEST_KEPT}"
    query = f"""SELECT poses.id FROM poses INDEXED BY poses_with_features
        CROSS JOIN sightings ON sightings.id = sighting_id
        WHERE fingerprint IS NOT NULL AND matched_revision >= 0 AND poses.id NOT IN ({newest})
        AND (NOT (chosen AND needs_decision) OR verdict = 'likely known' AND poses.id != (
            SELECT pose_id FROM matches WHERE sighting_id = sightings.id AND rank = 1))"""
    if spare := store.column(query):
        query = f"UPDATE poses SET fingerprint = NULL, features = NULL WHERE id IN {LISTED}"
        store.change(query, [json.dumps(spare)])


def _requeue(store: Store, where: str, value: str) -> None:
    query = f"""UPDATE poses SET method_id = NULL, fingerprint = NULL, features = NULL
        WHERE +method_id IS NOT NULL AND {where}"""
    store.change(query, [value])


def _features(stored: bytes | None) -> Features | None:
    return Features.from_bytes(stored) if stored else None
