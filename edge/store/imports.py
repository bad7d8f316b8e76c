"""The ledger: each import, and what became of each of its files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from edge.errors import EdgeError
from edge.store.database import Row, Store

State = Literal["waiting", "stored", "duplicate", "skipped", "failed"]
STATES: tuple[State, ...] = ("stored", "duplicate", "skipped", "failed", "waiting")
VANISHED = "not copied: it went before it could be read"
REPLACED = "another file has since taken its name"


@dataclass(frozen=True)
class Import:
    id: int
    source: Path
    station: str | None
    kind: str
    in_place: bool
    started_at: str
    copied_at: str | None
    second_copy: str | None
    present: bool
    unsettled: int  # files that were seen on it, and are not in the ledger yet
    problem: str | None
    quiet_at: float | None  # when a watched folder will have been still for long enough
    closed_at: str | None
    station_declared: bool  # by a person, rather than by a folder's name
    question: str | None  # why it has no station
    scenes_settled: bool
    withdrawn: bool

    def shelf(self, station: str | None) -> tuple[str, ...]:
        """The archive's folder for its photos of that station."""
        return (station,) if station else ("unassigned", f"import-{self.id}")


@dataclass(frozen=True, slots=True)
class FileRecord:
    path: str  # within the import's source
    kind: str
    size: int
    stamp: str  # changes whenever the content may have
    state: State = "waiting"
    reason: str | None = None
    sha256: str | None = None  # of a file that still waits: what was copied under its name before
    fingerprint: str | None = None  # its checksum before it was copied, for a few files

    @property
    def accounted_for(self) -> bool:
        return self.state not in ("waiting", "failed")


def add_import(store: Store, source: Path, boat_survey: bool, in_place: bool) -> int:
    row = {"source": os.fsencode(source), "in_place": in_place}
    return store.insert("imports", row | {"kind": "survey" if boat_survey else "camera"})


def get_import(store: Store, import_id: int) -> Import:
    row = store.row("SELECT * FROM imports WHERE id = ?", [import_id])
    if row is None:
        raise EdgeError(f"there is no import {import_id}. `edge status --all` lists them")
    return _import(row)


def all_imports(store: Store) -> list[Import]:
    return [_import(row) for row in store.rows("SELECT * FROM imports ORDER BY id")]


def imports_from(store: Store, source: Path) -> list[Import]:
    """The one that is there now comes first, and then the newest."""
    query = "SELECT * FROM imports WHERE source = ? ORDER BY present DESC, id DESC"
    return [_import(row) for row in store.rows(query, [os.fsencode(source)])]


def present_imports(store: Store) -> list[Import]:
    return [_import(row) for row in store.rows("SELECT * FROM imports WHERE present ORDER BY id")]


def present_inside(store: Store, folder: Path) -> list[Import]:
    start = os.fsencode(folder).rstrip(b"/")
    query = "SELECT * FROM imports WHERE source > ? AND source < ? AND present ORDER BY +id"
    return [_import(row) for row in store.rows(query, [start + b"/", start + b"0"])]  # 0 follows /


def unknown_to(store: Store, other: Store, import_ids: Iterable[int]) -> list[int]:
    """Those that another data folder does not have."""
    uids = dict(store.db.execute("SELECT id, uid FROM imports").fetchall())
    theirs = set(other.column("SELECT uid FROM imports"))
    return [import_id for import_id in import_ids if uids[import_id] not in theirs]


def unfinished_imports(store: Store) -> list[Import]:
    query = "SELECT * FROM imports WHERE copied_at IS NULL OR unsettled ORDER BY id DESC"
    return [_import(row) for row in store.rows(query)]


def mark_present(
    store: Store, import_id: int, source: Path, unsettled: int, problem: str | None
) -> None:
    with store.writing():
        mark_absent(store, source)
        store.change(
            """UPDATE imports SET present = 1, copied_at = NULL, second_copy = NULL,
            source = ?, unsettled = ?, problem = ? WHERE id = ?""",
            [os.fsencode(source), unsettled, problem, import_id],
        )


def mark_absent(store: Store, source: Path) -> None:
    query = "UPDATE imports SET present = 0 WHERE source = ? AND present"
    store.change(query, [os.fsencode(source)])


def mark_growing(store: Store, import_id: int, quiet_at: float | None) -> None:
    query = "UPDATE imports SET closed_at = NULL, quiet_at = coalesce(?, quiet_at) WHERE id = ?"
    store.change(query, [quiet_at, import_id])


def note_unread(store: Store, seen: Import, count: int) -> None:
    """Unless it has been taken up again since it was seen."""
    query = "UPDATE imports SET unsettled = ? WHERE id = ? AND copied_at = ?"
    store.change(query, [count, seen.id, seen.copied_at])


