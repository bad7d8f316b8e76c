"""Things that a camera keeps seeing in one place, and those that a person has called stones."""

import json
from dataclasses import asdict, dataclass

from edge.segment.detection import Box
from edge.store.database import Store
from edge.store.records import Outlined, Taken, select


@dataclass
class StaticObject:
    id: int | None  # None until it is saved
    deployment: str
    x: int
    y: int
    width: int
    height: int
    thumbnails: bytes  # see edge.segment.appearance
    first_day: str
    last_day: str

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height


@dataclass
class DismissedStone(Outlined, Taken):
    decision_id: int
    thumbnails: bytes


@dataclass
class RecurringObject:
    first_day: str
    last_day: str
    station: str | None
    sightings: int
    poses_json: str

    @property
    def pose_ids(self) -> list[int]:
        return list(json.loads(self.poses_json))


def get_object(store: Store, object_id: int | None) -> StaticObject | None:
    return store.record(StaticObject, "SELECT * FROM static_objects WHERE id = ?", [object_id])


def objects_near(store: Store, deployment: str, x: int, reach: int) -> list[StaticObject]:
    query = "SELECT * FROM static_objects WHERE deployment = ? AND x BETWEEN ? AND ? ORDER BY id"
    return store.records(StaticObject, query, [deployment, x - reach, x + reach])


def save_object(store: Store, seen: StaticObject, pose_id: int) -> None:
    query = """UPDATE static_objects SET (thumbnails, first_day, last_day)
        = (:thumbnails, :first_day, :last_day) WHERE id = :id"""
    known = store.change(query, asdict(seen))
    object_id = seen.id if known else store.insert("static_objects", asdict(seen))
    store.change("UPDATE poses SET static_object_id = ? WHERE id = ?", [object_id, pose_id])


def recurring(store: Store, most: int) -> list[RecurringObject]:
    """Those seen on several days that still wait for a decision, most often seen first."""
    query = """SELECT first_day, last_day, station, count(DISTINCT sightings.id) AS sightings,
            json_group_array(poses.id) AS poses_json
        FROM static_objects INDEXED BY static_objects_recurring
        JOIN poses ON static_object_id = static_objects.id
        JOIN sightings ON sightings.id = sighting_id
        WHERE last_day > first_day AND review = 'pending'
        GROUP BY static_objects.id HAVING julianday(max(last_at)) - julianday(min(first_at)) > 0.9
        ORDER BY count(*) DESC LIMIT ?"""
    return store.records(RecurringObject, query, [most])


def dismissed_stones(store: Store) -> list[DismissedStone]:
    query = f"""{select(DismissedStone, thumbnails="value")} FROM decisions
        JOIN anchors ON decision_id = decisions.id AND exemplar JOIN photos USING (sha256)
        WHERE decisions.kind = 'stone' AND undone_at IS NULL AND run IS NOT NULL"""
    return store.records(DismissedStone, query)


def checksums_near(store: Store, seen: StaticObject) -> list[str]:
    """The photos of every object at about its place, and so all that a decision on it may touch."""
    query = """SELECT DISTINCT sha256 FROM poses JOIN detections ON pose_id = poses.id
        JOIN photos ON photos.id = photo_id WHERE static_object_id IN (
            SELECT id FROM static_objects WHERE deployment = :deployment
            AND abs(x - :x) <= :width / 2 AND abs(y - :y) <= :height / 2)"""
    return store.column(query, asdict(seen))


def checksums_at(store: Store, stone: DismissedStone) -> list[str]:
    """Its station's photos with a detection at about its place, linked to an object or not yet."""
    x, y, width, height = stone.box
    query = """SELECT DISTINCT sha256 FROM detections JOIN photos ON photos.id = photo_id
        WHERE abs(x - ?) <= ? AND abs(y - ?) <= ? AND station IS ?"""
    return store.column(query, [x, width // 2, y, height // 2, stone.station])
