"""Let the segmenter outline photos whose content is known, to learn from its own mistakes."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from edge.analysis.jobs import segment
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.reports.coco_file import OutlinedPhoto
from edge.segment.detection import Detection
from edge.segment.runs import Segmented, Shot
from edge.vocabulary import SEAL

MINED = ("stone", "other_animal", SEAL)  # a stone is anything that should give no detection
Warn = Callable[[str], None]
_DOUBTFUL = 0.3
_SURE = 0.6


def mine_photos(
    workers: Workers,
    models: Models,
    paths: Sequence[Path],
    label: str,
    root: Path,
    warn: Warn,
) -> Iterator[OutlinedPhoto | None]:
    """None for a photo with nothing to learn from. Doubtful animals become regions to ignore."""
    job = partial(segment, replace(models, threshold=_DOUBTFUL), least_score=_DOUBTFUL)
    for (shot,), outcome in workers.each(job, ([Shot(path)] for path in paths)):
        found = Segmented(error=str(outcome)) if isinstance(outcome, Exception) else outcome[0]
        if found.error:
            warn(f"{shot.path} is left out: {found.error}")
        outlines = [_as_label(finding.detection, label) for finding in found.findings]
        name = os.path.relpath(shot.path, root)
        useful = any(one.label == label and not more["iscrowd"] for one, more in outlines)
        yield OutlinedPhoto(name, found.width or 0, found.height or 0, outlines) if useful else None


def _as_label(detection: Detection, label: str) -> tuple[Detection, dict[str, Any]]:
    ignored = detection.score < _SURE
    if detection.label == SEAL and label in ("stone", "person"):
        # Among stones it is surely a mistake. Beside a person, nobody has said what it is.
        ignored = label == "person"
    relabelled = {"stone": (SEAL,), "person": ()}.get(label, (SEAL, "other_animal"))
    return (
        replace(detection, label=label) if detection.label in relabelled else detection,
        {"score": round(detection.score, 3), "iscrowd": int(ignored)},
    )
