"""When and where a photo or video says that it was taken. A file's own dates are never used."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from edge.media.listing import kind_of
from edge.media.pixels import FORMATS, require_memory
from edge.media.reconyx import reconyx_time
from edge.media.stamps import only_reading
from edge.media.video_header import header_times

_XMP_TIMES = (b"exif:DateTimeOriginal", b"photoshop:DateCreated")


@dataclass(frozen=True)
class Capture:
    taken_at: str | None = None  # the camera's local time, ISO 8601
    time_source: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    container_time: str | None = None  # of a video, whose neighbours may bear it out


def read_capture(path: Path) -> Capture:
    try:
        return _of_video(path) if kind_of(path.name) == "video" else _of_photo(path)
    except Exception:  # Pillow raises many kinds for damaged metadata; analysis reports the cause
        require_memory()  # a lack of memory must not leave the photo undated
        return Capture()


def _of_video(path: Path) -> Capture:
    camera, container = header_times(path)
    if camera:
        return Capture(camera.isoformat(), "video header")
    return Capture(container_time=container.isoformat() if container else None)


def _of_photo(path: Path) -> Capture:
    with Image.open(path, formats=FORMATS) as image:
        # PNG's own method would decode the pixels, which belongs in a worker.
        exif = Image.Image.getexif(image)
        details, gps = {**exif, **exif.get_ifd(IFD.Exif)}, exif.get_ifd(IFD.GPSInfo)
        xmp = image.info.get("xmp")
    # EXIF's DateTime is left out: it is when the file was last edited.
    times = {
        "DateTimeOriginal": only_reading(details.get(Base.DateTimeOriginal)),
        "MakerNote": reconyx_time(details.get(Base.MakerNote)),
        "XMP": _xmp_time(xmp) if isinstance(xmp, bytes) else None,
        "DateTimeDigitized": only_reading(details.get(Base.DateTimeDigitized)),
    }
    for source, time in times.items():
        if time:
            return Capture(time.isoformat(), source, *_position(gps))
    return Capture(None, None, *_position(gps))


def _xmp_time(xmp: bytes) -> datetime | None:
    values = (re.search(name + rb"""(?:=["']|>)([^"'<]+)""", xmp) for name in _XMP_TIMES)
    return next(filter(None, (only_reading(value[1]) for value in values if value)), None)


def _position(gps: dict[int, Any]) -> tuple[float | None, float | None]:
    def degrees(tag: int, side: int) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
        return -size if gps.get(side) in ("S", "W") else size

    try:
        latitude = degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef)
        longitude = degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None, None
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 7), round(longitude, 7)) if real else (None, None)
