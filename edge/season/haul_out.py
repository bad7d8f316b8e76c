"""Haul-out at the fixed cameras: how often a seal is there, and how long seals stay."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from edge.season.effort import DayEffort, days_from
from edge.season.records import Records, Season

_STAY_BOUNDS = (0, 10, 30, 60, 120, 240, 480, 960)  # minutes


class HaulOutDay(NamedTuple):
    date: str
    stations: int
    usable_hours: int
    seal_hours: int
    occupancy_percent: float | None
    max_count: int | None
    waiting_photos: int


class HaulOutHour(NamedTuple):
    hour: int
    usable_hours: int
    seal_hours: int
    occupancy_percent: float | None


class Stays(NamedTuple):
    from_minutes: int
    under_minutes: int | None
    sightings: int


def occupancy(seal_hours: int, usable_hours: int) -> float | None:
    return round(100 * seal_hours / usable_hours, 1) if usable_hours else None


def most_at_once(days: Iterable[DayEffort]) -> int | None:
    return max((day.max_count for day in days if day.max_count is not None), default=None)


def by_day(records: Records, season: Season) -> Iterator[HaulOutDay]:
    """Every day from the first to the last, so that a gap keeps its length."""
    on = defaultdict(list)
    for day in _at_cameras(records, season):
        on[date.fromisoformat(day.date)].append(day)
    for today in days_from(min(on), max(on)) if on else ():
        days = on[today]
        watched = sum(day.usable_hours for day in days)
        occupied = sum(day.seal_hours for day in days)
        yield HaulOutDay(
            str(today),
            sum(bool(day.watched) for day in days),
            watched,
            occupied,
            occupancy(occupied, watched),
            most_at_once(days),
            sum(day.waiting for day in days),
        )


def by_hour(records: Records, season: Season) -> Iterator[HaulOutHour]:
    days = _at_cameras(records, season)
    watched = Counter(hour for day in days for hour in day.watched)
    occupied = Counter(hour for day in days for hour in day.occupied)
    for hour in range(24) if days else ():
        share = occupancy(occupied[hour], watched[hour])
        yield HaulOutHour(hour, watched[hour], occupied[hour], share)


def stay_minutes(records: Records, season: Season) -> list[float]:
    stays = (sighting.minutes for sighting in records.sightings if season.has(sighting.first_at))
    return [minutes for minutes in stays if minutes is not None]


def stays_by_length(minutes: list[float]) -> list[Stays]:
    counts = Counter(_STAY_BOUNDS[bisect_right(_STAY_BOUNDS, stay) - 1] for stay in minutes)
    classes = zip(_STAY_BOUNDS, (*_STAY_BOUNDS[1:], None), strict=True)
    return [Stays(least, under, counts[least]) for least, under in classes if minutes]


def _at_cameras(records: Records, season: Season) -> list[DayEffort]:
    """Cards without a station may come from several cameras, so their hours cannot be added up."""
    return [
        day
        for day in records.effort
        if day.station and (day.deployed_hours or day.watched) and season.has(day.date)
    ]
