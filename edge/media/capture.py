"""When and where a photo says that it was taken. A file's own dates are never used."""

import re
import struct
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from edge.media.pixels import FORMATS, require_memory

# Reconyx MakerNotes: how one starts, where its clock is, and the packing and order of the fields.
_RECONYX = (
    (b"\x01\xf1", 22, "<6H", ("second", "minute", "hour", "month", "day", "year")),
    (b"\x01\xf1", 22, ">6H", ("second", "minute", "hour", "month", "day", "year")),
    (b"RECONYXUF", 59, "<5BH", ("second", "minute", "hour", "day", "month", "year")),
    (b"RECONYXH2", 62, "<6H", ("second", "minute", "hour", "day", "month", "year")),
)


@dataclass(frozen=True)
class Capture:
    taken_at: str | None = None  # the camera's local time, ISO 8601
    time_source: str | None = None
    latitude: float | None = None
    longitude: float | None = None


def read_capture(path: Path) -> Capture:
    try:
        with Image.open(path, formats=FORMATS) as image:
            # PNG's own method would decode the pixels, which belongs in a worker.
            exif = Image.Image.getexif(image)
            details, gps = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
    except Exception:  # Pillow raises many kinds for damaged metadata; analysis reports the cause
        require_memory()  # a lack of memory must not leave the photo undated
        return Capture()
    times = {
        "DateTimeOriginal": _exif_time(
            details.get(Base.DateTimeOriginal) or exif.get(Base.DateTimeOriginal)
        ),
        "MakerNote": _reconyx_time(details.get(Base.MakerNote)),
    }
    for source, time in times.items():
        if time and 1900 <= time.year <= 2200:  # any other year is a placeholder
            return Capture(time.isoformat(), source, *_position(gps))
    return Capture(None, None, *_position(gps))


def _exif_time(text: Any) -> datetime | None:
    numbers = re.match(r"\D*(\d{4})" + r"\D+(\d\d?)" * 4 + r"(?:\D(\d\d?))?", str(text))
    try:
        return datetime(*map(int, numbers.groups("0"))) if numbers else None  # type: ignore[arg-type]
    except ValueError:
        return None


def _reconyx_time(note: Any) -> datetime | None:
    for start, offset, packing, fields in _RECONYX:
        if isinstance(note, bytes) and note.startswith(start):
            try:
                return datetime(
                    **dict(zip(fields, struct.unpack_from(packing, note, offset), strict=True))
                )
            except (ValueError, struct.error):
                continue
    return None


def _position(gps: dict[int, Any]) -> tuple[float | None, float | None]:
    try:
        latitude, longitude = (
            sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
            * (-1 if gps.get(side) in ("S", "W") else 1)
            for tag, side in (
                (GPS.GPSLatitude, GPS.GPSLatitudeRef),
                (GPS.GPSLongitude, GPS.GPSLongitudeRef),
            )
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None, None
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 7), round(longitude, 7)) if real else (None, None)
