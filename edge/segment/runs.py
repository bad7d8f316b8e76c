"""The segment stage: an ordered run of one camera's photos in, and what each shows out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from edge.errors import UnreadableError
from edge.media.pixels import Picture
from edge.media.video import read_frames
from edge.segment.appearance import Appearance
from edge.segment.detection import Detection, count_seals
from edge.segment.framing import Framing
from edge.segment.poses import Poses
from edge.segment.segmenter import Segmenter
from edge.segment.usability import why_unusable
from edge.vocabulary import SEAL

Place = tuple[int, int]  # a photo of the run, and one of its findings
Candidate = tuple[int, int]  # a picture that was watched, and one of the things seen in it


@dataclass(frozen=True)
class Shot:
    path: Path
    framing: Framing = Framing()  # noqa: RUF009 - it is frozen


@dataclass(frozen=True)
class Finding:
    frame: int
    detection: Detection
    pose: Place | None = None  # for a seal, the finding to describe in its stead, or itself
    appearance: bytes | None = None  # for that finding alone


@dataclass
class Segmented:
    width: int | None = None
    height: int | None = None
    findings: list[Finding] = field(default_factory=list)
    unusable: str | None = None
    error: str | None = None
    carried: bool = False  # something in it had not changed, and was not judged again

    @property
    def count(self) -> int | None:
        """For a video, that of its fullest frame. None when the photo cannot tell."""
        if self.error or self.unusable:
            return None
        frames = groupby(self.findings, lambda finding: finding.frame)
        return max(
            (count_seals(seen.detection for seen in frame) for _, frame in frames), default=0
        )


def segment_run(
    segmenter: Segmenter,
    shots: Sequence[Shot],
    on_frame: Callable[[], object] = lambda: None,
    every_frame: bool = False,
    least_score: float | None = None,
) -> list[Segmented]:
    """`least_score` lets through detections below the threshold, for scoring."""
    least_scores = _least_scores(segmenter, least_score)
    watch = segmenter.watch(min(least_scores.values()), every_frame)
    poses: Poses[Candidate] = Poses()
    results = [Segmented() for _ in shots]
    seen: list[tuple[int, int]] = []  # the photo and the frame of each picture that was watched
    for index, (shot, result) in enumerate(zip(shots, results, strict=True)):
        on_frame()
        doubts = []
        try:
            for frame, picture in _frames_of(segmenter, shot):
                candidates = enumerate(watch.see(picture, shot.framing))
                poses.see(picture, {(len(seen), place): found for place, found in candidates})
                seen.append((index, frame))
                result.width, result.height = picture.width, picture.height
                result.carried |= watch.carried
                doubts.append(why_unusable(picture.pixels))
                on_frame()
            result.unusable = doubts[0] if all(doubts) else None
        except UnreadableError as error:
            results[index] = Segmented(error=str(error))

    for step in reversed(range(len(seen) - 1)):
        index, frame = seen[step]
        # A video's later frames would each take a pass through the whole file.
        if frame == 0 and watch.wants_again(step):
            on_frame()
            with suppress(UnreadableError):  # it has gone meanwhile, and keeps its first result
                for _, picture in _frames_of(segmenter, shots[index], only=[0]):
                    candidates = enumerate(watch.see_again(step, picture) or ())
                    poses.see(picture, {(step, place): found for place, found in candidates})
    _add_findings(results, seen, watch.settle(), poses, least_scores)
    return results


def _least_scores(segmenter: Segmenter, for_all: float | None) -> dict[str, float]:
    """By class. A lab's threshold is for seals, and must not change which photos show people."""
    if for_all is not None:
        return dict.fromkeys(segmenter.manifest.classes, for_all)
    usual = dict.fromkeys(segmenter.manifest.classes, segmenter.manifest.threshold)
    return usual | {SEAL: segmenter.threshold}


def _frames_of(
    segmenter: Segmenter, shot: Shot, only: list[int] | None = None
) -> Iterator[tuple[int, Picture]]:
    return read_frames(shot.path, round(segmenter.longest * shot.framing.zoom), only=only)


def _add_findings(
    results: list[Segmented],
    seen: list[tuple[int, int]],
    candidates: list[list[Detection]],
    poses: Poses[Candidate],
    least_scores: dict[str, float],
) -> None:
    seals: dict[Candidate, Place] = {}
    for step, ((index, frame), detections) in enumerate(zip(seen, candidates, strict=True)):
        result = results[index]
        for place, detection in sorted(enumerate(detections), key=lambda pair: -pair[1].score):
            if detection.score >= least_scores[detection.label] and not result.error:
                if detection.label == SEAL:
                    seals[step, place] = index, len(result.findings)
                result.findings.append(Finding(frame, detection))
                result.unusable = None
    for seal, sharpest in poses.sharpest(seals).items():
        index, place = seals[seal]
        finding = replace(results[index].findings[place], pose=seals[sharpest])
        if seal == sharpest:
            appearance = Appearance(poses.thumbnail(seal), finding.detection.signature)
            finding = replace(finding, appearance=appearance.to_bytes())
        results[index].findings[place] = finding
