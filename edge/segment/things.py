"""Judge things, not frames.

The cheap network proposes in every frame. A proposed thing is judged unless it has just been
judged and has not changed since. An animal that was proposed in one frame is sought in the frames
before and after, for as long as it is there. At the end, all the judgements of one thing share
their evidence: those in one place, and alike in appearance. How long a thing stays says nothing
of what it is.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.segment.detection import Detection, Evidence, corner_overlaps
from edge.segment.framing import Framing
from edge.segment.judging import CONCEIVABLE, SURE, Judge, Judgement
from edge.segment.outlines import is_scrap_of, trace_outlines
from edge.segment.proposals import Proposal, propose

_DETAIL = 1.5  # a photo is decoded this much larger than the proposer needs, for the judge
_MOST_IN_A_FRAME = 64  # judgements, for each tile
_LIKELY = 0.6  # a proposer's score from which a quick look would seldom save anything
_SAME_PLACE = 0.5  # overlap of boxes
_REPEAT = 0.7  # a proposal that overlaps a judged animal this much is that animal
_GLANCE = 32  # px along each side of the view by which a change is noticed
_UNCHANGED = 0.9  # correlation of two such views
_SURPRISE = 0.2  # a rise in the proposer's score that calls for the judge, however alike the views
_FRAMES_IF_SURE, _FRAMES_IN_DOUBT = 30, 3  # for which a judgement stands
_SHARED_AMONG = 500  # judgements before and after, which bounds the work for a long video


@dataclass(frozen=True, eq=False)
class _Thing:
    """As it was when it was judged."""

    judgement: Judgement
    proposal: Proposal
    glance: Floats
    step: int
    followed: bool  # it has once seemed an animal, so it is sought in the frames before and after

    @property
    def kind(self) -> int:
        return int(self.judgement.logits[:-1].argmax())

    def stands_at(self, step: int) -> bool:
        in_doubt = CONCEIVABLE <= self.judgement.chance < SURE
        return abs(step - self.step) < (_FRAMES_IN_DOUBT if in_doubt else _FRAMES_IF_SURE)


@dataclass(frozen=True)
class _Frame:
    view: tuple[int, int, Framing]  # things are compared only between frames of one view
    outlines: dict[_Thing, Floats]  # of all that may be animals


class JudgingSegmenter:
    def __init__(
        self, proposer: Network[SegmenterManifest], judge: Judge, threshold: float | None = None
    ) -> None:
        self.proposer, self.judge = proposer, judge
        self.manifest = proposer.manifest
        self.threshold = self.manifest.threshold if threshold is None else threshold
        self.longest = round(_DETAIL * self.manifest.resize.longest)

    def __call__(self, picture: Picture, least_score: float | None = None) -> list[Detection]:
        least_score = self.threshold if least_score is None else least_score
        found = self.watch(least_score).see(picture, Framing())
        kept = (detection for detection in found if detection.score >= least_score)
        return sorted(kept, key=lambda detection: -detection.score)

    def watch(self, least_score: float, every_frame: bool = False) -> "_Watch":
        return _Watch(self, every_frame)


class _Watch:
    def __init__(self, segmenter: JudgingSegmenter, every_frame: bool) -> None:
        self._segmenter = segmenter
        self._every_frame = every_frame
        self._known: list[_Thing] = []
        self._judgements: list[Judgement] = []
        self._frames: list[_Frame] = []
        self.carried = False

    def see(self, picture: Picture, framing: Framing) -> list[Detection]:
        step, view = len(self._frames), (picture.width, picture.height, framing)
        last = self._frames[-1] if step and self._frames[-1].view == view else None
        self._known = [thing for thing in self._known if last and thing.stands_at(step)]
        self.carried = False
        least_score = self._segmenter.judge.settings.least_proposal
        proposals = propose(self._segmenter.proposer, picture, framing, least_score)
        animals: list[_Thing] = []
        for proposal in proposals[: _MOST_IN_A_FRAME * framing.tiles**2]:
            if not _overlapping(proposal.box, animals, _REPEAT):
                known = self._unchanged(picture, proposal, step, self._known)
                thing = known or self._judged(picture, proposal, step, proposal.score >= _LIKELY)
                if (
                    thing.followed or thing.judgement.chance >= CONCEIVABLE
                ) and thing not in animals:
                    animals.append(thing)
        if last:
            animals += self._sought(picture, step, _lost(last, animals))
        unchanged = last and set(animals) == set(last.outlines)
        self._frames.append(last if last and unchanged else self._outlined(view, animals))
        return self._candidates(step)

    def wants_again(self, step: int) -> bool:
        frame, later = self._frames[step : step + 2]
        return frame.view == later.view and bool(_lost(later, frame.outlines))

    def see_again(self, step: int, picture: Picture) -> list[Detection] | None:
        frame, later = self._frames[step : step + 2]
        if not (found := self._sought(picture, step, _lost(later, frame.outlines))):
            return None
        self._frames[step] = self._outlined(frame.view, [*frame.outlines, *found])
        return self._candidates(step)

    def settle(self) -> list[list[Detection]]:
        judgements = self._judgements
        boxes = np.reshape([judgement.box for judgement in judgements], (-1, 4))
        vectors = np.array([judgement.signature.vector for judgement in judgements])
        logits = np.array([judgement.logits for judgement in judgements])
        embeddings = np.array([judgement.embedding for judgement in judgements])
        outlined = {thing.judgement for frame in self._frames for thing in frame.outlines}
        shared = {}
        for place, judgement in enumerate(judgements):
            if judgement in outlined:
                near = slice(max(0, place - _SHARED_AMONG), place + _SHARED_AMONG)
                same = corner_overlaps(judgement.box, boxes[near]) >= _SAME_PLACE
                same &= vectors[near] @ vectors[place] >= judgement.signature.least_cosine
                same[place - near.start] = True
                shared[judgement] = replace(
                    judgement,
                    logits=logits[near][same].mean(0),
                    embedding=embeddings[near][same].mean(0),
                )
        return [
            [
                self._detection(shared[thing.judgement], outline)
                for thing, outline in frame.outlines.items()
            ]
            for frame in self._frames
        ]

    def _sought(self, picture: Picture, step: int, lost: list[_Thing]) -> list[_Thing]:
        """Those of a neighbouring frame's animals that are here too, though not proposed."""
        found = []
        for animal in lost:
            proposal = Proposal(animal.judgement.box, 0)
            known = self._unchanged(picture, proposal, step, [animal])
            thing = known or self._judged(picture, proposal, step, True, animal)
            if thing.followed:
                found.append(thing)
        return found

    def _unchanged(
        self, picture: Picture, proposal: Proposal, step: int, things: list[_Thing]
    ) -> _Thing | None:
        for thing in _overlapping(proposal.box, [] if self._every_frame else things[::-1]):
            if (
                thing.stands_at(step)
                and proposal.score - thing.proposal.score < _SURPRISE
                and _glance(picture, thing.judgement.window) @ thing.glance >= _UNCHANGED
            ):
                self.carried = True
                return thing
        return None

    def _judged(
        self,
        picture: Picture,
        proposal: Proposal,
        step: int,
        likely: bool,
        sought: _Thing | None = None,
    ) -> _Thing:
        judgement = self._segmenter.judge(picture, proposal.box, likely)
        signature = judgement.signature
        followed = judgement.chance > 0.5 or bool(
            sought
            and signature.vector @ sought.judgement.signature.vector >= signature.least_cosine
        )
        if not followed and judgement.chance < CONCEIVABLE:  # their masks would fill memory
            judgement = replace(judgement, mask=judgement.mask[:0].copy(), box=proposal.box)
        self._judgements.append(judgement)
        self._known.append(
            _Thing(judgement, proposal, _glance(picture, judgement.window), step, followed)
        )
        return self._known[-1]

    def _outlined(self, view: tuple[int, int, Framing], animals: list[_Thing]) -> _Frame:
        if not animals:
            return _Frame(view, {})
        animals = sorted(animals, key=lambda thing: -thing.judgement.chance * thing.judgement.fit)
        extent = np.array(view[:2])
        longest = min(1.25 * view[2].zoom, 3) * self._segmenter.manifest.resize.longest
        width, height = np.ceil(extent * longest / extent.max()).astype(int).tolist()
        scale = (width, height) / extent
        windows = np.array([thing.judgement.window for thing in animals]) * np.tile(scale, 2)
        masks = np.array([thing.judgement.mask for thing in animals]) / np.float32(255)
        outlines: dict[_Thing, Floats] = {}
        for place, traced in trace_outlines(windows, masks, (width, height)):
            animal, outline = animals[place], (traced / scale).round(1)
            alike = (body for other, body in outlines.items() if other.kind == animal.kind)
            if not any(is_scrap_of(outline, body) for body in alike):
                outlines[animal] = outline
        return _Frame(view, outlines)

    def _candidates(self, step: int) -> list[Detection]:
        outlines = self._frames[step].outlines
        return [self._detection(thing.judgement, outline) for thing, outline in outlines.items()]

    def _detection(self, judgement: Judgement, outline: Floats) -> Detection:
        label = self._segmenter.manifest.classes[int(judgement.logits[:-1].argmax())]
        evidence = Evidence(judgement.embedding, judgement.logits)
        return Detection(label, judgement.score, outline, judgement.signature, evidence)


def _overlapping(box: Floats, things: list[_Thing], least: float = _SAME_PLACE) -> list[_Thing]:
    boxes = np.reshape([thing.judgement.box for thing in things], (-1, 4))
    return list(compress(things, corner_overlaps(box, boxes) >= least))


def _lost(neighbour: _Frame, animals: Iterable[_Thing]) -> list[_Thing]:
    """The neighbour's followed things whose place holds no followed thing of `animals`."""
    followed = [thing for thing in animals if thing.followed]
    return [
        thing
        for thing in neighbour.outlines
        if thing.followed and not _overlapping(thing.judgement.box, followed)
    ]


def _glance(picture: Picture, window: Floats) -> Floats:
    """A unit vector that does not change with the brightness, or with its slope."""
    left, top, right, bottom = (window * np.tile(picture.reduction, 2)).round().astype(int)
    stride = max(1, min(right - left, bottom - top) // (3 * _GLANCE))
    part: Pixels = picture.pixels[top:bottom:stride, left:right:stride, 1]
    grey = cv2.resize(part, (_GLANCE, _GLANCE), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (11, 11))).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-3))
