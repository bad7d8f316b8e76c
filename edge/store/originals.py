"""Where each original file is kept, by its checksum."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from edge.store.database import Store


@dataclass(frozen=True)
class Original:
    sha256: str
    size: int
    archived: bool
    path: PurePosixPath  # within the archive, or absolute for a file that was indexed in place

    def location(self, archive: Path) -> Path:
        return archive / self.path


def find_original(store: Store, sha256: str) -> Original | None:
    row = store.row("SELECT size, archived, path FROM originals WHERE sha256 = ?", [sha256])
    if row is None:
        return None
    return Original(
        sha256, row["size"], bool(row["archived"]), PurePosixPath(os.fsdecode(row["path"]))
    )


def save_original(store: Store, original: Original) -> None:
    store.change(
        """INSERT INTO originals VALUES (?1, ?2, ?3, ?4, NULL)
        ON CONFLICT DO UPDATE SET archived = ?3, path = ?4""",
        [original.sha256, original.size, original.archived, os.fsencode(original.path)],
    )


def forget_if_unused(store: Store, sha256: str) -> Original | None:
    """Forget an original, and its photo, once no import and no catalogue photo refers to it."""
    with store.writing():
        used = store.value(
            """SELECT 1 FROM files WHERE sha256 = ?1
            UNION SELECT 1 FROM catalogue_photos WHERE sha256 = ?1""",
            [sha256],
        )
        original = None if used else find_original(store, sha256)
        if original:
            store.change("DELETE FROM photos WHERE sha256 = ?", [sha256])
            store.change("DELETE FROM originals WHERE sha256 = ?", [sha256])
    return original


def plan_moves(store: Store, places: dict[str, PurePosixPath]) -> None:
    with store.writing():
        for sha256, place in places.items():
            store.change(
                "UPDATE originals SET moving_to = nullif(?, path) WHERE sha256 = ? AND archived",
                [os.fsencode(place), sha256],
            )


def planned_moves(store: Store, most: int) -> dict[str, tuple[PurePosixPath, PurePosixPath]]:
    """From where to where, by checksum."""
    query = "SELECT sha256, path, moving_to FROM originals WHERE moving_to IS NOT NULL LIMIT ?"
    return {
        row["sha256"]: (
            PurePosixPath(os.fsdecode(row["path"])),
            PurePosixPath(os.fsdecode(row["moving_to"])),
        )
        for row in store.rows(query, [most])
    }


def finish_moves(store: Store, places: dict[str, PurePosixPath]) -> None:
    with store.writing():
        for sha256, place in places.items():
            store.change(
                "UPDATE originals SET path = ?1, moving_to = nullif(moving_to, ?1) WHERE sha256"
                " = ?2",
                [os.fsencode(place), sha256],
            )


def all_originals(store: Store) -> Iterator[Original]:
    """In pages, so that no read stays open while files are checked or copied."""
    last = ""
    query = "SELECT sha256 FROM originals WHERE sha256 > ? ORDER BY sha256 LIMIT 1000"
    while page := store.column(query, [last]):
        yield from filter(None, (find_original(store, sha256) for sha256 in page))
        last = page[-1]


def count_originals(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM originals"))
