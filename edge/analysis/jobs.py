"""The analysis stages as jobs for a worker, which loads each model once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from edge.analysis.models import Models
from edge.analysis.worker import still_working
from edge.describe.describer import Wanted, describe_photo
from edge.describe.features import Description
from edge.errors import UnreadableError
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import Picture, read_picture
from edge.segment.detection import Detection
from edge.segment.runs import Finding, Segmented, Shot, segment_run
from edge.vocabulary import SEAL

loaded_segmenter = lru_cache(maxsize=1)(Models.make_segmenter)
loaded_describer = lru_cache(maxsize=1)(Models.make_describer)


@dataclass
class Examined:
    segmented: Segmented
    descriptions: dict[int, Description] = field(default_factory=dict)  # by place in `findings`


def warm_up(models: Models) -> None:
    loaded_segmenter(models)(Picture.of(np.zeros((3, 4, 3), np.uint8)))


def segment(
    models: Models, shots: Sequence[Shot], least_score: float | None = None
) -> list[Segmented]:
    return segment_run(
        loaded_segmenter(models), shots, still_working, models.every_frame, least_score
    )


def describe(models: Models, path: Path, wanted: Sequence[Wanted]) -> list[Description]:
    return describe_photo(loaded_describer(models), path, wanted) if wanted else []


def examine(models: Models, path: Path, cut_out: bool = False, described: bool = True) -> Examined:
    """One file through both stages."""
    segmented = _as_cut_out(path) if cut_out else segment(models, [Shot(path)])[0]
    if segmented.error:
        raise UnreadableError(segmented.error)
    findings = segmented.findings
    chosen = sorted({found.pose[1] for found in findings if found.pose and described})
    wanted = [(findings[place].frame, findings[place].detection.outline) for place in chosen]
    return Examined(segmented, dict(zip(chosen, describe(models, path, wanted), strict=True)))


def _as_cut_out(path: Path) -> Segmented:
    picture = read_picture(path, longest=800)
    outline = (outline_on_black(picture.pixels) + 0.5) / picture.reduction - 0.5
    finding = Finding(0, Detection(SEAL, 1.0, outline), (0, 0))
    return Segmented(picture.width, picture.height, [finding])
