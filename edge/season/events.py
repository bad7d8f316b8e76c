"""Events: stretches in which a camera saw seals. Summing frames would count one seal many times."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from edge.store.database import Row


@dataclass
class Event:
    station: str | None
    import_id: int
    start: str | None
    end: str | None
    photos: int
    max_count: int


def find_events(photos: Iterable[Row], longest_gap: timedelta) -> Iterator[Event]:
    """`photos` have seals, and come by station and time. A survey's or undated photo stands
    alone."""
    current: dict[str, Event] = {}  # by camera, since unassigned imports are never pooled
    station = None
    for photo in photos:
        if photo["station"] != station:
            yield from current.values()
            current, station = {}, photo["station"]
        time = photo["taken_at"]
        new = Event(station, photo["import_id"], time, time, 1, photo["seal_count"])
        if not photo["run"]:
            yield new
            continue
        camera = photo["run"].rpartition("/")[0]
        event = current.get(camera)
        if (
            event
            and datetime.fromisoformat(time) - datetime.fromisoformat(event.end or time)
            <= longest_gap
        ):
            event.end, event.photos = time, event.photos + 1
            event.max_count = max(event.max_count, new.max_count)
        else:
            yield from [event] if event else []
            current[camera] = new
    yield from current.values()
