"""What `detect` and `identify` say of a photo. Nothing is stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from edge.analysis.jobs import Examined, examine
from edge.analysis.models import Models
from edge.analysis.refitted import without_dismissed
from edge.analysis.workers import Workers
from edge.config import Config
from edge.describe.quality import quality_of
from edge.drawing import LONGEST_SIDE, Pictured, draw_outlines
from edge.errors import EdgeError, UnreadableError
from edge.match.ranking import SHOWN, MatchVerdict, kept_apart
from edge.media.capture import read_capture
from edge.media.listing import find_photos
from edge.media.video import read_frames
from edge.progress import tracked
from edge.segment.runs import Finding, Segmented
from edge.store import refits
from edge.text import storable

if TYPE_CHECKING:  # `detect` starts sooner without the matcher
    from edge.analysis.known import KnownSeals


@dataclass
class NamedCandidate(Pictured):
    individual: str
    score: float
    spots: int  # matched keypoints
    catalogue_photo: str | None  # None for an unreviewed sighting of a stranger
    catalogue_photo_id: int | None
    view: str | None
    _compare: Callable[[], Pictured] = field(repr=False, compare=False)

    def picture(self) -> Image.Image:
        """The seal beside this individual's photo, with the keypoints that match."""
        return self._compare().picture()


@dataclass
class DetectionResult:
    label: str
    score: float
    frame: int
    bbox: list[int]
    outline: list[list[float]] = field(repr=False)
    verdict: str | None = None
    reason: str | None = None
    grade: float | None = None
    quality: str | None = None
    view: str | None = None
    candidates: list[NamedCandidate] = field(default_factory=list)

    @property
    def caption(self) -> str:
        known = self.verdict == MatchVerdict.LIKELY_KNOWN
        return f"{self.candidates[0].individual}?" if known else f"{self.label} {self.score:.2f}"


@dataclass
class PhotoResult(Pictured):
    path: str
    taken_at: str | None
    width: int | None
    height: int | None
    status: str
    reason: str | None
    count: int | None
    detections: list[DetectionResult]
    _file: Path = field(repr=False)

    def picture(self, numbered: bool = False) -> Image.Image:
        """With its outlines. A video is drawn at its fullest frame."""
        frames = Counter(detection.frame for detection in self.detections)
        frame = max(frames, key=frames.__getitem__, default=0)
        shown = [
            (seen.label, seen.outline, f"{index} {seen.label}" if numbered else seen.caption)
            for index, seen in enumerate(self.detections, 1)
            if seen.frame == frame
        ]
        return draw_outlines(next(read_frames(self._file, LONGEST_SIDE, only={frame}))[1], shown)

    def as_json(self, identified: bool) -> dict[str, Any]:
        detections = [_public(detection) for detection in self.detections]
        for detection in detections:
            if not detection["verdict"]:
                del detection["verdict"], detection["reason"]
                del detection["grade"], detection["quality"], detection["view"]
            candidates = list(map(_public, detection.pop("candidates")))
            detection |= {"candidates": candidates} if identified else {}
        return _public(self) | {"detections": detections}


def inspect_photos(
    config: Config,
    paths: Sequence[Path],
    known: "KnownSeals | None" = None,
    cut_outs: bool = False,
    leave_out: Sequence[Path] = (),
) -> Iterator[PhotoResult]:
    """With `known`, each seal gets candidates."""
    if not (files := list(find_photos(paths, videos=True, leave_out=leave_out))):
        raise EdgeError(f"found no photos in {', '.join(map(str, paths))}")
    models, refit = Models.of(config), refits.model_in_use(config.data)
    job = partial(examine, models, cut_out=cut_outs, described=known is not None)
    reader = models.feature_reader() if refit else None
    with Workers.of(config, len(files)) as workers:
        for path, outcome in tracked(workers.each(job, files), "Looking", len(files)):
            if isinstance(outcome, UnreadableError):
                outcome = Examined(Segmented(error=str(outcome)))
            elif refit and reader:
                outcome = without_dismissed(outcome, reader, refit)
            yield photo_result(path, outcome, known)


def photo_result(path: Path, examined: Examined, known: "KnownSeals | None") -> PhotoResult:
    segmented = examined.segmented
    detections = list(map(_detection_result, segmented.findings))
    if known:
        _identify(path.absolute(), examined, detections, known)
    return PhotoResult(
        path=storable(str(path)),
        taken_at=read_capture(path).taken_at,
        width=segmented.width,
        height=segmented.height,
        status="failed" if segmented.error else "unusable" if segmented.unusable else "done",
        reason=segmented.error or segmented.unusable,
        count=segmented.count,
        detections=detections,
        _file=path.absolute(),
    )


def _detection_result(finding: Finding) -> DetectionResult:
    detection = finding.detection
    outline = detection.outline.astype(float).round(1).tolist()
    return DetectionResult(
        detection.label, round(detection.score, 4), finding.frame, [*detection.bbox], outline
    )


def _identify(
    path: Path, examined: Examined, detections: list[DetectionResult], known: "KnownSeals"
) -> None:
    known.refresh()
    in_pose = defaultdict(list)
    for finding, detection in zip(examined.segmented.findings, detections, strict=True):
        in_pose[finding.pose and finding.pose[1]].append(detection)
    poses = examined.descriptions
    rankings = [known.matcher(pose.as_queries, SHOWN + len(poses) - 1) for pose in poses.values()]
    frames = [{detection.frame for detection in in_pose[pose]} for pose in poses]
    for pose, candidates in zip(poses, kept_apart(rankings, frames), strict=True):
        grade, view = poses[pose].grade, known.view_of(candidates, poses[pose].view)
        verdict, reason = known.judge(candidates, view, grade, poses[pose].flaw)
        named = []
        for candidate in candidates:
            photo = known.photo(candidate.photo)
            support = photo.source_path, photo.id, photo.view
            compare = partial(known.compare, path, examined, pose, photo.id)
            named.append(
                NamedCandidate(
                    photo.individual, candidate.score, candidate.keypoints, *support, compare
                )
            )
        for detection in in_pose[pose]:
            detection.verdict, detection.reason, detection.candidates = str(verdict), reason, named
            detection.grade, detection.quality, detection.view = grade, quality_of(grade or 0), view


def _public(result: object) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if not name.startswith("_")}
