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


def filing_of(store: Store, number: int) -> Filing:
    source = get_import(store, number)
    shifts = store.db.execute(
        "SELECT sha256, clock_shift FROM photos WHERE import_id = ?", [number]
    )
    return Filing(source.station, source.kind, dict(shifts.fetchall()))


def adopt(store: Store, number: int, filing: Filing) -> None:
    photos.assign(store, number, filing.station and spelling_of(store, filing.station), filing.kind)
    for row in photos.photos_of(store, number):
        if (shift := filing.shifts.get(row["sha256"])) is not None:
            photos.shift_clock(store, [row["id"]], timedelta(seconds=shift))


def marks_of(store: Store, number: int) -> set[str]:
    return set(store.column("SELECT uid FROM corrections WHERE import_id = ?", [number]))


def add_mark(store: Store, number: int) -> None:
    store.insert("corrections", {"import_id": number})


def take_marks(store: Store, number: int, marks: Iterable[str]) -> None:
    with store.writing():
        for mark in marks:
            store.change("INSERT OR IGNORE INTO corrections VALUES (?, ?)", [number, mark])
