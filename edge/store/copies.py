"""Whole copies of the database, and the summary that Grafana reads. Each appears at once."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from edge.durable import replacing, sync
from edge.errors import DamagedDatabaseError, EdgeError, MachineError
from edge.store.database import DATABASE_FILE, Store
from edge.store.faults import Diagnosis, open_read_only, require_sound
from edge.store.locks import locked

# Times are seconds since 1970 as if the camera's local time were UTC. No position is copied.
_SUMMARY = """
CREATE TABLE hours AS SELECT
    coalesce(nullif(station, ''), 'unassigned') AS station,
    CAST(strftime('%s', hour || ':00') AS INTEGER) AS time, CAST(substr(hour,
    12) AS INTEGER) AS hour_of_day,
    sum(photos) AS photos, sum(photos * (status = 'done')) AS usable,
    sum(photos * (seal_count > 0)) AS with_seals, max(seal_count) AS most_seals
FROM live.hourly_totals WHERE hour LIKE '%T%' GROUP BY station, hour;
CREATE TABLE sightings AS SELECT
    coalesce(station, 'unassigned') AS station, CAST(strftime('%s', first_at) AS INTEGER) AS time,
    review, verdict, name AS individual, needs_decision
FROM live.sightings LEFT JOIN live.individuals ON individuals.id = individual_id
WHERE review != 'not a seal';
CREATE TABLE individuals AS SELECT name FROM live.individuals WHERE provisional = 0
AND name_key IS NOT NULL;
CREATE TABLE effort (station TEXT, time INTEGER, usable_hours INTEGER, seal_hours INTEGER);
"""
_EFFORT = "INSERT INTO effort VALUES (?, CAST(strftime('%s', ?) AS INTEGER), ?, ?)"
_LACKING = {
    "decision": """SELECT old.uid FROM main.decisions AS old LEFT JOIN now.decisions AS new
        USING (uid) WHERE new.id IS NULL OR (old.undone_at NOTNULL AND new.undone_at IS NULL)""",
    "correction": "SELECT uid FROM main.corrections EXCEPT SELECT uid FROM now.corrections",
    # Less any that was the start of a file which has since come whole.
    "photo": """SELECT sha256 FROM (SELECT sha256 FROM main.photos
        UNION SELECT sha256 FROM main.catalogue_photos
        EXCEPT SELECT sha256 FROM now.originals) AS gone
        WHERE NOT EXISTS (SELECT 1 FROM main.files AS old
            CROSS JOIN main.imports AS was ON was.id = old.import_id
            CROSS JOIN now.files AS new ON new.path = old.path AND new.size > old.size
            CROSS JOIN now.imports AS still ON still.id = new.import_id
            WHERE old.sha256 = gone.sha256 AND still.source = was.source)""",
}
_IN_USE = "in-use.lock"


class Lacking(NamedTuple):
    decisions: int
    corrections: int
    photos: list[str]  # checksums


def copy_database(store: Store, path: Path) -> None:
    """Whatever is at `path` stays until the copy has been read back and found sound."""
    with replacing(path) as unfinished:
        _copy_checked(store.path, unfinished)
        for side_file in path.parent.glob(f"{path.name}-*"):  # they belong to the one replaced
            side_file.unlink()


def _copy_checked(source: Path, target: Path) -> None:
    try:
        with (
            Diagnosis(target),
            closing(open_read_only(source)) as original,
            closing(sqlite3.connect(target)) as copy,
        ):
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        sync(target, forget=True)
        require_sound(target)
    except MachineError as error:
        require_sound(source)  # raises if the fault lies there
        if isinstance(error, DamagedDatabaseError):
            raise MachineError(
                f"the disk that holds {target.parent} is failing: a copy of the database did not"
                " read back as it was written. The database itself is sound"
            ) from None
        raise


def folder_id_in(copy: Path) -> str | None:
    """Which data folder a copy of a database was made from. None if it cannot be read."""
    with suppress(sqlite3.Error), closing(open_read_only(copy)) as connection:
        rows = connection.execute("SELECT value FROM meta WHERE key = 'folder_id'")
        return next((str(value) for (value,) in rows), None)
    return None


def write_summary(store: Store, path: Path, effort: Iterable[tuple[str, str, int, int]]) -> None:
    """Not in WAL mode, which a reader without the right to write cannot open. `effort` has the
    station, the date, the hours watched and those with a seal."""
    with replacing(path, 0o644) as unfinished, Diagnosis(path):
        address = unfinished.absolute().as_uri()
        with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as summary:
            try:
                summary.execute("ATTACH ? AS live", [f"{store.path.absolute().as_uri()}?mode=ro"])
                summary.executescript(f"BEGIN; {_SUMMARY}")
                summary.executemany(_EFFORT, effort)
                summary.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                # The summary is new, so any damage lies in the database that it is made from.
                with Diagnosis(path if isinstance(error, sqlite3.OperationalError) else store.path):
                    raise


@contextmanager
def snapshot_of(folder: Path, scratch: Path) -> Iterator[Store]:
    """A private, checked copy of a data folder's database, which may be live, older, or on a
    read-only disk."""
    path = folder / DATABASE_FILE
    if not path.is_file():
        raise EdgeError(f"{folder} is not a data folder: it has no {DATABASE_FILE}")
    if not path.stat().st_size:  # SQLite would take it for a new database
        raise DamagedDatabaseError(f"{path} is damaged: it is empty")
    with _private_folder(scratch) as private:
        try:
            _copy_checked(path, Path(private, DATABASE_FILE))
            store = Store(Path(private))
        except EdgeError as error:
            meant = scratch if isinstance(error, MachineError) else folder
            raise type(error)(str(error).replace(private, str(meant))) from None
        with store:
            yield store


@contextmanager
def _private_folder(parent: Path) -> Iterator[str]:
    """It first clears away those of commands that were killed, each as large as a database."""
    for lock in parent.glob(f".snapshot-*/{_IN_USE}"):
        with suppress(OSError), locked(lock, wait=False) as abandoned:
            if abandoned:
                shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=".snapshot-", dir=parent) as private,
        locked(Path(private, _IN_USE)),
    ):
        yield private


def only_in(saved: Store, now: Store) -> Lacking:
    """What a backup has and this database lacks."""
    with _attached(saved, now):
        ids = {kind: saved.column(query) for kind, query in _LACKING.items()}
    return Lacking(len(ids["decision"]), len(ids["correction"]), ids["photo"])


def moved_since(saved: Store, now: Store) -> list[str]:
    """The checksums of archived files that are, or may be, in another place in the backup."""
    with _attached(saved, now):
        return saved.column(
            """SELECT sha256 FROM main.originals AS old JOIN now.originals AS new USING (sha256)
            WHERE old.archived AND new.archived
            AND (old.path != new.path OR old.moving_to NOTNULL)"""
        )


@contextmanager
def _attached(saved: Store, now: Store) -> Iterator[None]:
    saved.db.execute("ATTACH ? AS now", [str(now.path)])
    try:
        yield
    finally:
        saved.db.execute("DETACH now")
