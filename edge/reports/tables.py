"""The tables of the CSV and Excel reports. Names that people have confirmed never share a column
with names that the model proposes. docs/reports.md defines every column."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.reports.account import FIGURES, Account, StationRow, station_rows
from edge.reports.individuals import encounters_table, individuals_table
from edge.reports.request import Placed, Request, file_of
from edge.reports.sheets import Table, write_csv, write_workbook
from edge.season.events import Event, find_events
from edge.season.individuals import SeasonTotals
from edge.store import individuals, notes, season

Rows = Iterator[Sequence[Any]]
_IDENTITY = ("review", "confirmed_individual", "view", "proposed_individual", "proposed_score")
_GRADED = ("grade", "quality", "proposed_view")
_PLACED = Placed._fields
_TAKEN = ("sha256", "station", "import_id", "taken_at", "clock_flag")
_PHOTO = (*_TAKEN, "status", "reason", "seal_count", "model_count")
_ORIGIN = ("time_source", "place_name", "photographer", "source")
_OUTLINED = ("frame", "label", "score", "x", "y", "width", "height")
_DETECTION = (*_OUTLINED, "sighting", *_IDENTITY, "verdict", "decided_by", *_GRADED, "refit")
_EVENT = ("station", "import_id", "start", "end", "photos", "max_count")
_SEEN = ("sighting", "station", "first_at", "last_at", "frames")
_SIGHTING = (*_SEEN, *_IDENTITY, "verdict", "provisional_group", *_GRADED, "source", "place_name")
_COUNTS = ("photos", "usable", "unusable", "failed", "waiting")
_EFFORT = (*_COUNTS, "usable_hours", "with_seals", "max_count", "deployed_hours", "seal_hours")


def write_tables(request: Request, folder: Path) -> None:
    _require_something(request)
    for table in tables_of(request):
        write_csv(table, folder / f"{table.name}.csv", request.separator)


def write_xlsx(request: Request, path: Path) -> None:
    _require_something(request)
    write_workbook(tables_of(request), path)


def table_named(request: Request, name: str) -> Table:
    tables = {table.name: table for table in tables_of(request)}
    if name not in tables:
        raise EdgeError(f"there is no table {name}. The tables are: {', '.join(tables)}")
    return tables[name]


def events_in(request: Request) -> list[Event]:
    gap = timedelta(minutes=request.workspace.config.event_minutes)
    return list(find_events(request.store, request.selection, gap))


def tables_of(request: Request) -> list[Table]:
    """Nothing is worked out until a table's rows are read."""
    events = cache(lambda: events_in(request))
    accounts = cache(lambda: [Account(request, chosen) for chosen in request.records.seasons])

    def figures(name: str) -> Rows:
        for account in accounts():
            yield from ((account.season.name, *row) for row in getattr(account, name))

    def seasons() -> Rows:
        yield from accounts()[-1].seasons if accounts() else ()

    return [
        Table("photos", (*_PHOTO, "file", "camera_time", *_PLACED, *_ORIGIN), _photos(request)),
        Table("detections", ("sha256", "station", "taken_at", *_DETECTION), _detections(request)),
        Table("events", (*_EVENT, "event", "sightings", _PLACED[0]), _events(request, events)),
        Table(
            "sightings",
            (*_SIGHTING, "duration_minutes", "event", *_PLACED, "notes", "tags"),
            _sightings(request, events),
        ),
        Table("effort", ("station", "date", *_EFFORT), _effort(request)),
        Table("stations", StationRow._fields, station_rows(request, request.selection.has_date)),
        individuals_table(request),
        encounters_table(request),
        Table("seasons", SeasonTotals._fields, seasons()),
        *(Table(name, ("season", *row._fields), figures(name)) for name, row in FIGURES.items()),
    ]


def _require_something(request: Request) -> None:
    selection = request.selection
    effort = (day for day in request.records.effort if selection.has_date(day.date))
    if any(day.photos or day.watched for day in effort):
        return
    if selection.stations or any(selection.dates) or not individuals.summaries(request.store):
        raise request.nothing_to_report("photo")
    request.note("There is no photo yet, so only the catalogue's tables have rows")


def _photos(request: Request) -> Rows:
    cells, origin = attrgetter(*_PHOTO), attrgetter(*_ORIGIN)
    for photo in request.photos():
        yield (
            *cells(photo),
            file_of(photo),
            photo.raw_taken_at,
            *request.placed(photo),
            *origin(photo),
        )


def _detections(request: Request) -> Rows:
    cells = attrgetter(*_DETECTION)
    for photo in request.photos(detected=True, counted=False):
        for detection in season.detections_of(request.store, photo):
            yield photo.sha256, photo.station, photo.taken_at, *cells(detection)


def _events(request: Request, events: Callable[[], list[Event]]) -> Rows:
    for event in events():
        span = event.station, event.import_id, event.start, event.end
        counts = len(event.photo_ids), event.max_count, event.id, len(event.sighting_ids)
        yield *span, *counts, request.placed_at(event.station, event.start).utc_offset_hours


def _sightings(request: Request, events: Callable[[], list[Event]]) -> Rows:
    cells, noted = attrgetter(*_SIGHTING), notes.by_sighting(request.store)
    event_of = {seen: event.id for event in reversed(events()) for seen in event.sighting_ids}
    for seen in season.sightings_in(request.store, request.selection):
        note = noted.get(seen.id, notes.Note())
        remarks = note.notes or None, "; ".join(note.tags) or None
        yield *cells(seen), seen.minutes, event_of.get(seen.id), *request.placed(seen), *remarks


def _effort(request: Request) -> Rows:
    counts = attrgetter(*_EFFORT)
    for day in request.records.effort:
        if request.selection.has_date(day.date):
            yield day.station or None, day.date or None, *counts(day)
