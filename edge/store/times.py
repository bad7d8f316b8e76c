"""What is known of each photo's time, and what people have said of it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from edge.media.capture import Capture
from edge.store.database import Store
from edge.store.photos import RUN
from edge.store.records import LISTED, Taken, select
from edge.vocabulary import AHEAD

CLOCK, DETAILS = "clock", "details"  # the kinds of decision. Their values are fields of `Given`


@dataclass
class Dating(Taken):
    id: int
    sha256: str
    source_path: str
    kind: str
    status: str
    container_time: str | None
    banner: str | None  # None until it is read, and empty if there is none
    raw_latitude: float | None
    raw_longitude: float | None
    # The rest is worked out.
    raw_taken_at: str | None
    time_source: str | None
    clock_shift: int
    clock_flag: str | None
    undated_reason: str | None
    time_work: str | None
    latitude: float | None
    longitude: float | None
    place_name: str | None
    photographer: str | None

    @property
    def name(self) -> str:
        return self.source_path.rpartition("/")[2]

    @property
    def time(self) -> datetime | None:
        return datetime.fromisoformat(self.taken_at) if self.taken_at else None

    @property
    def raw_time(self) -> datetime | None:
        return datetime.fromisoformat(self.raw_taken_at) if self.raw_taken_at else None

    @property
    def has_time_of_day(self) -> bool:
        return "T" in (self.taken_at or "")

    @property
    def in_doubt(self) -> bool:
        return self.clock_flag not in (None, AHEAD)

    def set_raw_time(self, time: datetime, source: str) -> None:
        self.raw_taken_at, self.time_source = time.isoformat(timespec="seconds"), source


@dataclass
class Given:
    """What people have said of one photo. For each field, the latest decision counts."""

    shift: int = 0  # seconds
    taken_at: str | None = None  # perhaps only a date
    place_name: str | None = None
    position: tuple[float, float] | None = None
    photographer: str | None = None


@dataclass(frozen=True)
class TimeNote:
    note: str
    photos: int
    first: str  # a path


class Unread(NamedTuple):
    id: int
    sha256: str


_DATINGS = f"{select(Dating)} FROM photos"
_WORKED_OUT = (
    *("raw_taken_at", "time_source", "clock_shift", "taken_at", "clock_flag", "undated_reason"),
    *("time_work", "latitude", "longitude", "place_name", "photographer"),
)


def datings_of(store: Store, import_id: int) -> list[Dating]:
    query = f"{_DATINGS} WHERE import_id = ? ORDER BY source_path, sha256"
    return store.records(Dating, query, [import_id])


def get_dating(store: Store, photo_id: int) -> Dating | None:
    return store.record(Dating, f"{_DATINGS} WHERE id = ?", [photo_id])


def save_datings(store: Store, datings: Sequence[Dating]) -> None:
    columns = ", ".join(f"{column} = :{column}" for column in _WORKED_OUT)
    store.db.conn.executemany(f"UPDATE photos SET {columns} WHERE id = :id", map(vars, datings))
    ids = json.dumps([photo.id for photo in datings])
    store.change(f"UPDATE photos SET run = {RUN} WHERE id IN {LISTED}", [ids])


def given_in(store: Store, import_id: int) -> dict[str, Given]:
    """By checksum."""
    query = """SELECT sha256, value FROM photos CROSS JOIN corrected_photos USING (sha256)
        CROSS JOIN decisions ON decisions.id = decision_id
        WHERE import_id = ? AND undone_at IS NULL ORDER BY ordered_at, uid"""
    given: dict[str, Given] = defaultdict(Given)
    for sha256, value in store.db.execute(query, [import_id]):
        vars(given[sha256]).update(json.loads(value))
    return dict(given)


def add_corrected(store: Store, decision_id: int, checksums: Iterable[str]) -> None:
    rows = ((sha256, decision_id) for sha256 in checksums)
    store.db.conn.executemany("INSERT OR IGNORE INTO corrected_photos VALUES (?, ?)", rows)


def imports_corrected_by(store: Store, decision_id: int) -> list[int]:
    query = """SELECT DISTINCT import_id FROM corrected_photos CROSS JOIN photos USING (sha256)
        WHERE decision_id = ?"""
    return store.column(query, [decision_id])


def sightings_in(store: Store, photo_ids: list[int]) -> list[int]:
    query = f"""SELECT DISTINCT sighting_id FROM detections JOIN poses ON poses.id = pose_id
        WHERE photo_id IN {LISTED} AND sighting_id IS NOT NULL"""
    return store.column(query, [json.dumps(photo_ids)])


def notes_on(store: Store, import_id: int, guessed: str) -> list[TimeNote]:
    """Why photos are undated, and how many are dated by the source `guessed`."""
    query = """SELECT coalesce('undated, since ' || undated_reason, 'dated by the ' || time_source)
            AS note, count(*) AS photos, min(source_path) AS first
        FROM photos WHERE import_id = ? AND (undated_reason IS NOT NULL OR time_source = ?)
        GROUP BY 1"""
    return store.records(TimeNote, query, [import_id, guessed])


def unread(store: Store, work: Sequence[str], busy: Collection[int], most: int) -> list[Unread]:
    query = f"""SELECT id, sha256 FROM photos INDEXED BY photos_to_date
        WHERE time_work IS NOT NULL AND time_work IN {LISTED} AND id NOT IN {LISTED} LIMIT ?"""
    return store.records(Unread, query, [json.dumps(work), json.dumps(list(busy)), most])


def save_reading(store: Store, photo_id: int, capture: Capture, banner: str | None) -> None:
    """A time that was worked out stays until the import is settled."""
    query = """UPDATE photos SET raw_taken_at = coalesce(?, raw_taken_at),
        time_source = coalesce(?, time_source), container_time = coalesce(?, container_time),
        raw_latitude = coalesce(raw_latitude, ?), raw_longitude = coalesce(raw_longitude, ?),
        banner = ?, time_work = 'settle' WHERE id = ?"""
    from_header = capture.taken_at, capture.time_source, capture.container_time
    store.change(query, [*from_header, capture.latitude, capture.longitude, banner, photo_id])


def import_to_settle(store: Store, work: Sequence[str]) -> int | None:
    """One that has news, and nothing left to read."""
    query = f"""SELECT id FROM imports
        WHERE EXISTS (SELECT 1 FROM photos WHERE time_work = 'settle' AND import_id = imports.id)
        AND NOT EXISTS (SELECT 1 FROM photos INDEXED BY photos_to_date WHERE time_work IS NOT NULL
            AND time_work IN {LISTED} AND import_id = imports.id) LIMIT 1"""
    import_id: int | None = store.value(query, [json.dumps(work)])
    return import_id
