"""The times in the header of an AVI, MP4 or QuickTime video."""

import os
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO, NamedTuple

from edge.media.stamps import is_real, only_reading

_AVI_HEADER_BYTES = 100_000
_MOST_BOXES = 200
_MOST_METADATA_BYTES = 1_000_000
_AVI_TIME = re.compile(rb"IDIT(.)\0\0\0", re.DOTALL)
# Phones and some cameras add the local time, with its offset.
_LOCAL_TIME = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:?\d\d")
_LOCAL_KEYS = (b"com.apple.quicktime.creationdate", b"\xa9day")
_EPOCH = datetime(1904, 1, 1)
_UNSET_BEFORE = datetime(1971, 1, 1)


class HeaderTimes(NamedTuple):
    camera: datetime | None = None  # by the camera's own clock
    container: datetime | None = None  # may be that, or UTC, or when the video was converted


def header_times(path: Path) -> HeaderTimes:
    with path.open("rb") as file:
        start = file.read(_AVI_HEADER_BYTES)
        if start.startswith(b"RIFF"):
            chunk = _AVI_TIME.search(start.partition(b"movi")[0])
            return HeaderTimes(chunk and only_reading(start[chunk.end() :][: ord(chunk[1])]))
        for name, first, last in _boxes(file, 0, file.seek(0, os.SEEK_END)):
            if name == b"moov":
                return _movie_times(file, first, last)
    return HeaderTimes()


def _movie_times(file: BinaryIO, start: int, end: int) -> HeaderTimes:
    camera = container = None
    for name, first, last in _boxes(file, start, end):
        if name not in (b"mvhd", b"meta", b"udta"):
            continue
        file.seek(first)
        content = file.read(min(last - first, _MOST_METADATA_BYTES))
        if name == b"mvhd":
            seconds = int.from_bytes(content[4 : 12 if content.startswith(b"\1") else 8])
            container = _EPOCH + timedelta(seconds=min(seconds, 2**36))
        elif any(key in content for key in _LOCAL_KEYS):
            times = set(map(only_reading, _LOCAL_TIME.findall(content)))
            camera = camera or (times.pop() if len(times) == 1 else None)
    is_set = container and container > _UNSET_BEFORE and is_real(container)
    return HeaderTimes(camera, container if is_set else None)


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The name of each box, and where its content starts and ends."""
    for _ in range(_MOST_BOXES):
        file.seek(start)
        head = file.read(16)
        size, head_size = int.from_bytes(head[:4]) or end - start, 8
        if size == 1:
            size, head_size = int.from_bytes(head[8:]), 16
        if not head_size <= size <= end - start:
            return
        yield head[4:8], start + head_size, start + size
        start += size
