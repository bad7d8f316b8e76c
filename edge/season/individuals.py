"""What the confirmed sightings say of individuals: who is new, and who stays or moves."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from edge.season.positions import Position, deployment_on, kilometres, position_of
from edge.season.records import Records, Season, once_a_sighting
from edge.store.season import Capture
from edge.text import name_key


class SeasonTotals(NamedTuple):
    season: str
    stations: int
    usable_hours: int
    photos: int
    waiting_photos: int
    sightings: int
    confirmed_sightings: int
    unreviewed_sightings: int
    individuals: int
    new: int
    known: int
    ever_recorded: int


class Discovery(NamedTuple):
    """Each is a running total."""

    date: str
    records: int
    individuals: int
    new: int


class Fidelity(NamedTuple):
    individual: str
    status: str
    records: int
    days: int
    stations: int
    main_station: str | None
    main_percent: int | None
    range_km: float | None
    returned: str | None


class Movement(NamedTuple):
    from_station: str
    to_station: str
    moves: int
    individuals: int
    distance_km: float | None
    shortest_hours: float
    quickest_individual: str


def captures_in(records: Records, season: Season) -> list[Capture]:
    return once_a_sighting(capture for capture in records.captures if season.has(capture.time))


def season_totals(records: Records, season: Season) -> SeasonTotals:
    effort = [day for day in records.effort if season.has(day.date)]
    sightings = [sighting for sighting in records.sightings if season.has(sighting.first_at)]
    seen = {capture.name for capture in captures_in(records, season)}
    new = sum(season.has(records.known_since[name]) for name in seen)
    ever = {capture.name for capture in records.captures if "" < capture.day <= str(season.last)}
    return SeasonTotals(
        season.name,
        stations=len({day.station for day in effort if day.watched} - {""}),
        usable_hours=sum(day.usable_hours for day in effort),
        photos=sum(day.photos for day in effort),
        waiting_photos=sum(day.waiting for day in effort),
        sightings=len(sightings),
        confirmed_sightings=sum(sighting.review == "confirmed" for sighting in sightings),
        unreviewed_sightings=sum(sighting.unreviewed for sighting in sightings),
        individuals=len(seen),
        new=new,
        known=len(seen) - new,
        ever_recorded=len(ever),
    )


def discovery(records: Records, season: Season) -> Iterator[Discovery]:
    seen, count = set[str](), 0
    for day, captures in groupby(captures_in(records, season), lambda capture: capture.day):
        names = [capture.name for capture in captures]
        seen.update(names)
        count += len(names)
        new = sum(season.has(records.known_since[name]) for name in seen)
        yield Discovery(day, count, len(seen), new)


def fidelity(records: Records, season: Season) -> Iterator[Fidelity]:
    """It counts days, so that a seal that often slips off one stone does not weigh more."""
    before = defaultdict(set)
    for capture in records.all_captures:
        if capture.station and "" < capture.day < str(season.first):
            before[capture.name].add(capture.station)
    for name, captures in _by_individual(records, season).items():
        visits = {(found.day, found.station): found for found in captures if found.station}
        days_at = Counter(station for _, station in visits)
        main, main_days = days_at.most_common(1)[0] if days_at else (None, 0)
        positions = filter(None, {_position(records, capture) for capture in visits.values()})
        distances = [kilometres(*pair) for pair in combinations(positions, 2)]
        returned = "no" if before[name].isdisjoint(days_at) else "yes"
        yield Fidelity(
            name,
            status="new" if season.has(records.known_since[name]) else "known",
            records=len(captures),
            days=len({capture.day for capture in captures}),
            stations=len(days_at),
            main_station=main,
            main_percent=round(100 * main_days / len(visits)) if visits else None,
            range_km=max(distances, default=0 if len(days_at) == 1 else None),
            returned=returned if before[name] and days_at else None,
        )


def movements(records: Records, season: Season) -> list[Movement]:
    """Between one sighting of a seal and its next, the commonest first."""
    left_at = {sighting.id: sighting.last_at for sighting in records.sightings}
    routes = defaultdict(list)
    for captures in _by_individual(records, season).values():
        for start, end in pairwise(capture for capture in captures if capture.station):
            if start.station != end.station:
                routes[start.station or "", end.station or ""].append((start, end))

    def hours(start: Capture, end: Capture) -> float:
        left = left_at.get(start.sighting_id or 0) or start.time
        away = datetime.fromisoformat(end.time or "") - datetime.fromisoformat(left or "")
        return round(away.total_seconds() / 3600, 1)

    found = []
    for route, moves in sorted(routes.items()):
        origin, goal = (_position(records, capture) for capture in moves[-1])
        distance = kilometres(origin, goal) if origin and goal else None
        movers = {start.name for start, _ in moves}
        shortest = min((hours(start, end), start.name) for start, end in moves)
        found.append(Movement(*route, len(moves), len(movers), distance, *shortest))
    return sorted(found, key=lambda movement: -movement.moves)


def _by_individual(records: Records, season: Season) -> dict[str, list[Capture]]:
    captures = defaultdict(list)
    for capture in captures_in(records, season):
        captures[capture.name].append(capture)
    return {name: captures[name] for name in sorted(captures, key=name_key)}


def _position(records: Records, capture: Capture) -> Position | None:
    return position_of(deployment_on(records.stations, capture.station, capture.day))
