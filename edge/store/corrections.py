"""Changes to an import's station or kind, and which machine has seen which."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from edge.store import cameras, photos
from edge.store.database import Store
from edge.store.imports import get_import
from edge.store.stations import spelling_of
from edge.text import name_key


@dataclass(frozen=True)
class Filing:
    station: str | None
    kind: str
    cameras: dict[str, tuple[str | None, int]]  # the station and scene of each photo
    withdrawn: bool

    def agrees_with(self, other: "Filing") -> bool:
        """For the photos that both have."""
        return (
            name_key(self.station or "") == name_key(other.station or "")
            and (self.kind, self.withdrawn) == (other.kind, other.withdrawn)
            and all(
                (name_key(station or ""), scene) == (name_key(theirs[0] or ""), theirs[1])
                for photo, (station, scene) in self.cameras.items()
                if (theirs := other.cameras.get(photo))
            )
        )


def filing_of(store: Store, import_id: int) -> Filing:
    source = get_import(store, import_id)
    filed = {
        photo.sha256: (photo.station, photo.scene) for photo in photos.photos_of(store, import_id)
    }
    return Filing(source.station, source.kind, filed, source.withdrawn)


def adopt(store: Store, import_id: int, filing: Filing) -> None:
    spelled = cache(lambda station: station and spelling_of(store, station))
    cameras.file_import(store, import_id, spelled(filing.station), bool(filing.station))
    cameras.set_kind(store, import_id, filing.kind)
    for photo in photos.photos_of(store, import_id):
        station, scene = filing.cameras.get(photo.sha256, (filing.station, 0))
        cameras.file_photos(store, [photo.id], spelled(station), scene)


def marks_of(store: Store, import_id: int) -> set[str]:
    return set(store.column("SELECT uid FROM corrections WHERE import_id = ?", [import_id]))


def add_mark(store: Store, import_id: int) -> None:
    store.insert("corrections", {"import_id": import_id})


def take_marks(store: Store, import_id: int, marks: Iterable[str]) -> None:
    with store.writing():
        for mark in marks:
            store.change("INSERT OR IGNORE INTO corrections VALUES (?, ?)", [import_id, mark])
