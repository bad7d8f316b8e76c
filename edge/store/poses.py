"""Poses. A pose is a seal that has not stirred, and has the id of its sharpest detection."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from edge.match.linking import Appearance
from edge.store.database import Store
from edge.store.records import LISTED, Taken, select

_POSES = "poses JOIN detections USING (id) JOIN photos ON photos.id = photo_id"
# A box in shares of the frame's width, from its middle: a camera's videos are smaller than its
# photos, and cropped at the top and bottom.
_SHARES = ", ".join(
    f"({length}) * 10000 / photos.width"
    for length in ("best.x", "best.y - photos.height / 2", "best.width", "best.height")
)
_ORPHANS = "pose_id IS NULL AND label = 'seal'"


@dataclass
class UnlinkedPose(Taken):
    id: int
    method_id: int | None
    photo_id: int
    position: str  # the same on any machine


@dataclass
class GradedPose:
    id: int
    grade: float | None
    flaw: str | None
    declined: str | None  # why it has no descriptors, and will get none
    body_view: str
    chosen: bool
    fingerprint: int | None  # of its descriptors, for as long as it keeps them


def save_poses(
    store: Store, pose_ids: Mapping[int, int | None], thumbnails: Mapping[int, bytes | None]
) -> None:
    """Both are by detection."""
    upsert = (
        "INSERT INTO poses (id, thumbnail) VALUES (?, ?) ON CONFLICT DO UPDATE SET thumbnail = ?2"
    )
    sharpest = [detection for detection, pose in pose_ids.items() if detection == pose]
    execute = store.db.conn.executemany
    execute(upsert, ((pose_id, thumbnails[pose_id]) for pose_id in sharpest))
    execute("UPDATE detections SET pose_id = ?2 WHERE id = ?1", pose_ids.items())
    execute("DELETE FROM poses WHERE id = ?1 AND ?1 IS NOT ?2", pose_ids.items())


def has_orphans(store: Store) -> bool:
    return bool(store.value(f"SELECT 1 FROM detections WHERE {_ORPHANS} LIMIT 1"))


def adopt_orphans(store: Store, photo_id: int | None = None) -> None:
    """A seal without a pose, as when that went with another photo's old result, becomes a pose."""
    orphans = _ORPHANS + (f" AND photo_id = {photo_id}" if photo_id else "")
    store.change(f"INSERT OR IGNORE INTO poses (id) SELECT id FROM detections WHERE {orphans}")
    store.change(f"UPDATE detections SET pose_id = id WHERE {orphans}")


def unlinked(store: Store) -> list[UnlinkedPose]:
    position = "sha256 || '/' || frame || '/' || x || '/' || y"
    query = f"""{select(UnlinkedPose, "poses.id", "poses.method_id", position=position)}
        FROM {_POSES} WHERE sighting_id IS NULL ORDER BY station, taken_at, position"""
    return store.records(UnlinkedPose, query)


def earlier_photo_waits(store: Store, pose: Taken) -> bool:
    index, column = ("not_done", "station") if pose.station else ("by_status", "import_id")
    query = f"""SELECT 1 FROM photos INDEXED BY photos_{index} WHERE status != 'done'
        AND status = 'waiting' AND {column} = ? AND taken_at <= ? LIMIT 1"""
    return bool(store.value(query, [pose.station or pose.import_id, pose.taken_at]))


def appearances_near(store: Store, pose: UnlinkedPose) -> list[Appearance]:
    """The pose itself, and the linked poses in its camera's day and six hours on either side."""
    where, values = "photos.id = ?", list[object]([pose.photo_id])
    if pose.camera and pose.taken_at:
        time = datetime.fromisoformat(pose.taken_at)
        midnight = time.replace(hour=0, minute=0, second=0)
        bounds = ((midnight + timedelta(hours=hours)).isoformat() for hours in (-6, 30))
        where = """station IS ? AND import_id = coalesce(?, import_id) AND +scene = ?
            AND +run IS NOT NULL AND taken_at >= ? AND taken_at < ?"""
        values = [*pose.camera, *bounds]
    query = f"""SELECT poses.id, sighting_id, declined IS NULL, min(taken_at) AS first,
            max(taken_at), json_group_array(photo_id || '/' || detections.frame),
            json_array({_SHARES}) AS box
        FROM photos CROSS JOIN detections ON photos.id = detections.photo_id
        JOIN poses ON poses.id = detections.pose_id
        JOIN (SELECT id, x, y, width, height FROM detections) AS best ON best.id = poses.id
        WHERE {where} AND (sighting_id IS NOT NULL OR poses.id = ?)
        GROUP BY poses.id ORDER BY first, box"""
    return [_appearance(*row) for row in store.db.execute(query, [*values, pose.id])]


def _appearance(
    pose: int, sighting: int, described: int, first: str, last: str, frames: str, box: str
) -> Appearance:
    start, end = (datetime.fromisoformat(time or "0001-01-01") for time in (first, last))
    seen_in, place = frozenset(json.loads(frames)), tuple(json.loads(box))
    return Appearance(pose, sighting, bool(described), start, end, seen_in, place)


def set_sighting(store: Store, pose_id: int, sighting_id: int | None) -> None:
    query = "UPDATE poses SET sighting_id = ?1 WHERE id = ?2 AND sighting_id IS NOT ?1"
    store.change(query, [sighting_id, pose_id])


def individual_of_others(store: Store, sighting_id: int, pose_id: int) -> int | None:
    """Whom the sighting's other poses are confirmed as."""
    query = """SELECT individual_id FROM poses JOIN effective_decisions ON detection_id = poses.id
        WHERE sighting_id = ? AND poses.id != ? AND individual_id LIMIT 1"""
    return next(iter(store.column(query, [sighting_id, pose_id])), None)


def unlink_import(store: Store, import_id: int) -> None:
    query = f"""UPDATE poses SET sighting_id = NULL, static_object_id = NULL
        WHERE id IN (SELECT poses.id FROM {_POSES} WHERE import_id = ?)"""
    store.change(query, [import_id])


def graded(store: Store, sighting_id: int) -> list[GradedPose]:
    """A sighting's poses, in order of time."""
    query = f"""{select(GradedPose, "poses.id")} FROM {_POSES} WHERE sighting_id = ?
        ORDER BY taken_at, sha256, frame, x"""
    return store.records(GradedPose, query, [sighting_id])


def mark_chosen(store: Store, sighting_id: int, pose_ids: list[int]) -> None:
    query = f"""UPDATE poses SET chosen = NOT chosen
        WHERE sighting_id = ? AND chosen != (id IN {LISTED})"""
    store.change(query, [sighting_id, json.dumps(pose_ids)])
