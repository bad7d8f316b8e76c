"""The photos that a lab has put a name to, whether they are in the catalogue or not."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Floats
from edge.store.database import Store
from edge.store.records import select

ENROLLED, WAITING, REMOVED = "enrolled", "waiting", "removed"


@dataclass
class NewNamedPhoto:
    sha256: str
    individual_id: int  # as it was named, before any merge
    source_path: str
    frame: int
    view: str
    taken_at: str | None
    year: int | None
    place: str | None
    batch: int  # which enrolment brought it
    reason: str | None  # why that seal was chosen, or why none was
    chosen: str | None
    seals: str


@dataclass
class NamedPhoto(NewNamedPhoto):
    id: int
    state: str
    known_id: int  # after any merge
    individual: str

    @cached_property
    def outlines(self) -> list[Floats]:
        """Largest first."""
        return [np.array(outline) for outline in json.loads(self.seals)]


_NAMED = f"""{
    select(NamedPhoto, "named_photos.id", known_id="known.id", individual="known.name")
} FROM named_photos JOIN individuals AS named ON named.id = individual_id
    JOIN individuals AS known ON known.id = coalesce(named.same_as, named.id)"""


def get_named(store: Store, named_id: int) -> NamedPhoto | None:
    return store.record(NamedPhoto, f"{_NAMED} WHERE named_photos.id = ?", [named_id])


def from_file(store: Store, sha256: str) -> list[NamedPhoto]:
    return store.records(NamedPhoto, f"{_NAMED} WHERE sha256 = ?", [sha256])


def behind(store: Store, catalogue_photo_id: int) -> NamedPhoto | None:
    """None for a frame of a confirmed sighting."""
    query = f"""{_NAMED} WHERE (sha256, individual_id) =
        (SELECT sha256, enrolled_as FROM catalogue_photos WHERE id = ?)"""
    return store.record(NamedPhoto, query, [catalogue_photo_id])


def waiting(store: Store, most: int = -1, skip: int = 0) -> list[NamedPhoto]:
    query = (
        f"{_NAMED} WHERE state = 'waiting' ORDER BY known.name_key, source_path LIMIT ? OFFSET ?"
    )
    return store.records(NamedPhoto, query, [most, skip])


def count_waiting(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM named_photos WHERE state = 'waiting'"))


def add_named(store: Store, photo: NewNamedPhoto) -> int:
    return store.insert("named_photos", asdict(photo))


def save_named(store: Store, photo: NamedPhoto) -> None:
    columns = "(view, taken_at, year, place, state, reason, chosen)"
    values = "(:view, :taken_at, :year, :place, :state, :reason, :chosen)"
    query = f"""UPDATE named_photos SET {columns} = {values}
        WHERE id = :id AND {columns} IS NOT {values}"""
    store.change(query, vars(photo))


def latest_decision(store: Store, photo: NamedPhoto) -> tuple[str, str] | None:
    """Its kind and outline. A decision on a named photo has that name as its `into_id`."""
    query = """SELECT kind, outline FROM anchors CROSS JOIN decisions ON id = decision_id
        WHERE sha256 = ? AND into_id = ? AND kind IN ('identity', 'removal') AND undone_at IS NULL
        ORDER BY ordered_at DESC, uid DESC LIMIT 1"""
    said: tuple[str, str] | None = store.db.execute(
        query, [photo.sha256, photo.individual_id]
    ).fetchone()
    return said


def catalogue_photo_of(store: Store, photo: NamedPhoto) -> int:
    """0 if it is not in the catalogue."""
    query = "SELECT id FROM catalogue_photos WHERE sha256 = ? AND +enrolled_as = ?"
    return int(store.value(query, [photo.sha256, photo.individual_id]) or 0)


def batches_of(store: Store, individual_id: int) -> dict[int, int]:
    """Of each of its catalogue photos. A frame of a confirmed sighting has the batch 0."""
    query = """SELECT shown.id, coalesce(batch, 0) FROM catalogue_photos AS shown
        LEFT JOIN named_photos AS named ON named.sha256 = shown.sha256
            AND named.individual_id = enrolled_as WHERE shown.individual_id = ?"""
    return dict(store.db.execute(query, [individual_id]).fetchall())


def open_batch(store: Store) -> int:
    """An enrolment that was interrupted goes on in the same batch."""
    return int(store.meta("enrolment_batches") or 0) + 1


def close_batch(store: Store, batch: int) -> None:
    store.set_meta("enrolment_batches", batch)
