"""The `csv` and `xlsx` reports. Confirmed and proposed identities never share a column."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import timedelta
from operator import itemgetter
from pathlib import Path
from typing import Any

from edge.reports.request import Request, file_of
from edge.reports.sheets import Table, write_csv, write_workbook
from edge.season.effort import COUNTS, daily_effort
from edge.season.events import find_events
from edge.store import individuals, survey

Rows = Iterator[Sequence[Any]]
_IDENTITY = (
    "review",
    "confirmed_individual",
    "view",
    "proposed_individual",
    "proposed_score",
    "verdict",
)
_PHOTO = (
    "sha256",
    "station",
    "import_id",
    "taken_at",
    "clock_flag",
    "status",
    "reason",
    "seal_count",
    "model_count",
)
_DETECTION = (
    "frame",
    "label",
    "score",
    "x",
    "y",
    "width",
    "height",
    "sighting",
    *_IDENTITY,
    "decided_by",
)
_SIGHTING = (
    "sighting",
    "station",
    "first_at",
    "last_at",
    "frames",
    *_IDENTITY,
    "provisional_group",
)


def write_tables(request: Request, folder: Path) -> None:
    for table in _tables(request):
        write_csv(table, folder / f"{table.name}.csv", request.separator)


def write_xlsx(request: Request, path: Path) -> None:
    write_workbook(_tables(request), path)


def _tables(request: Request) -> list[Table]:
    store, selection = request.store, request.selection
    gap = timedelta(minutes=request.workspace.config.event_minutes)
    events = map(astuple, find_events(survey.photos_with_seals(store, selection), gap))
    effort = (
        (row["station"] or None, row["period"] or None, *map(row.get, (*COUNTS, "most_seals")))
        for row in daily_effort(store, selection)
    )
    return [
        Table(
            "photos",
            (*_PHOTO, "file", "camera_time", "utc_offset_hours", "latitude", "longitude"),
            _photos(request),
        ),
        Table("detections", ("sha256", "station", "taken_at", *_DETECTION), _detections(request)),
        Table("events", ("station", "import_id", "start", "end", "photos", "max_count"), events),
        Table(
            "sightings",
            _SIGHTING,
            map(itemgetter(*_SIGHTING), survey.sightings_in(store, selection)),
        ),
        Table("effort", ("station", "date", *COUNTS, "max_count"), effort),
        Table(
            "individuals",
            ("individual", "aliases", "sex", "birth_year", "confirmed_sightings", "last_seen"),
            _individuals(request),
        ),
        Table("past_encounters", ("individual", "taken_at", "place"), _encounters(request)),
    ]


def _photos(request: Request) -> Rows:
    own = itemgetter(*_PHOTO)
    for photo in request.photos():
        deployment = request.stations.deployment_at(photo["station"], photo["taken_at"])
        offset = deployment and deployment.utc_offset
        hours = int(offset[:3]) + int(offset[0] + offset[4:]) / 60 if offset else None
        yield *own(photo), file_of(photo), photo["raw_taken_at"], hours, *request.position(photo)


def _detections(request: Request) -> Rows:
    own = itemgetter(*_DETECTION)
    for photo in request.photos(
        "EXISTS (SELECT 1 FROM detections WHERE photo_id = photos.id)", counted=False
    ):
        for detection in survey.detections_of(request.store, photo["id"]):
            yield photo["sha256"], photo["station"], photo["taken_at"], *own(detection)


def _individuals(request: Request) -> Rows:
    for one in individuals.all_individuals(request.store):
        aliases = "; ".join(json.loads(one["aliases"])) or None
        yield (
            one["name"],
            aliases,
            one["sex"],
            one["birth_year"],
            one["sightings"],
            one["last_seen"],
        )


def _encounters(request: Request) -> Rows:
    for one in individuals.all_individuals(request.store):
        for encounter in individuals.encounters_of(request.store, one["id"]):
            yield one["name"], encounter["taken_at"], encounter["place"] or None
