"""A Camtrap DP 1.0.2 package. What only the user knows is asked for, and never made up."""

import csv
import json
import mimetypes
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

from edge.errors import EdgeError
from edge.parsing.stations import Deployment
from edge.reports.camtrap_fields import FIELDS, PROFILE, SCHEMA
from edge.reports.request import ROUNDED_DECIMALS, Request, relative_box
from edge.reports.sheets import Row, guarded
from edge.store.season import ReportedDetection, ReportedPhoto
from edge.vocabulary import SEAL

_METHODS = {"time-lapse": "timeLapse", "motion": "activityDetection"}
_TYPES = {SEAL: "animal", "other_animal": "animal", "person": "human", "boat": "vehicle"}
_ROUNDING_METRES = 8000  # half the diagonal of a tenth of a degree, at its largest


@dataclass
class _Used:
    """A deployment that has photos in the package."""

    deployment: Deployment
    first: str
    last: str = ""

    @property
    def id(self) -> str:
        start = self.deployment.start or datetime.fromisoformat(self.first)
        return f"{self.deployment.station}_{start:%Y%m%d-%H%M}"


def write_camtrap(request: Request, folder: Path) -> None:
    used = _deployments_used(request)
    named = False
    with ExitStack() as stack:
        writers = {}
        for name, fields in FIELDS.items():
            file = stack.enter_context(
                (folder / f"{name}.csv").open("w", encoding="utf-8", newline="")
            )
            writers[name] = csv.DictWriter(file, fields)
            writers[name].writeheader()
        writers["deployments"].writerows(
            _as_text(_deployment_row(request, use)) for use in used.values()
        )
        for photo, deployment in _photos(request, counted=True):
            if deployment:
                media = _media_row(request, photo, used[deployment], folder)
                observations = list(_observation_rows(request, photo, media))
                named |= any(row.get("individualID") for row in observations)
                writers["media"].writerow(_as_text(media))
                writers["observations"].writerows(map(_as_text, observations))
    package = _package(request, list(used.values()), named)
    (folder / "datapackage.json").write_text(
        json.dumps(package, indent=2, ensure_ascii=False), "utf-8"
    )


def _as_text(row: Row) -> Row:
    return {name: guarded(cell) if isinstance(cell, str) else cell for name, cell in row.items()}


