"""Failures that the user can mend."""

import errno
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# How OpenCV, libjpeg, onnxruntime, Pillow and the loader of libraries say it.
_NO_MEMORY = re.compile(
    r"insufficient memory|out of memory|failed to allocate|memory allocation fail|bad_alloc"
    r"|failed to map segment",
    re.IGNORECASE,
)


class EdgeError(Exception):
    """Shown without a traceback. The message names the file or setting, and the cause."""


class UnreadableError(EdgeError):
    """One file cannot be used. Work on the others goes on."""


class MachineError(EdgeError):
    """A disk or the memory is at fault, not the photo or the request."""


class DamagedDatabaseError(MachineError):
    pass


class DiskFullError(MachineError):
    @staticmethod
    def at(path: Path | str | None) -> "DiskFullError":
        disk = f"the disk that holds {path}" if path else "the disk"
        return DiskFullError(f"{disk} is full. Free some space on it")


class OutOfMemoryError(MachineError):
    def __init__(self, message: str = "") -> None:
        advice = "the machine ran out of memory. Close other programs, or lower `workers`"
        super().__init__(message or advice)


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    if isinstance(error, MemoryError | OutOfMemoryError):
        return True
    return not isinstance(error, EdgeError) and bool(_NO_MEMORY.search(str(error)))


def in_plain_words(error: Exception) -> EdgeError | None:
    """What to tell the user, or None for a bug."""
    if isinstance(error, EdgeError):
        return error
    if is_out_of_memory(error):
        return OutOfMemoryError()
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return DiskFullError.at(error.filename) if full else MachineError(str(error))
    if isinstance(error, sqlite3.Error):
        return MachineError(f"the database cannot be used: {error}")
    if isinstance(error, OverflowError):
        return EdgeError("a number is too large. Give one of at most 18 digits")
    return None


@contextmanager
def noticing_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise OutOfMemoryError from None
        raise


@contextmanager
def stopping_at(path: Path) -> Iterator[None]:
    """For a job that cannot go on without this file."""
    try:
        yield
    except UnreadableError as error:
        raise EdgeError(f"{path}: {error}") from None
