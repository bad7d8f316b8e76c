"""What the review pages read: sightings, their frames and candidates, and photos."""

import json

from edge.store.database import Row, Store

_SEAL_COLUMNS = """detections.id, photo_id, sha256, source_path, taken_at, frame, outline, pose_id,
    sighting_id, chosen, declined, decision_id, rulings.review, rulings.individual_id,
    rulings.view"""
_SEALS = """detections JOIN photos ON photos.id = photo_id LEFT JOIN poses ON poses.id = pose_id
    LEFT JOIN rulings ON detection_id = detections.id"""


def get_sighting(store: Store, number: int) -> Row | None:
    return store.row(
        """SELECT sightings.*, confirmed.name AS individual, stranger.name AS provisional
        FROM sightings
        LEFT JOIN individuals AS confirmed ON confirmed.id = individual_id
        LEFT JOIN individuals AS stranger ON stranger.id = provisional_id WHERE sightings.id = ?""",
        [number],
    )


def next_pending(store: Store, after: int) -> int | None:
    """It starts again from the first, which brings back those that were skipped."""
    query = "SELECT min(id) FROM sightings WHERE review = 'pending' AND id > ?"
    number: int | None = store.value(query, [after]) or store.value(query, [0])
    return number


def count_pending(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM sightings WHERE review = 'pending'"))


def seals_of(store: Store, sighting: int) -> list[Row]:
    """In order of time."""
    return store.rows(
        f"""SELECT {_SEAL_COLUMNS} FROM {_SEALS}
        WHERE pose_id IN (SELECT id FROM poses WHERE sighting_id = ?)
        ORDER BY taken_at, source_path, frame""",
        [sighting],
    )


def get_seal(store: Store, detection: int) -> Row | None:
    return store.row(
        f"SELECT {_SEAL_COLUMNS}, label FROM {_SEALS} WHERE detections.id = ?", [detection]
    )


def candidates_of(store: Store, sighting: int) -> list[Row]:
    return store.rows(
        """SELECT matches.*, name, provisional FROM matches JOIN individuals
        ON individuals.id = individual_id
        WHERE sighting_id = ? AND name_key IS NOT NULL ORDER BY rank""",
        [sighting],
    )


def neighbours_of(store: Store, sighting: Row) -> list[Row]:
    """The sightings just before and after it at its station, which it may be joined to."""
    query = """SELECT id, first_at, last_at, frames, (SELECT min(id) FROM poses
    WHERE sighting_id = sightings.id) AS pose
        FROM sightings WHERE station IS :station AND review != 'not a seal' AND {} LIMIT 1"""
    sides = ("last_at < :first_at ORDER BY last_at DESC", "first_at > :last_at ORDER BY first_at")
    values = {name: sighting[name] for name in ("station", "first_at", "last_at")}
    return [row for side in sides for row in store.rows(query.format(side), values)]


def sightings_of(store: Store, individual: int) -> list[Row]:
    return store.rows(
        """SELECT id, station, first_at, last_at, frames, view,
            (SELECT id FROM poses WHERE sighting_id = sightings.id ORDER BY chosen DESC) AS pose
        FROM sightings WHERE individual_id = ? ORDER BY first_at DESC""",
        [individual],
    )


def catalogue_photos_of(store: Store, individual: int) -> list[Row]:
    return store.rows(
        """SELECT id, sha256, frame, outline, source_path, view, taken_at, place, declined,
            enrolled_as IS NOT NULL AS enrolled
        FROM catalogue_photos WHERE individual_id = ? ORDER BY view, taken_at""",
        [individual],
    )


def find_photos(
    store: Store,
    station: str | None,
    first: str,
    last: str,
    shows: str,
    least: int,
    most: int,
    skip: int,
) -> list[Row]:
    """`station` is '' for the unassigned, and None for any. `first` and `last` may be empty."""
    conditions = {
        "station IS nullif(:station, '')": station is not None,
        "taken_at >= :first": first,
        "taken_at <= :last || 'U'": last,
        "status != 'done' AND status = :shows": shows in ("unusable", "failed", "waiting"),
        "seal_count = 0": shows == "empty",
        "seal_count > 0 AND seal_count >= :least": shows == "seals",
    }
    where = " AND ".join(condition for condition, wanted in conditions.items() if wanted)
    return store.rows(
        f"""SELECT id, source_path, station, taken_at, status, reason, seal_count, width, height
        FROM photos
        WHERE {where or 1} ORDER BY station, taken_at, id LIMIT :most OFFSET :skip""",
        {
            "station": station,
            "first": first,
            "last": last,
            "shows": shows,
            "least": least,
            "most": most,
            "skip": skip,
        },
    )


def get_photo(store: Store, number: int) -> Row | None:
    return store.row("SELECT * FROM photos WHERE id = ?", [number])


def photos_beside(store: Store, photo: Row) -> list[int | None]:
    """The one before and the one after it at its station."""
    query = """SELECT id FROM photos WHERE station IS :station AND {} LIMIT 1"""
    sides = (
        (
            "(taken_at, id) < (:taken_at, :id) ORDER BY taken_at DESC, id DESC",
            "(taken_at, id) > (:taken_at, :id) ORDER BY taken_at, id",
        )
        if photo["taken_at"]
        else (
            "taken_at IS NULL AND id < :id ORDER BY id DESC",
            "taken_at IS NULL AND id > :id ORDER BY id",
        )
    )
    return [
        store.value(
            query.format(side), {name: photo[name] for name in ("station", "taken_at", "id")}
        )
        for side in sides
    ]


def detections_in(store: Store, photos: list[int]) -> list[Row]:
    return store.rows(
        """SELECT detections.id, photo_id, frame, label, score, outline, marked_by, sighting_id,
        spot_id,
            decision_id, review, name AS individual
        FROM detections LEFT JOIN poses ON poses.id = pose_id LEFT JOIN rulings
        ON detection_id = detections.id
        LEFT JOIN individuals ON individuals.id = rulings.individual_id
        WHERE photo_id IN (SELECT value FROM json_each(?)) ORDER BY detections.id""",
        [json.dumps(photos)],
    )


def first_photo(store: Store, source: int) -> int | None:
    query = (
        "SELECT id FROM photos WHERE status = 'done' AND import_id = ? ORDER BY taken_at LIMIT 1"
    )
    return next(iter(store.column(query, [source])), None)
