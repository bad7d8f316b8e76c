"""The segment stage: an ordered run of one camera's photos in, and what each shows out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from edge.errors import UnreadableError
from edge.media.pixels import Picture, read_picture
from edge.media.video import read_frames
from edge.segment.change import GLIMPSE, Glimpse, Tolerance
from edge.segment.detection import Detection, count_seals
from edge.segment.framing import Framing, segment_framed
from edge.segment.poses import Poses
from edge.segment.segmenter import Segmenter
from edge.segment.usability import why_unusable
from edge.vocabulary import SEAL

Place = tuple[int, int]  # a photo of the run, and one of its findings
_CLOSE_CALL = 0.07  # a score this near the threshold may fall either way in the next frame
_PLAIN_CHANGE = 1.5  # times what is allowed; it shows that this is when something happened
_MOST_CARRIED = 23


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
    carried_from: int | None = None  # the photo of the run that was segmented in its stead
    close_call: bool = False

    @property
    def count(self) -> int | None:
        """For a video, that of its fullest frame. None when the photo cannot tell."""
        if self.error or self.unusable:
            return None
        frames = groupby(self.findings, lambda finding: finding.frame)
        return max((count_seals(one.detection for one in frame) for _, frame in frames), default=0)

    @property
    def labels(self) -> list[str]:
        return sorted(one.detection.label for one in self.findings)


class Run:
    """A frame in which nothing has changed takes the result of the last one that was segmented.

    Stillness alone never decides: the first and last frames, and one in every 24, are segmented,
    and if one of those holds a surprise, so are the frames before it.
    """

    def __init__(
        self,
        segmenter: Segmenter,
        shots: Sequence[Shot],
        on_frame: Callable[[], object] = lambda: None,
    ) -> None:
        self._segmenter = segmenter
        self._shots = shots
        self._on_frame = on_frame
        self._results: list[Segmented] = []
        self._poses: Poses[Place] = Poses()
        self._tolerance = Tolerance()
        self._reference: tuple[int, Glimpse] | None = None

    def segment(self, every_frame: bool = False) -> list[Segmented]:
        for index in range(len(self._shots)):
            self._on_frame()
            try:
                self._results.append(
                    self._in_full(index)[0]
                    if every_frame or len(self._shots) < 3
                    else self._next(index)
                )
            except UnreadableError as error:
                self._results.append(Segmented(error=str(error)))
        for index, result in enumerate(self._results):
            source = index if result.carried_from is None else result.carried_from
            result.findings = [
                replace(
                    one,
                    pose=self._poses.best_of((source, place)),
                    look=self._poses.look_of((index, place)),
                )
                for place, one in enumerate(result.findings)
            ]
        return self._results

    def _next(self, index: int) -> Segmented:
        shot = self._shots[index]
        if self._reference is None:
            result, picture = self._in_full(index)
            self._reference = index, Glimpse.of(picture, shot.framing)
            return result
        source, before = self._reference
        known = self._results[source]
        due = known.close_call or index - source > _MOST_CARRIED or index == len(self._shots) - 1
        seen = self._in_full(index) if due else None
        picture = seen[1] if seen else read_picture(shot.path, round(GLIMPSE * shot.framing.zoom))
        glimpse = Glimpse.of(picture, shot.framing)
        change = self._tolerance.excess(before, glimpse)
        if change < 1 and not due:
            unusable = None if known.findings else why_unusable(picture.pixels)
            return replace(known, unusable=unusable, carried_from=source)
        result, _ = seen or self._in_full(index)
        if result.labels == known.labels:
            self._tolerance.learn(
                before, glimpse, (one.detection for one in known.findings + result.findings)
            )
        elif change < _PLAIN_CHANGE:
            self._look_back(source, index)
        self._reference = index, glimpse
        return result

    def _look_back(self, source: int, index: int) -> None:
        """What has just been seen may have come earlier, too faintly to be noticed."""
        for earlier in range(index - 1, source, -1):
            if self._results[earlier].carried_from is None:
                continue
            result, _ = self._in_full(earlier)
            self._results[earlier] = result
            if result.labels == self._results[source].labels:
                return

    def _in_full(self, index: int) -> tuple[Segmented, Picture]:
        """With its last frame's pixels."""
        shot, threshold = self._shots[index], self._segmenter.threshold
        result = Segmented()
        doubts = []

        def segment(picture: Picture) -> list[Detection]:
            return self._segmenter(picture, threshold - _CLOSE_CALL)

        for frame, picture in read_frames(
            shot.path, round(self._segmenter.manifest.resize.longest * shot.framing.zoom)
        ):
            result.width, result.height = picture.width, picture.height
            found = segment_framed(segment, picture, shot.framing)
            result.close_call |= any(
                one.label == SEAL and one.score < threshold + _CLOSE_CALL for one in found
            )
            detections = [one for one in found if one.score >= threshold]
            places = enumerate(detections, len(result.findings))
            self._poses.see(
                picture, {(index, place): one for place, one in places if one.label == SEAL}
            )
            result.findings += [Finding(frame, one) for one in detections]
            doubts.append(None if detections else why_unusable(picture.pixels))
            self._on_frame()
        result.unusable = doubts[0] if all(doubts) else None
        return result, picture