def _photos(request: Request, counted: bool) -> Iterator[tuple[ReportedPhoto, Deployment | None]]:
    """With None for a station that is not in the stations file at all."""
    for photo in request.photos(counted=counted):
        deployment = request.stations.deployment_at(photo.station, photo.taken_at)
        reasons = {
            "survey photos, which come from no camera trap": photo.boat_survey,
            "photos without a station (see edge assign)": not photo.station,
            f"photos with a doubtful time ({photo.clock_flag})": photo.clock_flag
            and not photo.taken_at,
            "undated photos and videos": not photo.taken_at,
            "photos without a time of day": "T" not in (photo.taken_at or ""),
            "photos that could not be read": photo.status == "failed",
            "photos outside their station's deployments": (
                not deployment and photo.station in request.stations.deployments
            ),
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            request.left_out[reason] += counted
        else:
            yield photo, deployment


def _deployments_used(request: Request) -> dict[Deployment, _Used]:
    used: dict[Deployment, _Used] = {}
    for photo, found in _photos(request, counted=False):
        deployment = found or Deployment(station=photo.station or "")
        use = used.setdefault(deployment, _Used(deployment, photo.taken_at or ""))
        use.last = photo.taken_at or ""
    if not used:
        raise EdgeError("no dated photo from a station's fixed camera is in this selection")
    needs = [
        f"station {deployment.station}: its {', '.join(missing)}, in a file for `edge stations`"
        for deployment in used
        if (
            missing := [
                name
                for name in ("latitude", "longitude", "utc_offset", "trigger")
                if getattr(deployment, name) is None
            ]
        )
    ]
    examples = {
        "title": "'Seals of Pihlajavesi 2026'",
        "contact": "NAME",
        "sampling_design": "targeted",
    }
    needs += [
        f"--{name.replace('_', '-')} {example}, or `{name}` in the config file"
        for name, example in examples.items()
        if not getattr(request.workspace.config, name)
    ]
    if needs:
        raise EdgeError(
            "\n  ".join(["Camtrap DP needs what only you know. Add:", *dict.fromkeys(needs)])
        )
    return used


def _deployment_row(request: Request, used: _Used) -> Row:
    deployment, selection = used.deployment, request.selection
    # A deployment must not claim effort on days that the selection leaves out.
    start = (
        max(deployment.start.isoformat(), f"{selection.first or 1000}T00:00:00")
        if deployment.start
        else used.first
    )
    end = (
        min(deployment.end.isoformat(), f"{selection.last or 9999}T23:59:59")
        if deployment.end
        else used.last
    )
    return {
        "deploymentID": used.id,
        "locationID": deployment.station,
        "locationName": deployment.station,
        "latitude": request.rounded(deployment.latitude),
        "longitude": request.rounded(deployment.longitude),
        "coordinateUncertainty": None if request.exact_positions else _ROUNDING_METRES,
        "deploymentStart": f"{start}{deployment.utc_offset}",
        "deploymentEnd": f"{end}{deployment.utc_offset}",
        "timestampIssues": "false",  # doubtful times are left out
        "deploymentComments": (
            None
            if deployment.start and deployment.end
            else "Start or end is that of the first or last photo"
        ),
    }


def _media_row(request: Request, photo: ReportedPhoto, used: _Used, folder: Path) -> Row:
    name = PurePath(photo.source_path).name
    path = f"media/{photo.sha256}.jpg"
    if request.with_photos:
        request.share_photo(photo.sha256, folder / path)
    return {
        "mediaID": photo.sha256,
        "deploymentID": used.id,
        "captureMethod": _METHODS.get(used.deployment.trigger or ""),
        "timestamp": f"{photo.taken_at}{used.deployment.utc_offset}",
        "filePath": path,
        "filePublic": "false",
        "fileName": name,
        "fileMediatype": (
            (not request.with_photos and mimetypes.guess_type(f"x{PurePath(name).suffix}")[0])
            or "image/jpeg"
        ),
        "mediaComments": photo.reason and f"Unusable: {photo.reason}",
    }


def _observation_rows(request: Request, photo: ReportedPhoto, media: Row) -> Iterator[Row]:
    species = request.workspace.config.species
    found = request.detections(photo)
    rows = [_observation(detection, photo, species) for detection in found]
    outlined = sum(detection.label == SEAL for detection in found)
    if photo.seal_count is not None and photo.seal_count != outlined:
        named = {row["individualID"]: row for row in rows if row["individualID"]}
        rest = max(0, photo.seal_count - len(named))
        counted = {
            "observationType": "animal",
            "scientificName": species,
            "count": rest,
            "classificationMethod": "human",
        }
        rows = (
            [row for row in rows if not row["scientificName"]]
            + [*named.values()]
            + [counted] * bool(rest)
        )
    nothing = {"done": "blank", "unusable": "unknown"}.get(photo.status, "unclassified")
    for index, row in enumerate(rows or [{"observationType": nothing}], 1):
        yield (
            row
            | {name: media[name] for name in ("deploymentID", "mediaID")}
            | {
                "observationID": f"{photo.sha256[:24]}-{index}",
                "eventStart": media["timestamp"],
                "eventEnd": media["timestamp"],
                "observationLevel": "media",
            }
        )


def _observation(detection: ReportedDetection, photo: ReportedPhoto, species: str) -> Row:
    row = {
        "observationType": _TYPES.get(detection.label, "unknown"),
        "scientificName": species if detection.label == SEAL else None,
        "count": 1,
        "individualID": detection.confirmed_individual,
        "sex": detection.sex,
    } | dict(
        zip(
            ("bboxX", "bboxY", "bboxWidth", "bboxHeight"),
            relative_box(detection, photo),
            strict=True,
        )
    )
    if detection.decided_by or detection.marked_by:
        when = detection.decided_at and f"{detection.decided_at[:19]}Z"
        return row | {
            "classificationMethod": "human",
            "classifiedBy": detection.decided_by,
            "classificationTimestamp": when,
        }
    return row | {
        "classificationMethod": "machine",
        "classifiedBy": "seal-edge",
        "classificationProbability": detection.score,
    }


def _package(request: Request, used: list[_Used], named: bool) -> dict[str, Any]:
    config = request.workspace.config
    rows = [_deployment_row(request, use) for use in used]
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
        "sources": [{"title": "seal-edge"}],
        "project": {
            "title": config.title,
            "samplingDesign": config.sampling_design,
            "captureMethod": sorted(
                {_METHODS.get(use.deployment.trigger or "", "activityDetection") for use in used}
            ),
            "individualAnimals": named,
            "observationLevel": ["media"],
        },
        "spatial": {"type": "MultiPoint", "coordinates": points},
        "temporal": {
            "start": min(row["deploymentStart"] for row in rows)[:10],
            "end": max(row["deploymentEnd"] for row in rows)[:10],
        },
        "taxonomic": [{"scientificName": config.species}],
    } | ({} if request.exact_positions else {"coordinatePrecision": 10.0**-ROUNDED_DECIMALS})
