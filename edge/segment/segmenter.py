"""What every segmenter offers, and which one a model folder holds."""

from functools import partial
from pathlib import Path
from typing import Protocol

from edge.inference.manifest import JUDGE_FILE, SegmenterManifest
from edge.inference.model import Model
from edge.media.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.framing import Framing
from edge.segment.judging import Judge
from edge.segment.watch import JudgingSegmenter
from edge.segment.whole_frame import WholeFrameSegmenter


class Watch(Protocol):
    """One camera's frames, in order."""

    carried: bool  # whether something in the last frame was known, and not judged again

    def see(self, picture: Picture, framing: Framing) -> list[Detection]:
        """The candidates in this frame. Only their outlines are final."""

    def wants_again(self, step: int) -> bool:
        """Whether the frame after this one has an animal that may have been missed in this one."""

    def see_again(self, step: int, picture: Picture) -> list[Detection] | None:
        """The frame's candidates, if it has gained one."""

    def settle(self) -> list[list[Detection]]:
        """The same candidates, frame by frame, in the light of all the frames."""


class Segmenter(Protocol):
    manifest: SegmenterManifest
    threshold: float
    longest: int  # px of a photo's longer side that it can make use of

    def __call__(self, picture: Picture, least_score: float | None = None) -> list[Detection]:
        """For a photo on its own, surest first. `least_score` stands in for the threshold."""

    def watch(self, least_score: float, every_frame: bool = False) -> Watch: ...


def open_segmenter(folder: Path, threshold: float | None = None) -> Segmenter:
    model = Model(folder, SegmenterManifest)
    if not (judge := model.manifest.judge):
        return WholeFrameSegmenter(model, threshold)
    run_judge = partial(model.run_file, JUDGE_FILE, judge.inputs[0], judge.outputs)
    return JudgingSegmenter(model, Judge(model.manifest, run_judge), threshold)
