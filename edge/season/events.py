"""Events: stretches in which a camera saw seals. Summing frames would count one seal many times."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from itertools import groupby

from edge.season.interval import interval_near
from edge.store import season
from edge.store.database import Store
from edge.store.records import Camera
from edge.store.season import SealPhoto, Selection
from edge.store.stations import Stations

_LONGEST_INTERVAL = timedelta(hours=6)  # a slower time-lapse cannot tell that a seal has stayed
_INTERVALS_APART = 1.5  # the next frame, and not the one after it


@dataclass
class Event:
    """One on a doubtful clock has no start or end."""

    id: str
    station: str | None
    import_id: int
    start: str | None
    end: str | None = None
    max_count: int = 0
    photo_ids: list[int] = field(default_factory=list)
    sighting_ids: set[int] = field(default_factory=set)
    clock_time: str = ""  # of its last frame
    held_until: str = ""  # the last frame of any of its sightings

    def add(self, photo: SealPhoto, last_frames: dict[int, str]) -> None:
        seen = json.loads(photo.sighting_ids)
        self.end, self.clock_time = photo.taken_at, photo.clock_time or ""
        self.max_count = max(self.max_count, photo.seal_count or 0)
        self.photo_ids.append(photo.id)
        self.sighting_ids.update(seen)
        self.held_until = max([self.held_until, *(last_frames[sighting] for sighting in seen)])


def find_events(store: Store, selection: Selection, longest_gap: timedelta) -> Iterator[Event]:
    """An event goes on while a sighting does, over a gap of up to `longest_gap`, and to the next
    frame of a time-lapse. A photo without a fixed camera or a date stands alone."""
    stations, last_frames = Stations(store), season.last_frames(store)

    @cache
    def interval_on(camera: Camera, day: str, trigger: str | None) -> timedelta:
        interval = interval_near(store, camera, f"{day}T12", trigger)
        return interval if interval and interval <= _LONGEST_INTERVAL else timedelta()

    def goes_on(event: Event, camera: Camera, time: str, trigger: str | None) -> bool:
        if time <= event.held_until:
            return True
        gap = datetime.fromisoformat(time) - datetime.fromisoformat(event.clock_time)
        return gap <= longest_gap or (
            gap <= _INTERVALS_APART * _LONGEST_INTERVAL
            and gap <= _INTERVALS_APART * interval_on(camera, time[:10], trigger)
        )

    photos = season.photos_with_seals(store, selection)
    for station, at_station in groupby(photos, lambda photo: photo.station):
        current: dict[Hashable, Event] = {}
        events = []
        for photo in at_station:
            camera, time = photo.camera, photo.clock_time
            deployment = stations.deployment_at(station, photo.taken_at)
            trigger = deployment.trigger if deployment else None
            # Two cameras or deployments are never pooled, nor a doubtful time with a sound one.
            key = camera, deployment and deployment.start, not photo.taken_at
            event = current.get(key)
            if not (event and camera and time and goes_on(event, camera, time, trigger)):
                event = Event(photo.sha256[:16], station, photo.import_id, photo.taken_at)
                events.append(event)
                current[key] = event
            event.add(photo, last_frames)
        yield from events
