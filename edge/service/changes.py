"""Hints that something under a watched folder has changed. They only make a scan come sooner."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

_WRITES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
    events.FileModifiedEvent,
]
_LONGEST_WAIT = 3  # seconds that a steady stream of events may put off a scan
_MOUNTS = Path("/proc/self/mountinfo")


class Changes(events.FileSystemEventHandler):
    def __init__(
        self, folders: Sequence[Path], ignored: Sequence[Path], settle_seconds: float
    ) -> None:
        self._folders = folders
        self._ignored = tuple(f"{folder}{os.sep}" for folder in ignored)
        self._settle_seconds = settle_seconds
        self._observer: BaseObserver | None = None
        self._layout: object = None
        self._lock = threading.Lock()
        self._changed: dict[str, tuple[float, float]] = {}  # a folder: its first and last event

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if not path.startswith(self._ignored):
                self.note(path if event.is_directory else path.rpartition(os.sep)[0])

    def note(self, folder: str) -> None:
        now = time.monotonic()
        with self._lock:
            self._changed[folder] = self._changed.get(folder, (now,))[0], now

    def take_settled(self) -> list[Path]:
        now, settle = time.monotonic(), self._settle_seconds
        with self._lock:
            due = [
                folder
                for folder, (first, last) in self._changed.items()
                if now > min(last, first + _LONGEST_WAIT) + settle
            ]
            for folder in due:
                del self._changed[folder]
        return [Path(folder) for folder in due]

    def remounted(self) -> bool:
        """A mount, or a watched folder that appears, gives no event and needs new watches."""
        mounts = _MOUNTS.read_bytes() if _MOUNTS.exists() else b""
        layout = list(map(_identity, self._folders)), mounts
        if layout == self._layout:
            return False
        self._layout = layout
        self.close()
        self._observer = Observer()
        self._observer.start()
        for folder in self._folders:
            with suppress(OSError):  # it is missing, or the watches have run out: rescans cover it
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_WRITES)
        return True

    def close(self) -> None:
        if self._observer:
            self._observer.stop()


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
