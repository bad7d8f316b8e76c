"""Tell a damaged database from a full disk, which SQLite often reports as an I/O error."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from edge.errors import DamagedDatabaseError, DiskFullError, MachineError

_LEAST_FREE_BYTES = 1_000_000  # SQLite gives back what it had written of a failed transaction


def is_full(folder: Path) -> bool:
    try:
        disk = os.statvfs(folder)
    except OSError:
        return False
    no_inodes = disk.f_files > 0 and disk.f_favail == 0
    return no_inodes or disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES


class Diagnosis:
    """Inside it, SQLite's errors come out with the file's name and their true cause."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if kind not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            return
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDatabaseError(
                f"{self._path} is damaged ({error}). Restore a backup or a snapshot, as"
                " docs/backup.md tells"
            ) from None
        may_lack_room = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
        if code == sqlite3.SQLITE_FULL or (may_lack_room and is_full(self._path.parent)):
            raise DiskFullError.at(self._path.parent) from None
        raise MachineError(f"cannot use {self._path}: {error}") from None


def open_read_only(path: Path) -> sqlite3.Connection:
    """The database may be live, or on a read-only disk."""
    idle = not path.with_name(f"{path.name}-wal").exists() and not os.access(path.parent, os.W_OK)
    address = f"{path.absolute().as_uri()}?{'immutable=1' if idle else 'mode=ro'}"
    return sqlite3.connect(address, uri=True, timeout=60)


def require_sound(path: Path) -> None:
    """Checks every page, and every index against its table. A new connection has none cached."""
    with Diagnosis(path), closing(open_read_only(path)) as connection:
        connection.execute("PRAGMA cache_size = -64000")  # kB
        (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if finding != "ok":
            error = sqlite3.DatabaseError(finding.splitlines()[-1])
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error
