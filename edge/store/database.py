"""`edge.db`: opening it, bringing it up to date, and writing to it one process at a time."""

import errno
import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from inspect import signature
from itertools import starmap
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from edge.errors import DiskFullError, EdgeError
from edge.store.faults import Diagnosis
from edge.store.locks import locked
from edge.store.staleness import TRIGGERS

DATABASE_FILE = "edge.db"
MIGRATIONS = sorted((files("edge.store") / "migrations").iterdir(), key=lambda file: file.name)
Row: TypeAlias = dict[str, Any]
Parameters: TypeAlias = Sequence[Any] | dict[str, Any]
Record = TypeVar("Record")


@cache
def _fields(kind: Callable[..., object]) -> list[str]:
    return list(signature(kind).parameters)


class Store:
    """One connection, for one thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / DATABASE_FILE
        self._diagnosis = Diagnosis(self.path)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with self._diagnosis:
                self._open()
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise DiskFullError.at(folder) from None
            raise EdgeError(
                f"cannot open {self.path}: {error.strerror}. `edge doctor` can tell more"
            ) from None

    def _open(self) -> None:
        from sqlite_utils import Database  # `detect` opens no store, and starts sooner without it

        with locked(self.folder / "write.lock"):
            if not self.path.exists():
                # SQLite would create it without group write, and its side files copy the mode.
                os.close(os.open(self.path, os.O_CREAT, 0o664))
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            self.db = Database(connection, execute_plugins=False)
            version = self.value("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise EdgeError(
                    f"{self.path} has format {version}, and this seal-edge knows formats up to "
                    f"{len(MIGRATIONS)}. Install the newer version that wrote it"
                )
            # FULL makes each commit outlast a power cut, which "safe to wipe" relies on.
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
            )
            for reached, script in enumerate(MIGRATIONS[version:], version + 1):
                steps = script.read_text("utf-8")
                connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {reached}; COMMIT")
            connection.executescript(TRIGGERS)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        # Closing can checkpoint, and so counts as writing.
        with locked(self.folder / "write.lock"):
            self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction. Our own lock also covers the checkpoint that a commit may start, which
        in older versions of SQLite can race with another writer and damage the database."""
        if self.db.conn.in_transaction:
            yield
            return
        with locked(self.folder / "write.lock"), self._diagnosis:
            self.db.execute("BEGIN IMMEDIATE")
            with self.db.conn:
                yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside sees one moment, whatever is written meanwhile."""
        self.db.execute("BEGIN")
        try:
            with self._diagnosis:
                yield
        finally:
            self.db.conn.rollback()

    def change(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        with self.writing():
            return self.db.execute(sql, parameters).rowcount

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        """Returns the new row's id."""
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self.writing():
            return self.db.execute(sql, list(row.values())).lastrowid or 0

    def each(
        self, kind: Callable[..., Record], sql: str, parameters: Parameters = ()
    ) -> Iterator[Record]:
        """Rows as dataclasses or named tuples, whose fields are named like the columns."""
        cursor = self.db.conn.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        if names == _fields(kind)[: len(names)]:  # in the same order, which is faster
            return starmap(kind, cursor)
        return (kind(**dict(zip(names, row, strict=True))) for row in cursor)

    def records(
        self, kind: Callable[..., Record], sql: str, parameters: Parameters = ()
    ) -> list[Record]:
        with self._diagnosis:
            return list(self.each(kind, sql, parameters))

    def record(
        self, kind: Callable[..., Record], sql: str, parameters: Parameters = ()
    ) -> Record | None:
        return next(iter(self.records(kind, sql, parameters)), None)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._diagnosis:
            return list(self.stream(sql, parameters))

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Row]:
        cursor = self.db.conn.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self._diagnosis:
            return [row[0] for row in self.db.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", [key])

    def set_meta(self, key: str, value: object) -> None:
        if self.meta(key) != value:
            self.change("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])

    def method_id(self, stage: str, model: str, settings: Mapping[str, Any]) -> int:
        """The row that names the model and settings behind a result."""
        key = [stage, model, json.dumps(settings, sort_keys=True)]
        query = "SELECT id FROM methods WHERE (stage, model, settings) = (?, ?, ?)"
        if self.value(query, key) is None:
            self.change("INSERT OR IGNORE INTO methods VALUES (NULL, ?, ?, ?)", key)
        return int(self.value(query, key))
