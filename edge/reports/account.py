"""One season's figures. The annual report, the Season page and the tables all show these."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from edge.reports.request import Request
from edge.season import haul_out, individuals
from edge.season.effort import DayEffort
from edge.season.haul_out import HaulOutDay, HaulOutHour, Stays
from edge.season.individuals import Discovery, Fidelity, Movement, SeasonTotals
from edge.season.population import Abundance, abundance_in
from edge.season.positions import deployment_on
from edge.season.records import Season
from edge.store.season import ReportedSighting
from edge.store.sources import BOAT, CAMERA

_SUMMED = ("deployed_hours", "usable_hours", "seal_hours", "photos", "waiting")


class StationRow(NamedTuple):
    station: str | None
    latitude: float | None
    longitude: float | None
    utc_offset_hours: float | None
    trigger: str | None
    first_day: str | None
    last_day: str | None
    deployed_hours: int
    usable_hours: int
    seal_hours: int
    occupancy_percent: float | None
    photos: int
    waiting_photos: int
    max_count: int | None
    sightings: int
    unreviewed_sightings: int
    individuals: int


class Place(NamedTuple):
    """A point of the map. Rounding may bring several stations to one."""

    place: int
    latitude: float
    longitude: float
    stations: str | None
    sightings: int
    individuals: int


FIGURES: dict[str, type[NamedTuple]] = {
    "discovery": Discovery,
    "abundance": Abundance,
    "fidelity": Fidelity,
    "movements": Movement,
    "places": Place,
    "haul_out_by_day": HaulOutDay,
    "haul_out_by_hour": HaulOutHour,
    "stays": Stays,
}


class Account:
    def __init__(self, request: Request, season: Season) -> None:
        self.request, self.records, self.season = request, request.records, season
        self.criteria = request.criteria([CAMERA, BOAT], "fair")

    @cached_property
    def seasons(self) -> list[SeasonTotals]:
        """Up to this one."""
        selected = [chosen for chosen in self.records.seasons if chosen <= self.season]
        everything = self.records.seasons_before(selected[0]) + selected
        return [individuals.season_totals(self.records, chosen) for chosen in everything]

    @property
    def totals(self) -> SeasonTotals:
        return self.seasons[-1]

    @cached_property
    def sightings(self) -> list[ReportedSighting]:
        return [seen for seen in self.records.sightings if self.season.has(seen.first_at)]

    @cached_property
    def stations(self) -> list[StationRow]:
        return [row for row in station_rows(self.request, self.season.has) if row.first_day]

    @cached_property
    def discovery(self) -> list[Discovery]:
        return list(individuals.discovery(self.records, self.season))

    @cached_property
    def abundance(self) -> list[Abundance]:
        return abundance_in(self.records, self.season, self.criteria, self.request.occasions)

    @property
    def sources_used(self) -> list[str]:
        """For abundance."""
        found = {capture.source for capture in individuals.captures_in(self.records, self.season)}
        return [source for source in self.criteria.sources if source in found]

    @cached_property
    def fidelity(self) -> list[Fidelity]:
        rows = individuals.fidelity(self.records, self.season)
        return [row._replace(range_km=self._km(row.range_km)) for row in rows]

    @cached_property
    def movements(self) -> list[Movement]:
        rows = individuals.movements(self.records, self.season)
        return [row._replace(distance_km=self._km(row.distance_km)) for row in rows]

    @cached_property
    def places(self) -> list[Place]:
        """From north to south."""
        stations, sightings = defaultdict(set), defaultdict(list)
        for row in self.stations:
            stations[row.latitude, row.longitude].add(row.station)
        for seen in self.sightings:
            _, north, east = self.request.placed(seen)
            sightings[north, east].append(seen.confirmed_individual)
            stations[north, east].add(seen.station if seen.latitude is None else None)
        points = [
            (north, east) for north, east in stations if north is not None and east is not None
        ]
        return [
            Place(
                index,
                *point,
                "; ".join(sorted(filter(None, stations[point]))) or None,
                len(sightings[point]),
                len(set(filter(None, sightings[point]))),
            )
            for index, point in enumerate(sorted(points, key=lambda at: (-at[0], at[1])), 1)
        ]

    @cached_property
    def haul_out_by_day(self) -> list[HaulOutDay]:
        return list(haul_out.by_day(self.records, self.season))

    @cached_property
    def haul_out_by_hour(self) -> list[HaulOutHour]:
        return list(haul_out.by_hour(self.records, self.season))

    @cached_property
    def stay_minutes(self) -> list[float]:
        return haul_out.stay_minutes(self.records, self.season)

    @cached_property
    def stays(self) -> list[Stays]:
        return haul_out.stays_by_length(self.stay_minutes)

    def _km(self, distance: float | None) -> float | None:
        """Fine distances between rounded positions would give the exact ones away."""
        return distance and round(distance, 2 if self.request.exact_positions else None)


def station_rows(request: Request, has_date: Callable[[str | None], bool]) -> Iterator[StationRow]:
    effort: dict[str, list[DayEffort]] = {
        station: []
        for station in request.stations.deployments
        if request.selection.has_station(station)
    }
    for day in request.records.effort:
        effort.setdefault(day.station, []).extend([day] * has_date(day.date))
    sightings = defaultdict(list)
    for seen in request.records.sightings:
        if has_date(seen.first_at):
            sightings[seen.station or ""].append(seen)
    for station, days in sorted(effort.items()):
        dates = [day.date for day in days if day.date]
        deployments = (deployment_on(request.stations, station, day) for day in [*dates[::-1], ""])
        deployment = next(filter(None, deployments), None)
        offset, north, east = request.placed_by(deployment)
        sums = Counter[str]()
        for day in days:
            sums.update({name: getattr(day, name) for name in _SUMMED})
        yield StationRow(
            station or None,
            north,
            east,
            offset,
            deployment.trigger if deployment else None,
            min(dates, default=None),
            max(dates, default=None),
            sums["deployed_hours"],
            sums["usable_hours"],
            sums["seal_hours"],
            haul_out.occupancy(sums["seal_hours"], sums["usable_hours"]),
            sums["photos"],
            sums["waiting"],
            haul_out.most_at_once(days),
            len(sightings[station]),
            sum(seen.unreviewed for seen in sightings[station]),
            len({seen.confirmed_individual for seen in sightings[station]} - {None}),
        )
