"""Things that recur in one place, and the stones among them that a person has dismissed."""

import json
from collections import defaultdict

from edge.segment.looks import is_same_thing, with_look
from edge.store.database import Row, Store
from edge.store.shapes import BOX_COLUMNS, box_in
from edge.store.stations import Stations


def note_spot(store: Store, stations: Stations, pose: int) -> None:
    seen = store.rows(
        """SELECT look, x, y, detections.width, detections.height, run, station, taken_at
        FROM poses JOIN detections USING (id) JOIN photos ON photos.id = photo_id
        WHERE poses.id = ?""",
        [pose],
    )[0]
    camera = stations.camera_of(seen)
    if not (camera and seen["look"]):
        return
    day, reach = seen["taken_at"][:10], seen["width"] // 2
    near = store.rows(
        "SELECT * FROM spots WHERE camera = ? AND x BETWEEN ? AND ? ORDER BY id",
        [camera, seen["x"] - reach, seen["x"] + reach],
    )
    spot = next(
        (
            one
            for one in near
            if is_same_thing(box_in(seen), seen["look"], box_in(one), one["looks"])
        ),
        None,
    )
    if spot:
        store.change(
            "UPDATE spots SET looks = ?, first_day = min(first_day, ?2), last_day = max(last_day,"
            " ?2) WHERE id = ?",
            [with_look(spot["looks"], seen["look"]), day, spot["id"]],
        )
    row = {"camera": camera, "looks": seen["look"], "first_day": day, "last_day": day}
    number = (
        spot["id"]
        if spot
        else store.insert("spots", row | {name: seen[name] for name in BOX_COLUMNS})
    )
    store.change("UPDATE poses SET spot_id = ? WHERE id = ?", [number, pose])


def recurring(store: Store, most: int) -> list[Row]:
    """Those seen on several days that still wait for a decision, most often seen first."""
    return store.rows(
        """SELECT spots.id, first_day, last_day, station, count(DISTINCT sightings.id) AS sightings,
            json_group_array(poses.id) AS poses
        FROM spots INDEXED BY spots_recurring
        JOIN poses ON spot_id = spots.id JOIN sightings ON sightings.id = sighting_id
        WHERE last_day > first_day AND review = 'pending'
        GROUP BY spots.id HAVING julianday(max(last_at)) - julianday(min(first_at)) > 0.9
        ORDER BY count(*) DESC LIMIT ?""",
        [most],
    )


def spot_of(store: Store, detection: int) -> Row | None:
    return store.row(
        """SELECT spots.* FROM detections JOIN poses ON poses.id = pose_id
        JOIN spots ON spots.id = spot_id WHERE detections.id = ?""",
        [detection],
    )


def dismissed_stones(store: Store, stations: Stations) -> dict[str | None, list[Row]]:
    """By camera. A stone goes wherever the photo that it was dismissed on now belongs."""
    stones = defaultdict(list)
    for stone in store.rows(
        """SELECT decisions.id, value AS looks, outline, run, station, taken_at
        FROM decisions
        JOIN regions ON decision_id = decisions.id AND exemplar JOIN photos USING (sha256)
        WHERE decisions.kind = 'stone' AND undone_at IS NULL AND run IS NOT NULL"""
    ):
        stones[stations.camera_of(stone)].append(
            stone | dict(zip(BOX_COLUMNS, box_in(stone), strict=True))
        )
    return stones


def photos_at(store: Store, spots: list[int]) -> list[int]:
    return store.column(
        """SELECT DISTINCT photo_id FROM poses JOIN detections ON pose_id = poses.id
        WHERE spot_id IN (SELECT value FROM json_each(?))""",
        [json.dumps(spots)],
    )


def spots_like(store: Store, spot: Row) -> list[int]:
    """Those of its camera at about its place, and so all that a decision on it may touch."""
    return store.column(
        "SELECT id FROM spots WHERE camera = :camera AND abs(x - :x) <= :width / 2 AND abs(y - :y)"
        " <= :height / 2",
        {name: spot[name] for name in ("camera", *BOX_COLUMNS)},
    )