def set_closed(store: Store, import_id: int, closed: bool) -> None:
    query = (
        "UPDATE imports SET closed_at = iif(?, strftime('%Y-%m-%dT%H:%M:%SZ'), NULL) WHERE id = ?"
    )
    store.change(query, [closed, import_id])


def set_problem(store: Store, import_id: int, problem: str) -> None:
    store.change(
        "UPDATE imports SET problem = ?, copied_at = NULL WHERE id = ?", [problem, import_id]
    )


def reopen(store: Store, import_id: int) -> None:
    store.change(
        "UPDATE imports SET copied_at = NULL, second_copy = NULL WHERE id = ?", [import_id]
    )


def mark_copied_if_whole(store: Store, import_id: int) -> None:
    store.change(
        """UPDATE imports SET copied_at = strftime('%Y-%m-%dT%H:%M:%SZ')
        WHERE id = ? AND problem IS NULL AND NOT unsettled AND NOT EXISTS (
            SELECT 1 FROM files WHERE import_id = imports.id
            AND state IN ('waiting', 'failed'))""",
        [import_id],
    )


def mark_second_copy(store: Store, backed_up: Import, where: str) -> None:
    """Unless it has changed since it was backed up."""
    query = "UPDATE imports SET second_copy = ? WHERE id = ? AND (copied_at = ? OR closed_at = ?)"
    store.change(query, [where, backed_up.id, backed_up.copied_at, backed_up.closed_at])


def files_of(store: Store, import_id: int) -> dict[str, FileRecord]:
    return _files(store, "import_id = ?", [import_id])


def first_photo(store: Store, import_id: int) -> dict[str, FileRecord]:
    """That part of its ledger alone."""
    condition = "import_id = ? AND kind = 'photo' AND reason IS NOT ? ORDER BY path LIMIT 1"
    return _files(store, condition, [import_id, REPLACED])


def _files(store: Store, condition: str, values: list[object]) -> dict[str, FileRecord]:
    query = f"""SELECT path, kind, size, stamp, state, reason, sha256, fingerprint FROM files
        WHERE {condition}"""
    records = (
        FileRecord(os.fsdecode(path), *rest) for path, *rest in store.db.execute(query, values)
    )
    return {record.path: record for record in records}


def save_files(store: Store, import_id: int, records: Iterable[FileRecord]) -> None:
    rest = attrgetter("kind", "size", "stamp", "state", "reason", "sha256", "fingerprint")
    rows = ((import_id, os.fsencode(record.path), *rest(record)) for record in records)
    with store.writing():
        query = "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        store.db.conn.executemany(query, rows)


def unfamiliar(store: Store, records: Iterable[FileRecord]) -> list[FileRecord]:
    query = """SELECT 1 FROM files JOIN originals USING (sha256)
        WHERE files.path = ? AND files.size = ? AND archived LIMIT 1"""
    return [file for file in records if not store.value(query, [os.fsencode(file.path), file.size])]


def is_duplicate(store: Store, import_id: int, record: FileRecord) -> bool:
    return bool(
        store.value(
            """SELECT 1 FROM files WHERE sha256 = ? AND state = 'stored'
            AND (import_id, path) != (?, ?) LIMIT 1""",
            [record.sha256, import_id, os.fsencode(record.path)],
        )
    )


class ShorterVersion(NamedTuple):
    import_id: int
    size: int
    sha256: str


def shorter_versions(store: Store, source: Path, record: FileRecord) -> list[ShorterVersion]:
    """What was taken from the same place while the file may still have been growing."""
    return store.records(
        ShorterVersion,
        """SELECT import_id, originals.size, sha256 FROM imports
        JOIN files ON import_id = imports.id JOIN originals USING (sha256)
        WHERE source = ? AND files.path = ? AND originals.size < ?""",
        [os.fsencode(source), os.fsencode(record.path), record.size],
    )


def remove_file(store: Store, import_id: int, path: str) -> None:
    store.change(
        "DELETE FROM files WHERE import_id = ? AND path = ?", [import_id, os.fsencode(path)]
    )


def remove_if_empty(store: Store, import_id: int) -> None:
    store.change(
        """DELETE FROM imports WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files
        WHERE import_id = ?1)
        AND NOT EXISTS (SELECT 1 FROM photos WHERE import_id = ?1)""",
        [import_id],
    )


def _import(row: Row) -> Import:
    del row["uid"]
    row["source"] = Path(os.fsdecode(row["source"]))
    for flag in ("in_place", "present", "station_declared", "scenes_settled", "withdrawn"):
        row[flag] = bool(row[flag])
    return Import(**row)
