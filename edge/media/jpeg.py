"""The compressed picture in a JPEG, apart from the metadata round it."""

import hashlib
import re
import zlib
from pathlib import Path

_END_MARKER = b"\xff\xd9"
_START_MARKER = b"\xff\xd8"
_START_OF_SCAN = 0xDA
_MARKER = re.compile(rb"\xff[\xc0-\xfe]")
_END = re.compile(_END_MARKER)  # twice as fast as bytes.find
_MOST_BYTES = 100_000_000
_MOST_ZEROS = 4  # at the end of real data
_HASHED_BYTES = 32_768


def picture_key(path: Path) -> str:
    """Stays the same when an editor adds a rating or a keyword. Empty for any other format."""
    with path.open("rb", buffering=0) as file:
        if file.read(len(_START_MARKER)) != _START_MARKER:
            return ""
        file.seek(0)
        content = file.read(min(path.stat().st_size, _MOST_BYTES))
    if not (start := _scan_start(content)):
        return ""
    end = _END.search(content, start)
    scan = memoryview(content)[start : end.start() if end else None]
    # A CRC of the whole costs a fraction of a hash of the whole.
    summary = f"{len(scan)} {zlib.crc32(scan)}".encode()
    return hashlib.sha256(summary + scan[:_HASHED_BYTES]).hexdigest()[:24]


def with_end_marker(content: bytes) -> bytes:
    """Some cameras leave the marker out. A picture that lacks data still fails to decode with it,
    once any padding is gone that could pass for data."""
    start = None if content.endswith(_END_MARKER) else _scan_start(content)
    if not start or _END.search(content, start):
        return content
    data = content.rstrip(b"\0")
    return content[: len(data) + _MOST_ZEROS].rstrip(b"\xff") + _END_MARKER


def _scan_start(content: bytes) -> int | None:
    """Where the compressed picture starts, past any thumbnail in the metadata."""
    place = len(_START_MARKER)
    while content.startswith(_START_MARKER) and (marker := _MARKER.search(content, place)):
        if marker[0][1] == _START_OF_SCAN:
            return marker.start()
        place = marker.end() + int.from_bytes(content[marker.end() : marker.end() + 2])
    return None
