"""The lists that the pages show, and the steps from one sighting or photo to the next."""

from dataclasses import asdict, dataclass

from edge.store.database import Store
from edge.store.photos import PHOTOS, Photo
from edge.store.sightings import SIGHTINGS, Sighting


@dataclass
class PhotoFilter:
    station: str | None  # '' for the unassigned, and None for any
    first: str  # a day, or empty
    last: str
    shows: str
    least: int


def next_pending(store: Store, after: int) -> int | None:
    """It starts again from the first, which brings back those that were skipped."""
    query = "SELECT min(id) FROM sightings WHERE needs_decision = 1 AND id > ?"
    sighting_id: int | None = store.value(query, [after]) or store.value(query, [0])
    return sighting_id


def count_pending(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM sightings WHERE needs_decision = 1"))


def neighbours_of(store: Store, sighting: Sighting) -> list[Sighting]:
    """The sightings just before and after it at its station, which it may be joined to."""
    query = f"""{SIGHTINGS} WHERE id = (SELECT id FROM sightings
        WHERE station IS :station AND review != 'not a seal' AND {{}} LIMIT 1)"""
    sides = ("last_at < :first_at ORDER BY last_at DESC", "first_at > :last_at ORDER BY first_at")
    found = (store.record(Sighting, query.format(side), asdict(sighting)) for side in sides)
    return list(filter(None, found))


def all_sightings(store: Store) -> list[Sighting]:
    query = f"{SIGHTINGS} WHERE review != 'not a seal' ORDER BY station, first_at, uid"
    return store.records(Sighting, query)


def sightings_of(store: Store, individual_id: int) -> list[Sighting]:
    query = f"{SIGHTINGS} WHERE individual_id = ? ORDER BY first_at DESC"
    return store.records(Sighting, query, [individual_id])


def find_photos(store: Store, wanted: PhotoFilter, most: int, skip: int) -> list[Photo]:
    conditions = {
        "station IS nullif(:station, '')": wanted.station is not None,
        "taken_at >= :first": wanted.first,
        "taken_at <= :last || 'U'": wanted.last,
        "status != 'done' AND status = :shows": wanted.shows in ("unusable", "failed", "waiting"),
        "seal_count = 0": wanted.shows == "empty",
        "seal_count > 0 AND seal_count >= :least": wanted.shows == "seals",
    }
    where = " AND ".join(condition for condition, applies in conditions.items() if applies)
    query = f"{PHOTOS} WHERE {where or 1} ORDER BY station, taken_at, id LIMIT :most OFFSET :skip"
    return store.records(Photo, query, asdict(wanted) | {"most": most, "skip": skip})


def photos_beside(store: Store, photo: Photo) -> list[int | None]:
    """The photo before it and the photo after it at its station."""
    condition = (
        "(taken_at, id) {} (:taken_at, :id)" if photo.taken_at else "taken_at ISNULL AND id {} :id"
    )
    query = f"SELECT id FROM photos WHERE station IS :station AND {condition} ORDER BY {{}} LIMIT 1"
    sides = ("<", "taken_at DESC, id DESC"), (">", "taken_at, id")
    return [store.value(query.format(*side), asdict(photo)) for side in sides]


def first_photo(store: Store, import_id: int) -> int | None:
    query = (
        "SELECT id FROM photos WHERE status = 'done' AND import_id = ? ORDER BY taken_at LIMIT 1"
    )
    return next(iter(store.column(query, [import_id])), None)
