"""A data folder that is open: its settings, its database and its archive."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from edge.config import Config
from edge.errors import EdgeError
from edge.intake.archive import Archive
from edge.store import tallies
from edge.store.database import DATABASE_FILE, Store
from edge.store.locks import locked
from edge.store.originals import find_original, finish_moves, planned_moves

_MOVES_AT_ONCE = 500
ApplyDecisions = Callable[[Store, Iterable[str]], None]  # to the photos with these checksums


class Workspace:
    """For one thread. `edge.review.workspace.open_workspace` opens it, and supplies
    `apply_decisions`, which analysis and refiling call inside their own transactions."""

    def __init__(
        self, config: Config, apply_decisions: ApplyDecisions, must_exist: bool = False
    ) -> None:
        if must_exist and not (config.data / DATABASE_FILE).exists():
            raise EdgeError(
                f"{config.data} holds no data yet. Start with `edge enroll` or `edge run`, "
                "or name another folder with --data"
            )
        self.config = config
        self.apply_decisions = apply_decisions
        self.store = Store(config.data)
        reserve = int(config.reserve_gb * 1e9)
        self.archive = Archive(config.archive_folder, self.store.meta("folder_id"), reserve)

    def reopened(self) -> "Workspace":
        """The same folder, for another thread or a later time."""
        return Workspace(self.config, self.apply_decisions)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *error: object) -> None:
        self.store.__exit__(*error)

    @contextmanager
    def archiving(self) -> Iterator[Archive]:
        """The sole right to change the archive, which is checked to be there."""
        with locked(self.config.data / "archive.lock"):
            if not self.store.meta("has_archive"):
                self.archive.create()
                self.store.set_meta("has_archive", 1)
            self.archive.require()
            try:
                yield self.archive
            finally:
                self.archive.discard_staged()

    def noting(self) -> AbstractContextManager[bool]:
        """The sole right to decide which import a card belongs to."""
        return locked(self.config.data / "noting.lock")

    def location_of(self, sha256: str) -> Path:
        original = find_original(self.store, sha256)
        if original is None:
            raise EdgeError(f"no file with the checksum {sha256} is known")
        return original.location(self.archive.root)

    def lost_copies(self, import_id: int) -> set[str]:
        """The checksums of an import's files whose archived copies are known to be damaged, are
        missing, or have another size."""
        root = os.fsencode(self.archive.root) + b"/"
        return {
            copy.sha256
            for copy in tallies.archived_copies(self.store, import_id)
            if copy.damaged
            or (
                _size_of(root + copy.path) != copy.size
                and _size_of(self.location_of(copy.sha256)) != copy.size  # it may just have moved
            )
        }

    def settled_location(self, sha256: str) -> Path | None:
        """Where a file is, once any move is over. It raises if the archive itself has gone."""
        self.move_files()
        original = find_original(self.store, sha256)
        if original and original.archived:
            self.archive.require()
        return original.location(self.archive.root) if original else None

    def move_files(self) -> None:
        """Carry out planned moves. One that was cut short finds its file already in place."""
        while planned_moves(self.store, 1):
            with self.archiving() as archive:
                moves = planned_moves(self.store, _MOVES_AT_ONCE)
                sources = {archive.root / old: new for old, new in moves.values()}
                archive.move({old: new for old, new in sources.items() if old.exists()})
                finish_moves(self.store, {sha256: new for sha256, (_, new) in moves.items()})
                for old, _ in moves.values():
                    archive.prune(old)


def _size_of(path: bytes | Path) -> int | None:
    try:
        return os.stat(path).st_size  # noqa: PTH116 - Path objects triple the time for a large card
    except OSError:
        return None
