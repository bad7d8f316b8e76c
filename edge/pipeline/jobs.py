"""The analysis stages as jobs for a worker, which loads each model once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from edge.config import Config
from edge.describe.cutout import outline_on_black
from edge.describe.describer import Describer, Wanted, describe_photo
from edge.describe.features import Description
from edge.errors import UnreadableError
from edge.inference.manifest import HardNetManifest, SegmenterManifest
from edge.inference.model import Model
from edge.intake.pixels import read_picture
from edge.pipeline.workers import still_working
from edge.segment.detection import SEAL, Detection
from edge.segment.runs import Finding, Segmented, Shot, segment_run
from edge.segment.segmenter import Segmenter


@dataclass
class Examined:
    segmented: Segmented
    descriptions: dict[int, Description] = field(default_factory=dict)  # by place in `findings`


@dataclass(frozen=True)
class Jobs:
    """Small enough to send to a worker with every job."""

    segmenter_folder: Path
    hardnet_folder: Path
    threshold: float | None = None

    @staticmethod
    def of(config: Config) -> "Jobs":
        return Jobs(config.segmenter, config.hardnet, config.threshold)

    def segment(self, shots: Sequence[Shot]) -> list[Segmented]:
        return segment_run(_loaded(self).segmenter, shots, still_working)

    def describe(self, path: Path, wanted: Sequence[Wanted]) -> list[Description]:
        return describe_photo(_loaded(self).describer, path, wanted) if wanted else []

    def examine(self, path: Path, cut_out: bool = False, describe: bool = True) -> Examined:
        """One file through both stages."""
        segmented = _as_cut_out(path) if cut_out else self.segment([Shot(path)])[0]
        if segmented.error:
            raise UnreadableError(segmented.error)
        findings = segmented.findings
        chosen = sorted({one.pose[1] for one in findings if one.pose and describe})
        wanted = [(findings[place].frame, findings[place].detection.outline) for place in chosen]
        return Examined(segmented, dict(zip(chosen, self.describe(path, wanted), strict=True)))

    def require_models(self) -> None:
        self.segmenter_model().verified_bytes()
        self.hardnet_model().verified_bytes()

    def segmenter_model(self) -> Model[SegmenterManifest]:
        return Model(self.segmenter_folder, SegmenterManifest)

    def hardnet_model(self) -> Model[HardNetManifest]:
        return Model(self.hardnet_folder, HardNetManifest)


class _Stages:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self._jobs.segmenter_model(), self._jobs.threshold)

    @cached_property
    def describer(self) -> Describer:
        return Describer(self._jobs.hardnet_model())


_loaded = lru_cache(maxsize=1)(_Stages)


def _as_cut_out(path: Path) -> Segmented:
    picture = read_picture(path, longest=800)
    outline = (outline_on_black(picture.pixels) + 0.5) / picture.reduction
    return Segmented(
        picture.width, picture.height, [Finding(0, Detection(SEAL, 1.0, outline), (0, 0))]
    )
