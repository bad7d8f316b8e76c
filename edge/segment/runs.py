"""The segment stage: an ordered run of one camera's photos in, and what each shows out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from edge.errors import UnreadableError
from edge.intake.video import read_frames
from edge.segment.detection import SEAL, Detection, count_seals
from edge.segment.framing import Framing, segment_framed
from edge.segment.poses import Poses
from edge.segment.segmenter import Segmenter
from edge.segment.usability import why_unusable

Place = tuple[int, int]  # a photo of the run, and one of its findings


@dataclass(frozen=True)
class Shot:
    path: Path
    framing: Framing = Framing()  # noqa: RUF009 - it is frozen


@dataclass(frozen=True)
class Finding:
    frame: int
    detection: Detection
    pose: Place | None = None  # for a seal, the finding to describe in its stead, or itself
    look: bytes | None = None  # for that finding alone


@dataclass
class Segmented:
    width: int | None = None
    height: int | None = None
    findings: list[Finding] = field(default_factory=list)
    unusable: str | None = None
    error: str | None = None

    @property
    def count(self) -> int | None:
        """For a video, that of its fullest frame. None when the photo cannot tell."""
        if self.error or self.unusable:
            return None
        frames = groupby(self.findings, lambda finding: finding.frame)
        return max((count_seals(one.detection for one in frame) for _, frame in frames), default=0)


def segment_run(
    segmenter: Segmenter, shots: Sequence[Shot], on_frame: Callable[[], object] = lambda: None
) -> list[Segmented]:
    poses: Poses[Place] = Poses()
    results = []
    for index, shot in enumerate(shots):
        try:
            results.append(_segment_shot(segmenter, shot, index, poses, on_frame))
        except UnreadableError as error:
            results.append(Segmented(error=str(error)))
    for index, result in enumerate(results):
        result.findings = [
            replace(one, pose=poses.best_of((index, place)), look=poses.look_of((index, place)))
            for place, one in enumerate(result.findings)
        ]
    return results


def _segment_shot(
    segmenter: Segmenter,
    shot: Shot,
    index: int,
    poses: Poses[Place],
    on_frame: Callable[[], object],
) -> Segmented:
    result = Segmented()
    doubts = []
    longest = round(segmenter.manifest.resize.longest * shot.framing.zoom)
    for frame, picture in read_frames(shot.path, longest):
        result.width, result.height = picture.width, picture.height
        detections = segment_framed(segmenter, picture, shot.framing)
        places = enumerate(detections, len(result.findings))
        poses.see(picture, {(index, place): one for place, one in places if one.label == SEAL})
        result.findings += [Finding(frame, one) for one in detections]
        doubts.append(None if detections else why_unusable(picture.pixels))
        on_frame()
    result.unusable = doubts[0] if all(doubts) else None
    return result
