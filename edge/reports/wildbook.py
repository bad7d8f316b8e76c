"""Wildbook's bulk import: a sheet with an encounter for each sighting, and its photos."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from edge.reports.request import Request
from edge.reports.sheets import Table, write_workbook
from edge.store import season

_ENCOUNTER = (
    *("mediaAsset0", "mediaAsset1", "mediaAsset2", "genus", "specificEpithet"),
    *("year", "month", "day", "hour", "minutes"),
    *("verbatimLocality", "decimalLatitude", "decimalLongitude"),
    *("sex", "otherCatalogNumbers"),
)
COLUMNS = (
    *(f"Encounter.{name}" for name in _ENCOUNTER),
    "MarkedIndividual.individualID",
    "Encounter.photographer0.fullName",
)


def write_wildbook(request: Request, folder: Path) -> None:
    rows = list(_encounters(request, folder / "photos"))
    if not rows:
        raise request.nothing_to_report("sighting")
    write_workbook([Table("encounters", COLUMNS, rows)], folder / "wildbook.xlsx")


def _encounters(request: Request, photos: Path) -> Iterator[Sequence[Any]]:
    """Each photo is cropped to its seal, so that a name cannot pass to a neighbour."""
    genus, _, epithet = request.workspace.config.species.partition(" ")
    for sighting in season.sightings_in(request.store, request.selection):
        frames = season.best_frames(request.store, sighting.id, request.selection.people)
        photo = season.photo_of(request.store, frames[0]) if frames else None
        position = request.placed(photo)[1:] if photo else (None,)
        place = (photo and photo.place_name) or sighting.station
        reasons = {
            "undated sightings": not sighting.first_at,
            "sightings with a person in every frame": not frames,
            "sightings with neither a station nor a position": not place and position[0] is None,
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            request.left_out[reason] += 1
            continue
        time = datetime.fromisoformat(sighting.first_at or "").timetuple()
        names = [f"{sighting.sighting!s:.16}{index}.jpg" for index in range(len(frames))]
        for frame, name in zip(frames, names, strict=True):
            request.share_photo(frame.sha256, photos / name, frame.frame, frame.box)
        yield (
            *(*names, None, None)[:3],
            genus,
            epithet,
            *time[:3],
            *(time[3:5] if "T" in (sighting.first_at or "") else (None, None)),
            place,
            *position,
            sighting.sex,
            sighting.sighting,
            sighting.confirmed_individual,
            photo and photo.photographer,
        )
