"""The clock in a Reconyx MakerNote. ExifTool's tables give the layouts."""

import struct
from contextlib import suppress
from datetime import datetime

from edge.media.stamps import is_real

_DAY_FIRST = ("second", "minute", "hour", "day", "month", "year")
_MONTH_FIRST = ("second", "minute", "hour", "month", "day", "year")
_HYPERFIRE_2 = b"RECONYXH2"
_WEEKDAY = slice(74, 76)  # of a HyperFire 2, with Sunday as 1
# How a note starts, where its clock is, and the packing and order of the fields.
_LAYOUTS = (
    (b"\x01\xf1", 22, "<6H", _MONTH_FIRST),
    (b"\x01\xf1", 22, ">6H", _MONTH_FIRST),
    (b"RECONYXUF", 59, "<5BH", _DAY_FIRST),
    (b"RECONYXMF", 78, "<6H", _MONTH_FIRST),
    (b"RECONYXHF4K", 47, "<5BH", _DAY_FIRST),
    # Real cameras put the month first, and ExifTool's table the day. The weekday tells which.
    (_HYPERFIRE_2, 62, "<6H", _MONTH_FIRST),
    (_HYPERFIRE_2, 62, "<6H", _DAY_FIRST),
)


def reconyx_time(note: object) -> datetime | None:
    if not isinstance(note, bytes):
        return None
    times = []
    for start, offset, packing, fields in _LAYOUTS:
        if note.startswith(start):
            with suppress(ValueError, struct.error):
                values = struct.unpack_from(packing, note, offset)
                times.append(datetime(**dict(zip(fields, values, strict=True))))
    if note.startswith(_HYPERFIRE_2) and len(set(times)) > 1:
        weekday = int.from_bytes(note[_WEEKDAY], "little")
        times = [time for time in times if time.isoweekday() % 7 + 1 == weekday]
    return next(filter(is_real, times), None)
