"""Events: stretches in which a camera saw seals. Summing frames would count one seal many times."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from edge.store.photos import BriefPhoto
from edge.store.records import Camera


@dataclass
class Event:
    station: str | None
    import_id: int
    start: str | None
    end: str | None
    photos: int
    max_count: int


def find_events(photos: Iterable[BriefPhoto], longest_gap: timedelta) -> Iterator[Event]:
    """`photos` have seals, and come by station and time. A photo without a fixed camera or a date
    stands alone."""
    for station, at_station in groupby(photos, lambda photo: photo.station):
        current: dict[Camera, Event] = {}  # unassigned imports are never pooled
        for photo in at_station:
            time, count = photo.taken_at, photo.seal_count or 0
            new = Event(station, photo.import_id, time, time, 1, count)
            if not ((camera := photo.camera) and time):
                yield new
            elif (event := current.setdefault(camera, new)) is not new:
                gap = datetime.fromisoformat(time) - datetime.fromisoformat(event.end or time)
                if gap > longest_gap:
                    yield event
                    current[camera] = new
                else:
                    event.end, event.photos = time, event.photos + 1
                    event.max_count = max(event.max_count, count)
        yield from current.values()
