"""The `csv` and `xlsx` reports. Confirmed and proposed identities never share a column."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import timedelta
from operator import attrgetter
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.reports.request import Request, file_of
from edge.reports.sheets import Table, write_csv, write_workbook
from edge.season.effort import daily_effort
from edge.season.events import find_events
from edge.store import individuals, season

Rows = Iterator[Sequence[Any]]
_IDENTITY = ("review", "confirmed_individual", "view", "proposed_individual", "proposed_score")
_GRADED = ("grade", "quality", "proposed_view")
_TAKEN = ("sha256", "station", "import_id", "taken_at", "clock_flag")
_PHOTO = (*_TAKEN, "status", "reason", "seal_count", "model_count")
_ORIGIN = ("time_source", "place_name", "photographer")
_OUTLINED = ("frame", "label", "score", "x", "y", "width", "height")
_DETECTION = (*_OUTLINED, "sighting", *_IDENTITY, "verdict", "decided_by", *_GRADED)
_SEEN = ("sighting", "station", "first_at", "last_at", "frames")
_SIGHTING = (*_SEEN, *_IDENTITY, "verdict", "provisional_group", *_GRADED)
_EFFORT = ("photos", "usable", "unusable", "failed", "waiting", "usable_hours", "with_seals")


def write_tables(request: Request, folder: Path) -> None:
    for table in _tables(request):
        write_csv(table, folder / f"{table.name}.csv", request.separator)


def write_xlsx(request: Request, path: Path) -> None:
    write_workbook(_tables(request), path)


def table_named(request: Request, name: str) -> Table:
    tables = {table.name: table for table in _tables(request)}
    if name not in tables:
        raise EdgeError(f"there is no table {name}. The tables are: {', '.join(tables)}")
    return tables[name]


def _tables(request: Request) -> list[Table]:
    store, selection = request.store, request.selection
    gap = timedelta(minutes=request.workspace.config.event_minutes)
    events = map(astuple, find_events(season.photos_with_seals(store, selection), gap))
    counts = attrgetter(*_EFFORT, "most_seals")
    days = daily_effort(store, selection)
    effort = ((day.station or None, day.period or None, *counts(day)) for day in days)
    sightings = map(attrgetter(*_SIGHTING), season.sightings_in(store, selection))
    return [
        Table(
            "photos",
            (*_PHOTO, "file", "camera_time", "utc_offset_hours", "latitude", "longitude", *_ORIGIN),
            _photos(request),
        ),
        Table("detections", ("sha256", "station", "taken_at", *_DETECTION), _detections(request)),
        Table("events", ("station", "import_id", "start", "end", "photos", "max_count"), events),
        Table("sightings", _SIGHTING, sightings),
        Table("effort", ("station", "date", *_EFFORT, "max_count"), effort),
        Table(
            "individuals",
            ("individual", "aliases", "sex", "birth_year", "confirmed_sightings", "last_seen"),
            _individuals(request),
        ),
        Table("past_encounters", ("individual", "taken_at", "place"), _encounters(request)),
    ]


def _photos(request: Request) -> Rows:
    cells, origin = attrgetter(*_PHOTO), attrgetter(*_ORIGIN)
    for photo in request.photos():
        deployment = request.stations.deployment_at(photo.station, photo.taken_at)
        offset = deployment and deployment.utc_offset
        hours = int(offset[:3]) + int(offset[0] + offset[4:]) / 60 if offset else None
        yield (
            *cells(photo),
            file_of(photo),
            photo.raw_taken_at,
            hours,
            *request.position(photo),
            *origin(photo),
        )


def _detections(request: Request) -> Rows:
    cells = attrgetter(*_DETECTION)
    for photo in request.photos(detected=True, counted=False):
        for detection in season.detections_of(request.store, photo):
            yield photo.sha256, photo.station, photo.taken_at, *cells(detection)


def _individuals(request: Request) -> Rows:
    for seal in individuals.summaries(request.store):
        aliases = "; ".join(seal.aliases) or None
        yield seal.name, aliases, seal.sex, seal.birth_year, seal.sightings, seal.last_seen


def _encounters(request: Request) -> Rows:
    for seal in individuals.summaries(request.store):
        for encounter in individuals.encounters_of(request.store, seal.id):
            yield seal.name, encounter.taken_at, encounter.place or None
