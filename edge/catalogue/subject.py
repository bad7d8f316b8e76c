"""Choose which of a photo's seals a name is meant for."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from edge.analysis import jobs
from edge.analysis.models import Models
from edge.arrays import Floats
from edge.catalogue.entries import Entry
from edge.errors import UnreadableError
from edge.media.video import read_frames
from edge.segment.detection import Box, Detection, box_overlap
from edge.vocabulary import SEAL

_SAME_SEAL = 0.5  # overlap of boxes
_CLEARLY_LARGER = 2  # times the area of the next seal


def seals_by_size(detections: Iterable[Detection], at: Box | None = None) -> list[Detection]:
    """Largest first, and only those at the labelled place if there is one."""
    seals = (found for found in detections if found.label == SEAL)
    there = (seal for seal in seals if at is None or box_overlap(seal.bbox, at) >= _SAME_SEAL)
    return sorted(there, key=lambda seal: -seal.area)


def find_the_seal(
    models: Models, cut_out: bool, item: tuple[Entry, Path, str]
) -> tuple[int, Floats, str | None]:
    """Its frame and outline, and a note if there was a choice."""
    entry, path, _ = item
    if entry.outline:
        for _ in read_frames(path, scale=0, only={entry.frame}):
            return entry.frame, np.array(entry.outline), None
        raise UnreadableError(f"it has no frame {entry.frame}")
    findings = jobs.examine(models, path, cut_out, described=False).segmented.findings
    frames = {finding.detection: finding.frame for finding in findings}
    seals = seals_by_size(frames)
    if not seals:
        raise UnreadableError(
            "found no seal. If the photo is cropped to the animal, use --cut-outs"
        )
    largest, *others = (seal for seal in seals if frames[seal] == frames[seals[0]])
    if others and largest.area < _CLEARLY_LARGER * others[0].area:
        raise UnreadableError(
            f"took none of its {len(others) + 1} seals, since none is clearly the largest. Crop it"
            " to one"
        )
    x, y, width, height = largest.bbox
    choice = f"took the largest of {len(others) + 1} seals, {width} x {height} px at {x}, {y}"
    return frames[largest], largest.outline, choice if others else None
