"""Changes to an import's station, kind or clock, and which machine has seen which."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from edge.store import photos
from edge.store.database import Store
from edge.store.imports import get_import
from edge.store.stations import spelling_of
from edge.text import name_key


@dataclass(frozen=True)
class Filing:
    station: str | None
    kind: str
    shifts: dict[str, int]  # seconds, by each photo's checksum

    def agrees_with(self, other: "Filing") -> bool:
        """For the photos that both have."""
        return (
            name_key(self.station or "") == name_key(other.station or "")
            and self.kind == other.kind
            and all(other.shifts.get(photo, shift) == shift for photo, shift in self.shifts.items())
        )


def filing_of(store: Store, import_id: int) -> Filing:
    source = get_import(store, import_id)
    shifts = store.db.execute(
        "SELECT sha256, clock_shift FROM photos WHERE import_id = ?", [import_id]
    )
    return Filing(source.station, source.kind, dict(shifts.fetchall()))


def adopt(store: Store, import_id: int, filing: Filing) -> None:
    photos.assign(
        store, import_id, filing.station and spelling_of(store, filing.station), filing.kind
    )
    for photo in photos.photos_of(store, import_id):
        if (shift := filing.shifts.get(photo.sha256)) is not None:
            photos.shift_clock(store, photo.id, timedelta(seconds=shift))


def marks_of(store: Store, import_id: int) -> set[str]:
    return set(store.column("SELECT uid FROM corrections WHERE import_id = ?", [import_id]))


def add_mark(store: Store, import_id: int) -> None:
    store.insert("corrections", {"import_id": import_id})


def take_marks(store: Store, import_id: int, marks: Iterable[str]) -> None:
    with store.writing():
        for mark in marks:
            store.change("INSERT OR IGNORE INTO corrections VALUES (?, ?)", [import_id, mark])
