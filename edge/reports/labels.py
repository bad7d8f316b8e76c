"""Labels to train on: what people have decided, with all the rest marked to be ignored."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Mask
from edge.reports.coco import stills
from edge.reports.coco_file import OutlinedPhoto, write_coco
from edge.reports.request import Request
from edge.review.vouched import Vouched, vouched_in
from edge.segment.detection import Detection
from edge.store import season
from edge.store.season import ReportedPhoto
from edge.text import counted
from edge.vocabulary import NOT_A_SEAL, SEAL

_FRAMES_OF_A_SIGHTING = 3
_SEEN_AROUND = 0.25  # of an outline's length: who decides on it sees this much beside it


def write_labels(request: Request, folder: Path) -> None:
    held: Counter[str] = Counter()
    if not write_coco(folder / "labels.json", _labelled(request, folder, held)):
        raise request.nothing_to_report("corrected or reviewed photo")
    request.note(
        f"The labels hold {counted(held['seals'], 'seal')} ({held['drawn']:,} drawn by a person),"
        f" {counted(held['stones'], 'dismissed outline')} and"
        f" {counted(held['empty'], 'photo')} checked as empty"
    )


def _labelled(request: Request, folder: Path, held: Counter[str]) -> Iterator[OutlinedPhoto]:
    for photo, vouched, sightings in _chosen(request):
        held.update(
            seals=len(vouched.seals),
            drawn=sum(seal.drawn for seal in vouched.seals),
            stones=len(vouched.stones),
            empty=vouched.whole and not photo.seal_count,
        )
        outlines = [
            (
                Detection(SEAL, 1, seal.outlined.points),
                {"outlined_by": "person" if seal.drawn else "model"}
                | ({"individual": name} if (name := seal.detection.confirmed_individual) else {}),
            )
            for seal in vouched.seals
        ]
        outlines += [(Detection("stone", 1, stone.points), {}) for stone in vouched.stones]
        more = {"date_captured": photo.taken_at, "location": photo.station, "sightings": sightings}
        name, undecided = _training_photo(request, photo, folder), _undecided(photo, vouched)
        yield OutlinedPhoto(name, photo.width, photo.height, outlines, more, undecided)


def _chosen(request: Request) -> Iterator[tuple[ReportedPhoto, Vouched, list[str]]]:
    """Each corrected photo, and a few frames of each sighting, which all look alike."""
    decided = season.decided_checksums(request.store)
    taken: Counter[str] = Counter()
    for photo in (photo for photo in stills(request) if photo.sha256 in decided):
        vouched = vouched_in(request.store, photo)
        judged = [*(seal.detection for seal in vouched.seals), *vouched.stones]
        sightings = sorted({outline.sighting for outline in judged if outline.sighting})
        standing = len(vouched.seals) + sum(
            outline.label == SEAL and outline.review != NOT_A_SEAL for outline in vouched.undecided
        )
        frames = min((taken[sighting] for sighting in sightings), default=0)
        if standing != photo.seal_count:
            request.left_out["photos whose count is corrected but whose outlines are not"] += 1
        elif not (judged or (vouched.whole and not standing)):
            request.left_out["photos in which nobody has decided on an outline"] += 1
        elif frames >= _FRAMES_OF_A_SIGHTING and not vouched.corrected:
            request.left_out["further frames of a sighting, which look alike"] += 1
        else:
            taken.update(sightings)
            yield photo, vouched, sightings


def _undecided(photo: ReportedPhoto, vouched: Vouched) -> Mask:
    """A decision on one outline says nothing of a seal that was missed elsewhere in the photo."""
    undecided = np.full((photo.height, photo.width), not vouched.whole, np.uint8)
    for x, y, width, height in (outlined.box for outlined in vouched.outlines):
        reach = round(_SEEN_AROUND * max(width, height))
        cv2.rectangle(
            undecided, (x - reach, y - reach), (x + width + reach, y + height + reach), (0,), -1
        )
    for outlines, value in ((vouched.undecided, 1), (vouched.outlines, 0)):
        for outlined in outlines:
            cv2.fillPoly(undecided, [outlined.points.round().astype(np.int32)], (value,))
    return undecided > 0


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
