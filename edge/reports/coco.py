"""COCO files with outlines: of everything, or of the reviewed photos as labels to train on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edge.reports.coco_file import OutlinedPhoto, write_coco
from edge.reports.request import Request, file_of
from edge.reports.sheets import Row
from edge.segment.detection import Detection, count_seals
from edge.store import season
from edge.store.season import ReportedDetection, ReportedPhoto
from edge.vocabulary import NOT_A_SEAL, SEAL

_FRAMES_OF_A_SIGHTING = 3


def write_outlines(request: Request, path: Path) -> None:
    if not write_coco(path, (_outlined(request, photo)[0] for photo in _stills(request))):
        raise request.nothing_to_report("analysed photo")


def write_labels(request: Request, folder: Path) -> None:
    if not write_coco(folder / "labels.json", _reviewed(request, folder)):
        raise request.nothing_to_report("corrected or reviewed photo")


def _stills(request: Request) -> Iterator[ReportedPhoto]:
    for photo in request.photos():
        if photo.status == "done" and photo.kind == "photo":
            yield photo
        else:
            request.left_out["videos, and photos that are unusable, failed or waiting"] += 1


def _reviewed(request: Request, folder: Path) -> Iterator[OutlinedPhoto]:
    """Each corrected photo, and a few frames of each sighting, which all look alike."""
    decided = season.photo_decisions(request.store)
    taken: dict[tuple[str, ...], int] = {}
    for photo in (photo for photo in _stills(request) if photo.sha256 in decided):
        outlined, sightings = _outlined(request, photo)
        taken[sightings] = taken.get(sightings, 0) + 1
        corrected = decided[photo.sha256] & {"missed", "count"}
        if count_seals(detection for detection, _ in outlined.outlines) != photo.seal_count:
            request.left_out["photos whose count is corrected but whose outlines are not"] += 1
        elif taken[sightings] <= _FRAMES_OF_A_SIGHTING or corrected:
            yield replace(outlined, file_name=_training_photo(request, photo, folder))
        else:
            request.left_out["further frames of a sighting, which look alike"] += 1


def _training_photo(request: Request, photo: ReportedPhoto, folder: Path) -> str:
    """A blurred shore would teach a model nothing, so a photo is copied whole or not at all."""
    if request.may_leave_whole(photo.sha256):
        name = f"photos/{photo.sha256[:16]}.jpg"
        request.share_photo(photo.sha256, folder / name)
        return name
    request.note(
        "Photos that nobody has cleared are not copied: the labels point at the archive. To train"
        f" on another machine, use {request.label('include_people')}"
    )
    return str(request.workspace.location_of(photo.sha256).absolute())


def _outlined(request: Request, photo: ReportedPhoto) -> tuple[OutlinedPhoto, tuple[str, ...]]:
    detected = season.detections_of(request.store, photo)
    outlines = [_outline(detection) for detection in detected if detection.review != NOT_A_SEAL]
    more = {"date_captured": photo.taken_at, "location": photo.station}
    sightings = tuple(seal.sighting or "" for seal in detected if seal.label == SEAL)
    return OutlinedPhoto(file_of(photo), photo.width, photo.height, outlines, more), sightings


def _outline(outlined: ReportedDetection) -> tuple[Detection, Row]:
    named = {"individual": outlined.confirmed_individual} if outlined.confirmed_individual else {}
    more = {"score": outlined.score, **named}
    return Detection(outlined.label, outlined.score, outlined.points), more
