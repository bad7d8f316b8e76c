"""A Camtrap DP 1.0.2 package. What only the user knows is asked for, and never made up."""

import csv
import json
import mimetypes
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

from edge.reports.camtrap_deployments import METHODS, Stretch, Stretches, deployment_row
from edge.reports.camtrap_fields import FIELDS, PROFILE, SCHEMA
from edge.reports.camtrap_observations import event_rows, media_rows
from edge.reports.request import ROUNDED_DECIMALS, Request
from edge.reports.sheets import Row, guarded
from edge.reports.tables import events_in
from edge.store import notes
from edge.store.season import ReportedPhoto

_RESERVED = {"name": "other-closed", "title": "All rights reserved"}


def write_camtrap(request: Request, folder: Path) -> None:
    stretches = Stretches(request)
    named = False
    with ExitStack() as stack:
        writers = {}
        for name, fields in FIELDS.items():
            file = stack.enter_context(
                (folder / f"{name}.csv").open("w", encoding="utf-8", newline="")
            )
            writers[name] = csv.DictWriter(file, fields)
            writers[name].writeheader()
        for table, row in _rows(request, stretches, folder):
            named |= bool(row.get("individualID"))
            writers[table].writerow(_as_text(row))
    package = _package(request, stretches.used, named)
    (folder / "datapackage.json").write_text(
        json.dumps(package, indent=2, ensure_ascii=False), "utf-8"
    )


def _rows(request: Request, stretches: Stretches, folder: Path) -> Iterator[tuple[str, Row]]:
    """Each with its table. An event comes before the first of its photos."""
    yield from (("deployments", deployment_row(request, stretch)) for stretch in stretches.used)
    events = {photo: event for event in events_in(request) for photo in event.photo_ids}
    sightings = {sighting.id: sighting for sighting in request.records.sightings}
    written, noted = set[str](), notes.by_sighting(request.store)
    for photo, stretch in stretches.photos():
        media, event = _media_row(request, photo, stretch, folder), events.get(photo.id)
        yield "media", media
        if event and event.id not in written:
            written.add(event.id)
            seen = [sightings[sighting] for sighting in sorted(event.sighting_ids)]
            for row in event_rows(request, event, seen, noted, stretch):
                yield "observations", row
        for row in media_rows(request, photo, media):
            yield "observations", row | {"eventID": event and event.id}


def _as_text(row: Row) -> Row:
    return {name: guarded(cell) if isinstance(cell, str) else cell for name, cell in row.items()}


def _media_row(request: Request, photo: ReportedPhoto, stretch: Stretch, folder: Path) -> Row:
    name = PurePath(photo.source_path).name
    path = f"media/{photo.sha256}.jpg"
    if request.with_photos:
        request.share_photo(photo.sha256, folder / path)
    return {
        "mediaID": photo.sha256,
        "deploymentID": stretch.id,
        "captureMethod": METHODS.get(stretch.deployment.trigger or ""),
        "timestamp": stretch.stamp(photo.taken_at),
        "filePath": path,
        "filePublic": "false",
        "fileName": name,
        "fileMediatype": (
            (not request.with_photos and mimetypes.guess_type(f"x{PurePath(name).suffix}")[0])
            or "image/jpeg"
        ),
        "mediaComments": photo.reason and f"Unusable: {photo.reason}",
    }


def _package(request: Request, used: list[Stretch], named: bool) -> dict[str, Any]:
    config = request.workspace.config
    rows = [deployment_row(request, stretch) for stretch in used]
    points = sorted({(row["longitude"], row["latitude"]) for row in rows})
    table = {
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
    }
    return {
        "resources": [
            {"name": name, "path": f"{name}.csv", "schema": SCHEMA.format(name)} | table
            for name in FIELDS
        ],
        "profile": PROFILE,
        "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "title": config.title,
        "contributors": [{"title": config.contact, "role": "contact"}],
        "licenses": _licences(request),
        "sources": [{"title": "seal-edge"}],
        "project": {
            "title": config.title,
            "samplingDesign": config.sampling_design,
            "captureMethod": sorted(
                {METHODS.get(part.deployment.trigger or "", "activityDetection") for part in used}
            ),
            "individualAnimals": named,
            "observationLevel": ["event", "media"],
        },
        "spatial": {"type": "MultiPoint", "coordinates": points},
        "temporal": {
            "start": min(row["deploymentStart"] for row in rows)[:10],
            "end": max(row["deploymentEnd"] for row in rows)[:10],
        },
        "taxonomic": [{"scientificName": config.species}],
    } | ({} if request.exact_positions else {"coordinatePrecision": 10.0**-ROUNDED_DECIMALS})


def _licences(request: Request) -> list[Row]:
    """Only the owner can grant one."""
    if not request.licence:
        request.note(
            "No licence was chosen, so the package reserves all rights. GBIF needs one: use"
            f" {request.label('licence')}"
        )
    licence = {"name": request.licence} if request.licence else _RESERVED
    return [licence | {"scope": scope} for scope in ("data", "media")]
