"""Poses, and the sightings that they are linked into."""

import hashlib
import json
from datetime import datetime, timedelta

from edge.describe.features import Features
from edge.match.linking import Appearance
from edge.store.database import Row, Store
from edge.store.photos import RUN_HOURS
from edge.store.sightings import sum_up

_UNDATED = "0001-01-01"
_WITH_PHOTO = "JOIN photos ON photos.id = detections.photo_id"


def features_of(store: Store, pose: int) -> Features | None:
    stored = store.value("SELECT features FROM poses WHERE id = ?", [pose])
    return Features.from_bytes(stored) if stored else None


def ready_to_link(store: Store, method: int, most: int) -> list[Row]:
    """Each camera's poses go strictly in order of time, so that sightings come out the same
    however the work was shared."""
    unlinked = store.rows(f"""SELECT poses.id, poses.method_id, photo_id, import_id, run, taken_at,
            station, sha256 || '/' || frame || '/' || x || '/' || y AS anchor, grouping
        FROM poses JOIN detections USING (id) {_WITH_PHOTO}
        LEFT JOIN rulings ON detection_id = poses.id
        WHERE sighting_id IS NULL ORDER BY station, taken_at, anchor""")
    most = max(most, len(unlinked) // 100)  # so that a long queue is sorted few times
    ready, held = [], set()
    for pose in unlinked:
        camera = pose["run"].rpartition("/")[0] if pose["run"] else pose["photo_id"]
        if camera in held:
            continue
        if pose["method_id"] != method or (pose["run"] and _earlier_waits(store, pose)):
            held.add(camera)
        else:
            ready.append(pose)
        if len(ready) == most:
            break
    return ready


def _earlier_waits(store: Store, pose: Row) -> bool:
    index, camera = ("not_done", "station") if pose["station"] else ("by_status", "import_id")
    query = f"""SELECT 1 FROM photos INDEXED BY photos_{index} WHERE status != 'done'
        AND status = 'waiting' AND {camera} = ? AND taken_at <= ? LIMIT 1"""
    return bool(store.value(query, [pose[camera], pose["taken_at"]]))


def appearances_near(store: Store, pose: Row) -> list[Appearance]:
    """The pose itself, and the linked ones that its camera saw at about that time."""
    if pose["run"]:
        camera, _, hour = pose["run"].rpartition("/")
        hours = (datetime.fromisoformat(hour) + timedelta(hours=n * RUN_HOURS) for n in (-1, 0, 1))
        where, values = "run", [f"{camera}/{one.isoformat()[:13]}" for one in hours]
    else:
        where, values = "photos.id", [pose["photo_id"]]
    rows = store.rows(
        f"""SELECT poses.id, sighting_id, declined IS NULL AS described,
            min(taken_at) AS first, max(taken_at) AS last,
            json_group_array(photo_id || '/' || detections.frame) AS frames,
            json_array(best.x, best.y, best.width, best.height) AS box
        FROM photos CROSS JOIN detections ON photos.id = detections.photo_id
        JOIN poses ON poses.id = detections.pose_id
        JOIN (SELECT id, x, y, width, height FROM detections) AS best ON best.id = poses.id
        WHERE {where} IN (SELECT value FROM json_each(?)) AND (sighting_id IS NOT NULL
        OR poses.id = ?)
        GROUP BY poses.id ORDER BY first, box""",
        [json.dumps(values), pose["id"]],
    )
    return [
        Appearance(
            row["id"],
            row["sighting_id"],
            bool(row["described"]),
            datetime.fromisoformat(row["first"] or _UNDATED),
            datetime.fromisoformat(row["last"] or _UNDATED),
            frames=frozenset(json.loads(row["frames"])),
            box=tuple(json.loads(row["box"])),
        )
        for row in rows
    ]


def link(store: Store, pose: int, sighting: int) -> None:
    """Unless people have confirmed the two as different individuals."""
    with store.writing():
        if apart := store.value(
            """SELECT uid FROM rulings AS own JOIN decisions ON decisions.id = own.decision_id
            WHERE own.detection_id = ?1 AND own.individual_id != (
                SELECT individual_id FROM poses JOIN rulings ON detection_id = poses.id
                WHERE sighting_id = ?2 AND poses.id != ?1 AND individual_id LIMIT 1)""",
            [pose, sighting],
        ):
            sighting = sighting_from(store, apart)
        before = store.column("SELECT sighting_id FROM poses WHERE id = ? AND sighting_id", [pose])
        store.change(
            "UPDATE poses SET sighting_id = ?1 WHERE id = ?2 AND sighting_id IS NOT ?1",
            [sighting, pose],
        )
        sum_up(store, {*before, sighting})


def sighting_from(store: Store, anchor: str) -> int:
    """Its id is the same on any machine that starts a sighting from this region or decision."""
    uid = hashlib.sha256(anchor.encode()).hexdigest()[:32]
    store.change("INSERT OR IGNORE INTO sightings (uid) VALUES (?)", [uid])
    return int(store.value("SELECT id FROM sightings WHERE uid = ?", [uid]))


def regroup(store: Store, files: list[str], only_grouped: bool = False) -> None:
    """Put the poses in these files where people have grouped them, or back in the queue."""
    for pose in store.rows(
        f"""SELECT poses.id, grouping FROM poses JOIN detections USING (id) {_WITH_PHOTO}
        LEFT JOIN rulings ON detection_id = poses.id
        WHERE sha256 IN (SELECT value FROM json_each(?))""",
        [json.dumps(files)],
    ):
        if pose["grouping"]:
            link(store, pose["id"], sighting_from(store, pose["grouping"]))
        elif not only_grouped:
            store.change("UPDATE poses SET sighting_id = NULL WHERE id = ?", [pose["id"]])


def unlink_import(store: Store, number: int) -> None:
    store.change(
        f"""UPDATE poses SET sighting_id = NULL, spot_id = NULL
        WHERE id IN (SELECT detections.id FROM detections {_WITH_PHOTO} WHERE import_id = ?)""",
        [number],
    )


def poses_of(store: Store, sighting: int) -> list[Row]:
    return store.rows(
        f"""SELECT poses.id, declined FROM poses JOIN detections USING (id) {_WITH_PHOTO}
        WHERE sighting_id = ? ORDER BY taken_at, sha256, frame, x""",
        [sighting],
    )


def mark_chosen(store: Store, sighting: int, chosen: list[int]) -> None:
    wanted = "id IN (SELECT value FROM json_each(?2))"
    store.change(
        f"UPDATE poses SET chosen = {wanted} WHERE sighting_id = ?1 AND chosen != ({wanted})",
        [sighting, json.dumps(chosen)],
    )
