"""An import's station and clock shifts, as two machines have them."""

import hashlib
import json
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
    shifts: dict[str, int]  # seconds, by the checksum of each photo that has a shift

    @property
    def digest(self) -> str:
        parts = [name_key(self.station or ""), self.kind, sorted(self.shifts.items())]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def compare(
    store: Store, number: int, other: Store, their_number: int
) -> tuple[Filing, Filing, str | None]:
    """Ours and theirs, for the photos that both have; and the digest on which they last agreed."""
    ours, theirs = _shifts(store, number), _shifts(other, their_number)
    shared = ours.keys() & theirs.keys()
    first, second = (
        Filing(source.station, source.kind, {one: shifts[one] for one in shared if shifts[one]})
        for source, shifts in (
            (get_import(store, number), ours),
            (get_import(other, their_number), theirs),
        )
    )
    return first, second, store.meta(f"filing:{number}")


def note_agreement(store: Store, number: int, other: Store, their_number: int) -> None:
    ours, theirs, _ = compare(store, number, other, their_number)
    if ours.digest == theirs.digest:
        store.set_meta(f"filing:{number}", ours.digest)


def adopt(store: Store, number: int, filing: Filing) -> None:
    photos.assign(store, number, filing.station and spelling_of(store, filing.station), filing.kind)
    for row in photos.photos_of(store, number):
        photos.shift_clock(
            store, [row["id"]], timedelta(seconds=filing.shifts.get(row["sha256"], 0))
        )


def _shifts(store: Store, number: int) -> dict[str, int]:
    query = "SELECT sha256, clock_shift FROM photos WHERE import_id = ?"
    return dict(store.db.execute(query, [number]).fetchall())
