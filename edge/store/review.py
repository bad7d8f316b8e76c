"""The lists that the pages show, and the steps from one photo to the next."""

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


def count_pending(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM sightings WHERE needs_decision = 1"))


def neighbours_of(store: Store, sighting: Sighting, hours: int) -> list[Sighting]:
    """The sightings just before and after it at its station, if within so many hours."""
    query = f"""{SIGHTINGS} WHERE id = (SELECT id FROM sightings
        WHERE station IS :station AND review != 'not a seal' AND {{}} LIMIT 1)
        AND 24 * max(julianday(first_at) - julianday(:last_at),
            julianday(:first_at) - julianday(last_at)) <= {hours}"""
    sides = (
        "first_at < :first_at AND last_at < :first_at ORDER BY first_at DESC",
        "first_at > :last_at ORDER BY first_at",
    )
    neighbours = (store.record(Sighting, query.format(side), asdict(sighting)) for side in sides)
    return list(filter(None, neighbours))


def all_sightings(store: Store) -> list[Sighting]:
    query = f"{SIGHTINGS} WHERE review != 'not a seal' ORDER BY station, first_at, uid"
    return store.records(Sighting, query)


def sightings_of(store: Store, individual_id: int) -> list[Sighting]:
    query = f"{SIGHTINGS} WHERE individual_id = ? ORDER BY first_at DESC"
    return store.records(Sighting, query, [individual_id])


def find_photos(store: Store, wanted: PhotoFilter, most: int, skip: int) -> list[Photo]:
    query = f"""{PHOTOS} WHERE {_where(wanted)}
        ORDER BY station, taken_at, id LIMIT :most OFFSET :skip"""
    return store.records(Photo, query, asdict(wanted) | {"most": most, "skip": skip})


def photos_beside(store: Store, photo: Photo, wanted: PhotoFilter | None) -> list[int | None]:
    """The photos before and after it among those that are `wanted`, or else at its station."""
    wanted = wanted or PhotoFilter(photo.station or "", "", "", "all", 1)
    values = asdict(wanted) | {"at": photo.station, "time": photo.taken_at, "id": photo.id}
    # NULL sorts first but compares as nothing, so each step of the order is asked for apart.
    here = "station IS :at AND"
    earlier = [
        f"{here} taken_at IS :time AND id < :id",
        f"{here} taken_at < :time",
        f"{here} taken_at IS NULL AND :time IS NOT NULL",
        "station < :at",
        "station IS NULL AND :at IS NOT NULL",
    ]
    later = [
        f"{here} taken_at IS :time AND id > :id",
        f"{here} taken_at > coalesce(:time, '')",
        "station > coalesce(:at, '')",
    ]
    beside = []
    for steps, order in ((earlier, "DESC"), (later, "ASC")):
        query = f"""SELECT id FROM photos WHERE {_where(wanted)} AND {{}}
            ORDER BY station {order}, taken_at {order}, id {order} LIMIT 1"""
        steps = [step for step in steps if wanted.station is None or step.startswith(here)]
        nearest = (store.value(query.format(step), values) for step in steps)
        beside.append(next(filter(None, nearest), None))
    return beside


def _where(wanted: PhotoFilter) -> str:
    conditions = {
        "station IS nullif(:station, '')": wanted.station is not None,
        "taken_at >= :first AND trusted_at IS NOT NULL": wanted.first,
        "taken_at <= :last || 'U' AND trusted_at IS NOT NULL": wanted.last,
        "status != 'done' AND status = :shows": wanted.shows in ("unusable", "failed", "waiting"),
        "seal_count = 0": wanted.shows == "empty",
        "seal_count > 0 AND seal_count >= :least": wanted.shows == "seals",
    }
    return " AND ".join(condition for condition, applies in conditions.items() if applies) or "1"


def first_photo(store: Store, import_id: int) -> int | None:
    query = (
        "SELECT id FROM photos WHERE status = 'done' AND import_id = ? ORDER BY taken_at LIMIT 1"
    )
    return next(iter(store.column(query, [import_id])), None)


def days_of(store: Store, import_id: int) -> tuple[str | None, str | None]:
    """The first and last day of an import's photos."""
    query = """SELECT substr(min(trusted_at), 1, 10), substr(max(trusted_at), 1, 10) FROM photos
        WHERE status IN ('waiting', 'done', 'unusable', 'failed') AND import_id = ?"""
    first, last = store.db.execute(query, [import_id]).fetchone()
    return first, last
