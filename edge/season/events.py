"""Events: stretches in which a camera saw seals. Summing frames would count one seal many times."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby

from edge.store.records import Camera
from edge.store.season import SealPhoto


@dataclass
class Event:
    station: str | None
    import_id: int
    start: str | None
    end: str | None
    photos: int
    max_count: int


def find_events(photos: Iterable[SealPhoto], longest_gap: timedelta) -> Iterator[Event]:
    """`photos` have seals, and come by station and time. A photo without a fixed camera or a date
    stands alone. An event on a doubtful clock has no start or end."""
    for station, at_station in groupby(photos, lambda photo: photo.station):
        # Unassigned imports are never pooled, nor a doubtful time with a sound one.
        current: dict[tuple[Camera, bool], tuple[Event, datetime]] = {}
        for photo in at_station:
            time, count = photo.taken_at, photo.seal_count or 0
            event = Event(station, photo.import_id, time, time, 1, count)
            if not (photo.camera and photo.clock_time):
                yield event
                continue
            key, now = (photo.camera, not time), datetime.fromisoformat(photo.clock_time)
            if key in current:
                earlier, then = current[key]
                if now - then > longest_gap:
                    yield earlier
                else:
                    most = max(earlier.max_count, count)
                    event = replace(earlier, end=time, photos=earlier.photos + 1, max_count=most)
            current[key] = event, now
        yield from (event for event, _ in current.values())
