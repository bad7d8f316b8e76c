"""Everything that a population's account is worked out from, read once for all its seasons."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from edge.season.effort import DayEffort, daily_effort
from edge.store import catalogue, days, individuals, season
from edge.store.database import Store
from edge.store.season import Capture, ReportedSighting, Selection
from edge.store.sources import CAMERA, CITIZEN, PAST, SOURCES
from edge.store.stations import Stations
from edge.text import name_key


class Season(NamedTuple):
    first: date
    last: date

    @property
    def name(self) -> str:
        whole = self == year_of(self.first.year)
        return str(self.first.year) if whole else f"{self.first} to {self.last}"

    def has(self, time: str | None) -> bool:
        return self.first.isoformat() <= (time or "")[:10] <= self.last.isoformat()


def year_of(year: int) -> Season:
    return Season(date(year, 1, 1), date(year, 12, 31))


class Records:
    """Of the selected stations, and of all dates."""

    def __init__(self, store: Store, selection: Selection) -> None:
        self.store, self.selection = store, selection
        self._any_date = replace(selection, first=None, last=None)

    @cached_property
    def stations(self) -> Stations:
        return Stations(self.store)

    @cached_property
    def effort(self) -> list[DayEffort]:
        return daily_effort(self.store, self._any_date)

    @cached_property
    def sightings(self) -> list[ReportedSighting]:
        return list(season.sightings_in(self.store, self._any_date))

    @cached_property
    def captures(self) -> list[Capture]:
        """In order of time, the undated first."""
        return [found for found in self.all_captures if self.selection.has_station(found.station)]

    @cached_property
    def all_captures(self) -> list[Capture]:
        """Of every station."""
        found = [*season.captures(self.store), *self._past_encounters()]
        return sorted(found, key=lambda capture: (capture.time or "", capture.name))

    @cached_property
    def known_since(self) -> dict[str, str]:
        """The day of each individual's first record anywhere. It is empty for a seal that was
        enrolled without a date, and so was known before any season."""
        dated = [capture for capture in reversed(self.all_captures) if capture.time]
        with_past = {capture.name for capture in dated if capture.enrolled}
        named = individuals.ever_named(self.store)
        enrolled = {seal.same_as or seal.id for seal in named if seal.enrolled}
        always = {seal.name for seal in named if seal.id in enrolled and seal.name_key} - with_past
        return {capture.name: capture.day for capture in dated} | dict.fromkeys(always, "")

    @property
    def years(self) -> list[int]:
        return sorted({int(day[:4]) for day in self._days})

    @cached_property
    def seasons(self) -> list[Season]:
        """Those of the selection that have a photo or a record of a seal. A season is a calendar
        year, or else the selected dates if they span a year at most."""
        first, last = self.selection.first, self.selection.last
        if first and last and (last - first).days <= 365:
            return self._with_records([Season(first, last)])
        return self._years(first or date.min, last or date.max)

    @cached_property
    def latest_season(self) -> Season | None:
        """A stray photo of January does not take the place of last spring's fieldwork."""
        watched = {day.date for day in self.effort if day.watched}
        with_cameras = [chosen for chosen in self.seasons if any(map(chosen.has, watched))]
        return max(with_cameras or self.seasons, default=None)

    def seasons_before(self, later: Season) -> list[Season]:
        return self._years(date.min, date.fromordinal(max(1, later.first.toordinal() - 1)))

    def surveyed_days(self, sources: Collection[str], captures: Iterable[Capture]) -> set[str]:
        """The days on which a seal that was not recorded had been looked for. A citizen's photo
        says nothing of other seals, so it counts only where citizens are the one source."""
        searched = set(sources) - {CITIZEN} or {CITIZEN}
        surveys = (day for day in days.survey_days(self.store) if day.source in searched)
        return (
            {day.date for day in self.effort if day.watched and CAMERA in sources}
            | {day.date for day in surveys if self.selection.has_station(day.station)}
            | {found.day for found in captures if found.enrolled and found.source in searched}
        )

    def _years(self, first: date, last: date) -> list[Season]:
        years = map(year_of, self.years)
        clipped = (Season(max(first, year.first), min(last, year.last)) for year in years)
        return self._with_records(clipped)

    def _with_records(self, seasons: Iterable[Season]) -> list[Season]:
        return [chosen for chosen in seasons if any(map(chosen.has, self._days))]

    @cached_property
    def _days(self) -> set[str]:
        with_effort = {day.date for day in self.effort if day.photos or day.watched}
        return (with_effort | {capture.day for capture in self.captures}) - {""}

    def _past_encounters(self) -> Iterator[Capture]:
        """A place that has a station's name is that station."""
        spellings = self.stations.names | {
            name_key(day.station): day.station for day in self.effort
        }
        for seal in individuals.summaries(self.store):
            photos = catalogue.photos_of(self.store, seal.id)
            for encounter in individuals.encounters_of(self.store, seal.id):
                time, place = encounter.taken_at, encounter.place
                station = spellings.get(name_key(place), place) or None
                views = {
                    photo.view for photo in photos if photo.enrolled_as and photo.taken_at == time
                }
                told = {name_key(name): name_key(cell) for name, cell in encounter.details.items()}
                source = told["source"] if told.get("source") in SOURCES else PAST
                for view in sorted(views) or ["unknown"]:
                    yield Capture(seal.name, time, station, source, view, enrolled=True)


def once_a_sighting(captures: Iterable[Capture]) -> list[Capture]:
    """A stay that runs past midnight, or shows two views, is still one sighting."""
    first: dict[tuple[object, ...], Capture] = {}
    for capture in captures:
        which = capture.sighting_id or (capture.time, capture.station)
        first.setdefault((capture.name, which), capture)
    return list(first.values())
