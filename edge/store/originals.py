"""Where each original file is kept, by its checksum."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from edge.store.database import Store


@dataclass(frozen=True)
class Original:
    sha256: str
    size: int
    archived: bool
    path: PurePosixPath  # within the archive, or absolute for a file that was indexed in place
    moving_to: PurePosixPath | None = None
    damaged: bool = False  # the archive's copy was found to be damaged or missing

    def location(self, archive: Path) -> Path:
        """A move that was cut short may have left it in either place."""
        moved = self.moving_to and not (archive / self.path).exists()
        return archive / (self.moving_to if self.moving_to and moved else self.path)


def find_original(store: Store, sha256: str) -> Original | None:
    row = store.row("SELECT * FROM originals WHERE sha256 = ?", [sha256])
    if row is None:
        return None
    moving_to = row["moving_to"] and _place(row["moving_to"])
    archived, damaged = bool(row["archived"]), bool(row["damaged"])
    return Original(sha256, row["size"], archived, _place(row["path"]), moving_to, damaged)


def _place(stored: bytes) -> PurePosixPath:
    return PurePosixPath(os.fsdecode(stored))


def save_original(store: Store, original: Original) -> None:
    place = os.fsencode(original.path)
    store.change(
        """INSERT INTO originals VALUES (?1, ?2, ?3, ?4, NULL, ?5)
        ON CONFLICT DO UPDATE SET archived = ?3, path = ?4, damaged = ?5""",
        [original.sha256, original.size, original.archived, place, original.damaged],
    )


def mark_damaged(store: Store, sha256: str, damaged: bool = True) -> None:
    """No card with a damaged copy is safe to wipe, and importing the card again mends the copy."""
    query = "UPDATE originals SET damaged = ?1 WHERE sha256 = ?2 AND archived AND damaged != ?1"
    store.change(query, [damaged, sha256])


def damaged_checksums(store: Store) -> frozenset[str]:
    return frozenset(store.column("SELECT sha256 FROM originals WHERE damaged"))


def forget_if_unused(store: Store, sha256: str) -> Original | None:
    """Forget an original, and its photo, once no import and no catalogue photo refers to it."""
    with store.writing():
        used = store.value(
            """SELECT 1 FROM files WHERE sha256 = ?1
            UNION SELECT 1 FROM catalogue_photos WHERE sha256 = ?1
            UNION SELECT 1 FROM named_photos WHERE sha256 = ?1""",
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
        row["sha256"]: (_place(row["path"]), _place(row["moving_to"]))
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
    """Folder by folder, which spares a spinning disk. No read stays open between them."""
    store.db.execute("DROP TABLE IF EXISTS temp.walk")
    store.db.execute("CREATE TEMP TABLE walk AS SELECT sha256 FROM originals ORDER BY path")
    for place in count(1):
        if not (sha256 := store.value("SELECT sha256 FROM walk WHERE rowid = ?", [place])):
            return
        if original := find_original(store, sha256):
            yield original


def next_archived(store: Store, after: str) -> Original | None:
    """In order of checksum."""
    query = "SELECT sha256 FROM originals WHERE sha256 > ? AND archived ORDER BY sha256 LIMIT 1"
    while sha256 := store.value(query, [after]):
        if original := find_original(store, sha256):
            return original
    return None


def count_originals(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM originals"))
