"""MegaDetector's output format, which Timelapse and AddaxAI open."""

import json
from datetime import datetime
from pathlib import Path

from edge.errors import UnreadableError
from edge.media.video import sampling_of
from edge.reports.request import Request, file_of, relative_box
from edge.reports.sheets import Row
from edge.store.season import ReportedDetection, ReportedPhoto
from edge.vocabulary import SEAL

_CATEGORIES = {"person": "2", "boat": "3"}  # anything else is an animal
_CLASSES = {SEAL: "1", "other_animal": "2"}


def write_megadetector(request: Request, path: Path) -> None:
    head = {
        "info": {
            "format_version": "1.6",
            "detector": "seal-edge",
            "detection_completion_time": f"{datetime.now():%Y-%m-%d %H:%M:%S}",
            # Only detections that passed our own threshold are listed.
            "detector_metadata": {
                "typical_detection_threshold": 0.2,
                "conservative_detection_threshold": 0.1,
            },
            "classifier_metadata": {"typical_classification_threshold": 0.2},
        },
        "detection_categories": {"1": "animal", "2": "person", "3": "vehicle"},
        "classification_categories": {code: label for label, code in _CLASSES.items()},
    }
    with path.open("w", encoding="utf-8") as file:
        file.write(json.dumps(head, indent=1).removesuffix("\n}") + ',\n "images": [')
        written = 0
        for written, photo in enumerate(request.photos(), 1):
            entry = {"file": file_of(photo)} | _result(request, photo)
            file.write(",\n"[written == 1 :] + json.dumps(entry))
        file.write("\n]}\n")
    if not written:
        raise request.nothing_to_report("photo")


def _result(request: Request, photo: ReportedPhoto) -> Row:
    failure = photo.status != "done" and f"{photo.status}: {photo.reason or 'not analysed yet'}"
    video: Row = {}
    if photo.kind == "video":
        # The format wants both of these even for a video that has failed.
        video = {"frame_rate": 0, "frames_processed": []}
        try:
            rate, frames = sampling_of(request.workspace.location_of(photo.sha256))
            video = {"frame_rate": max(0, rate), "frames_processed": [] if failure else [*frames]}
        except UnreadableError as error:
            failure = failure or str(error)
    if failure:
        return video | {"failure": failure, "detections": None}
    detections = [_detection(detection, photo) for detection in request.detections(photo)]
    return video | {"detections": detections}


def _detection(detection: ReportedDetection, photo: ReportedPhoto) -> Row:
    row: Row = {
        "category": _CATEGORIES.get(detection.label, "1"),
        "conf": round(detection.score, 3),
        "bbox": relative_box(detection, photo),
    }
    if detection.label in _CLASSES:
        row["classifications"] = [[_CLASSES[detection.label], row["conf"]]]
    return row | ({"frame_number": detection.frame} if photo.kind == "video" else {})
