"""The folder that holds a verified copy of every original."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path, PurePosixPath

from edge.durable import sync
from edge.errors import EdgeError, UnreadableError
from edge.text import folder_name

MARKER_FILE = ".seal-edge-archive"
_INCOMING = ".incoming"
_BLOCK = 1 << 20
# Called for each block that this thread reads, so that a long copy is not taken for a stall.
on_progress: ContextVar[Callable[[], None]] = ContextVar("on_progress", default=lambda: None)


class ArchiveError(EdgeError):
    """The archive, not the card, is at fault. Files wait until it is mended."""


def checksum(path: Path, length: int | None = None) -> str:
    """SHA-256 of the file, or of its first `length` bytes."""
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(_BLOCK if length is None else min(_BLOCK, length - file.tell())):
            digest.update(block)
            on_progress.get()()
    return digest.hexdigest()


def has_checksum(path: Path, sha256: str) -> bool:
    try:
        return checksum(path) == sha256
    except OSError:
        return False


def place_for(
    shelf: tuple[str, ...], taken_at: str | None, name: str, sha256: str
) -> PurePosixPath:
    """Such as Pihlajavesi/2024-05-21/110020_IMG_0001_3fa9c1d2e4b5.JPG."""
    day, _, time = (taken_at or "undated").partition("T")
    file_name = unique_name(name, sha256, time.replace(":", ""))
    return PurePosixPath(*map(folder_name, shelf), day, file_name)


def unique_name(name: str, sha256: str, prefix: str = "") -> str:
    """Every card has the same names, so part of the checksum is added."""
    stem, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix
    ending = f".{folder_name(suffix)[:16]}" if suffix else ""
    return "_".join(filter(None, (prefix, folder_name(stem), sha256[:12]))) + ending


class Archive:
    def __init__(self, root: Path, identity: str, reserve_bytes: int) -> None:
        self.root = root
        self._identity = identity
        self._reserve = reserve_bytes

    def create(self) -> None:
        """Only for a data folder's first copy. After that, a missing archive is an error."""
        if self.is_present():
            return
        if (self.root / MARKER_FILE).exists() and (self.root / MARKER_FILE).stat().st_size:
            raise ArchiveError(f"{self.root} is the archive of another data folder")
        if not self.root.parent.is_dir():
            raise ArchiveError(f"{self.root.parent} does not exist. Is the archive's disk mounted?")
        self.root.mkdir(exist_ok=True)
        (self.root / MARKER_FILE).write_text(self._identity)
        for path in (self.root / MARKER_FILE, self.root, self.root.parent):
            sync(path)

    def is_present(self) -> bool:
        try:
            return (self.root / MARKER_FILE).read_bytes().strip() == self._identity.encode()
        except OSError:
            return False

    def require(self) -> None:
        if not self.is_present():
            raise ArchiveError(
                f"the archive is not at {self.root}. Mount its disk, or set `archive` to where"
                " it is"
            )

    def spare_bytes(self) -> int:
        return shutil.disk_usage(self.root).free - self._reserve

    def require_room(self, size: int) -> None:
        if size > self.spare_bytes():
            raise ArchiveError(
                f"not enough free space in {self.root}: {size / 1e6:,.0f} MB are to be copied, and "
                f"{max(0, self.spare_bytes()) / 1e6:,.0f} MB are free beyond `reserve_gb`"
            )

    def holds(self, place: PurePosixPath, sha256: str) -> bool:
        return has_checksum(self.root / place, sha256)

    def stage(self, source: Path, sha256: str) -> None:
        """Start a copy. Staging many before any is committed lets the disk write them together."""
        try:
            (self.root / _INCOMING).mkdir(exist_ok=True)
            with (self.root / _INCOMING / sha256).open("wb") as copy:
                for block in _blocks(source):
                    copy.write(block)
            with suppress(OSError):  # only a file's owner may set its dates on some disks
                status = source.stat()
                os.utime(copy.name, ns=(status.st_atime_ns, status.st_mtime_ns))
        except OSError as error:
            raise ArchiveError(f"cannot write to {self.root}: {error.strerror}") from None

    def commit(self, places: dict[str, PurePosixPath]) -> set[str]:
        """Sync staged copies, read them back from the disk, and put the true ones in place."""
        try:
            staged = {sha256: self.root / _INCOMING / sha256 for sha256 in places}
            for path in staged.values():
                sync(path, forget=True)
            verified = {sha256 for sha256, path in staged.items() if checksum(path) == sha256}
            self.move({staged[sha256]: places[sha256] for sha256 in verified})
        except OSError as error:
            raise ArchiveError(f"cannot write to {self.root}: {error.strerror}") from None
        return verified

    def take_in(self, files: dict[str, tuple[Path, PurePosixPath]]) -> set[str]:
        """Copy files from another archive, by checksum. Returns those that were true to it."""
        places = {}
        try:
            for sha256, (source, place) in files.items():
                with suppress(UnreadableError, FileNotFoundError):
                    self.require_room(source.stat().st_size)
                    self.stage(source, sha256)
                    places[sha256] = place
            return self.commit(places)
        finally:
            self.discard_staged()

    def move(self, moves: dict[Path, PurePosixPath]) -> None:
        for source, place in moves.items():
            (self.root / place).parent.mkdir(parents=True, exist_ok=True)
            source.replace(self.root / place)
        for folder in {folder for place in moves.values() for folder in place.parents}:
            sync(self.root / folder)

    def discard_staged(self) -> None:
        shutil.rmtree(self.root / _INCOMING, ignore_errors=True)

    def prune(self, place: PurePosixPath) -> None:
        """Remove the folders above a place that a file has left, if they are empty."""
        with suppress(OSError):
            for folder in place.parents[:-1]:
                (self.root / folder).rmdir()


def _blocks(source: Path) -> Iterator[bytes]:
    try:
        with source.open("rb", buffering=0) as file:
            while block := file.read(_BLOCK):
                yield block
                on_progress.get()()
    except OSError as error:
        raise UnreadableError(error.strerror) from None
