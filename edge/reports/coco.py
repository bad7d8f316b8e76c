"""A COCO file of all outlines, reviewed or not."""

from collections.abc import Iterator
from pathlib import Path

from edge.reports.coco_file import OutlinedPhoto, write_coco
from edge.reports.request import Request, file_of
from edge.reports.sheets import Row
from edge.segment.detection import Detection
from edge.store.season import ReportedDetection, ReportedPhoto


def write_outlines(request: Request, path: Path) -> None:
    if not write_coco(path, (_outlined(request, photo) for photo in stills(request))):
        raise request.nothing_to_report("analysed photo")


def stills(request: Request) -> Iterator[ReportedPhoto]:
    for photo in request.photos():
        if photo.status == "done" and photo.kind == "photo":
            yield photo
        else:
            request.left_out["videos, and photos that are unusable, failed or waiting"] += 1


def _outlined(request: Request, photo: ReportedPhoto) -> OutlinedPhoto:
    outlines = list(map(_outline, request.detections(photo)))
    more = {"date_captured": photo.taken_at, "location": photo.station}
    return OutlinedPhoto(file_of(photo), photo.width, photo.height, outlines, more)


def _outline(outlined: ReportedDetection) -> tuple[Detection, Row]:
    named = {"individual": outlined.confirmed_individual} if outlined.confirmed_individual else {}
    more = {
        "score": outlined.score,
        "outlined_by": "person" if outlined.marked_by else "model",
        **named,
    }
    return Detection(outlined.label, outlined.score, outlined.points), more
