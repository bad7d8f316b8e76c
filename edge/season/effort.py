"""Effort: the hours in which each station would have seen a seal.

A time-lapse camera watches the hours in which it takes a usable photo. A motion camera also watches
the quiet hours of its deployment. Hours are numbered from the year 1.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from itertools import pairwise

from edge.parsing.stations import Deployment
from edge.season.interval import interval_near
from edge.store.database import Store
from edge.store.days import DayTotals, PhotographedDay, photographed_days
from edge.store.records import Camera
from edge.store.season import Selection
from edge.store.stations import Stations

_LONGEST_SILENCE = 60 * 24  # past this, a camera without a start and an end was not in use
_COUNTS = [field.name for field in fields(DayTotals)]


@dataclass
class DayEffort(DayTotals):
    deployed_hours: int = 0
    watched: tuple[int, ...] = ()  # hours of the day
    occupied: tuple[int, ...] = ()  # the watched hours with a seal

    @property
    def usable_hours(self) -> int:
        return len(self.watched)

    @property
    def seal_hours(self) -> int:
        return len(self.occupied)


def daily_effort(store: Store, selection: Selection) -> list[DayEffort]:
    """By station and date. It includes the days on which a camera was out and took no photo."""
    photographed = defaultdict(list)
    for day in photographed_days(store, selection.stations):
        photographed[day.station].append(day)
    deployments = Stations(store).deployments
    return [
        day
        for station in sorted({*photographed, *deployments})
        if selection.has_station(station)
        for day in _at_station(store, station, photographed[station], deployments.get(station))
        if selection.has_date(day.date)
    ]


def days_from(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days) for days in range((last - first).days + 1))


def _at_station(
    store: Store, station: str, days: list[PhotographedDay], deployments: list[Deployment] | None
) -> Iterator[DayEffort]:
    with_photo, usable, with_seal = (
        _hours(days, bits) for bits in ("any_bits", "usable_bits", "seal_bits")
    )
    deployed, watched, in_order = set[int](), set(usable), sorted(with_photo)
    for deployment in deployments or ([Deployment(station=station)] if station else []):
        span = _between(deployment.first, deployment.last)
        photos = [hour for hour in in_order if hour in span]
        in_use = _in_use(deployment, photos)
        deployed |= in_use
        # Without a single photo, not even of its setting up, its card has not come in.
        if photos and _waits_for_motion(store, deployment):
            watched |= in_use - _blind(photos, usable)
        for first, last in deployment.failures:
            watched = {hour for hour in watched if hour not in _between(first, last)}
    totals: dict[str, DayTotals] = {day.date: day for day in days}
    out, watching, seen = map(_by_date, (deployed, watched, watched & with_seal))
    for day in sorted({*totals, *out}):
        counts = totals.get(day) or DayTotals(station, day)
        effort = DayEffort(*(getattr(counts, name) for name in _COUNTS))
        effort.deployed_hours = len(out[day])
        effort.watched, effort.occupied = tuple(watching[day]), tuple(seen[day])
        if effort.watched and effort.max_count is None:
            effort.max_count = 0
        yield effort


def _in_use(deployment: Deployment, photos: list[int]) -> set[int]:
    """A deployment that is still running counts up to its last photo."""
    span = _between(deployment.first, deployment.last)
    has_ended = deployment.last <= datetime.now()
    if deployment.start and deployment.end:
        return set(span if has_ended else range(span.start, max(photos, default=0) + 1))
    marks = [span.start] * bool(deployment.start) + photos + [span.stop - 1] * has_ended
    stretches = (pair for pair in pairwise(marks) if pair[1] - pair[0] <= _LONGEST_SILENCE)
    return set(photos).union(*(range(first, last + 1) for first, last in stretches))


def _waits_for_motion(store: Store, deployment: Deployment) -> bool:
    if deployment.trigger or not (deployment.start and deployment.end):
        return deployment.trigger == "motion"
    camera = Camera(deployment.station, None, 0)
    middle = deployment.start + (deployment.end - deployment.start) / 2
    return not interval_near(store, camera, middle.isoformat(), None)


def _blind(photos: list[int], usable: set[int]) -> set[int]:
    """The hours with photos of which none is usable, and the quiet hours between two such."""
    stretches = (pair for pair in pairwise(photos) if usable.isdisjoint(pair))
    return (set(photos) - usable).union(*(range(*pair) for pair in stretches))


def _between(first: datetime, last: datetime) -> range:
    """The hours whose middle lies there."""
    start, stop = (
        time.toordinal() * 24 + time.hour + (time.minute >= 30) for time in (first, last)
    )
    return range(start, stop)


def _hours(days: Iterable[PhotographedDay], column: str) -> set[int]:
    hours = set[int]()
    for day in days:
        if bits := getattr(day, column):
            midnight = date.fromisoformat(day.date).toordinal() * 24
            hours.update(midnight + hour for hour in range(24) if bits >> hour & 1)
    return hours


def _by_date(hours: set[int]) -> dict[str, list[int]]:
    by_ordinal = defaultdict(list)
    for hour in sorted(hours):
        by_ordinal[hour // 24].append(hour % 24)
    return defaultdict(list, {str(date.fromordinal(day)): of for day, of in by_ordinal.items()})
