"""Judge things, not frames.

The cheap network proposes in every frame. A proposed thing is judged unless it has just been
judged and has not changed since. An animal that was found in one frame is sought in the frames
before and after, for as long as it is there. At the end, all the judgements of one thing share
their evidence. How long a thing stays says nothing of what it is.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from edge.arrays import Floats
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.segment.detection import Detection, Evidence, corner_overlaps
from edge.segment.evidence import NEARBY, SAME_PLACE, Judgements
from edge.segment.framing import Framing
from edge.segment.glances import Body, glance
from edge.segment.judging import CONCEIVABLE, Judge, Judgement
from edge.segment.proposals import LARGE, Proposal, is_worth_judging, may_be_worth_judging, propose
from edge.segment.things import Thing, is_part_of, outlines_of, overlapping

_View = tuple[int, int, Framing]  # the width and height, and what is looked at
_DETAIL = 1.5  # a photo is decoded this much larger than the proposer needs, for the judge
_MOST_IN_A_FRAME = 64  # judgements, for each tile
_FRAMES_A_SPARE_LOOK = 2
_PATIENCE = 4  # frames for which a faint animal is sought after it was last seen
_SAME_OUTLINE = 0.9  # overlap of boxes
_UNCHANGED = 0.9  # correlation of two glances
# Correlations of two views of a body. The ground where a seal has lain stays below both.
_UNMOVED, _STILL_THERE = 0.85, 0.65
_PERHAPS_THERE = 0.5  # enough to tell the judge where to look after a knock, and no more
_SURPRISE = 0.2  # a rise in the proposer's score that calls for the judge, however alike the views


@dataclass(frozen=True)
class _Frame:
    view: _View  # things are compared only between frames of one view
    outlines: dict[Thing, Floats]  # of all that may be animals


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

    def watch(self, least_score: float, every_frame: bool = False) -> "JudgingWatch":
        return JudgingWatch(self, every_frame)


class JudgingWatch:
    def __init__(self, segmenter: JudgingSegmenter, every_frame: bool) -> None:
        self._segmenter = segmenter
        self._every_frame = every_frame
        self._known: list[Thing] = []
        self._judgements = Judgements()
        self._frames: list[_Frame] = []
        self._proposals: list[Proposal] = []  # of the latest frame
        self._disturbed: set[Judgement] = set()  # a seal may just have lain down on these
        self.carried = False

    def see(self, picture: Picture, framing: Framing) -> list[Detection]:
        step, view = len(self._frames), (picture.width, picture.height, framing)
        last = self._frames[-1] if step and self._frames[-1].view == view else None
        proposals = propose(self._segmenter.proposer, picture, framing)
        del proposals[_MOST_IN_A_FRAME * framing.tiles**2 :]
        arrivals, self._proposals = _arrivals(proposals, self._proposals), proposals
        self._disturbed = {
            thing.judgement
            for thing in (*self._known, *(last.outlines if last else ()))
            if thing.may_be_animal and any(is_part_of(box, [thing]) for box in arrivals)
        }
        self._known = [thing for thing in self._known if last and self._stands(thing, step)]
        self.carried = False
        animals, passed_over = self._proposed(picture, step, last)
        before = self._frames[: -_PATIENCE - 1 : -1]
        animals += self._sought(picture, step, _lost(view, animals, before))
        if last and step % _FRAMES_A_SPARE_LOOK == 0:
            animals += self._overlooked(picture, step, passed_over, animals)
        unchanged = last and set(animals) == set(last.outlines)
        self._frames.append(last if last and unchanged else self._outlined(view, animals))
        return self._candidates(step)

    def wants_again(self, step: int) -> bool:
        return bool(self._missed_at(step))

    def see_again(self, step: int, picture: Picture) -> list[Detection] | None:
        frame = self._frames[step]
        if not (found := self._sought(picture, step, self._missed_at(step))):
            return None
        self._frames[step] = self._outlined(frame.view, [*frame.outlines, *found])
        return self._candidates(step)

    def settle(self) -> list[list[Detection]]:
        outlined = {thing.judgement for frame in self._frames for thing in frame.outlines}
        shared = self._judgements.shared(outlined)
        return [
            [
                self._detection(shared[thing.judgement], outline)
                for thing, outline in frame.outlines.items()
            ]
            for frame in self._frames
        ]

    def _missed_at(self, step: int) -> list[Thing]:
        frame, *later = self._frames[step : step + 1 + _PATIENCE]
        return _lost(frame.view, frame.outlines, later)

    def _proposed(
        self, picture: Picture, step: int, last: _Frame | None
    ) -> tuple[list[Thing], list[Proposal]]:
        """What may be animals, and the proposals that were too faint to judge."""
        proposer = self._segmenter.proposer
        least_score = self._segmenter.judge.settings.least_proposal
        followed = [animal for animal in last.outlines if animal.followed] if last else []
        animals = [still for animal in followed if (still := self._unmoved(picture, animal, step))]
        passed_over = []
        for proposal in self._proposals:
            if not may_be_worth_judging(picture, proposal, least_score):
                passed_over.append(proposal)
            elif not is_part_of(proposal.box, animals):
                thing = self._unchanged(picture, proposal)
                if not thing and is_worth_judging(proposer, picture, proposal, least_score):
                    before = overlapping(proposal.box, followed, NEARBY)
                    thing = self._judged(picture, proposal, step, next(iter(before), None))
                if not thing:
                    passed_over.append(proposal)
                elif thing.may_be_animal and not overlapping(thing.box, animals, _SAME_OUTLINE):
                    animals.append(thing)
        return animals, passed_over

    def _overlooked(
        self, picture: Picture, step: int, faint: list[Proposal], animals: list[Thing]
    ) -> list[Thing]:
        """Judges one faint thing. A dark seal may never be more than faint, but it stays, so its
        turn comes. Small things, and places that have been dismissed, wait longer."""

        def urgency(proposal: Proposal) -> float:
            suspicion = proposal.score * min(proposal.share_of(picture), LARGE)
            return suspicion / (1 + self._judgements.dismissals_at(proposal.box))

        for proposal in sorted(faint, key=urgency, reverse=True):
            if not is_part_of(proposal.box, animals, NEARBY):
                thing = self._judged(picture, proposal, step)
                return [thing] if thing.may_be_animal else []
        return []

    def _sought(self, picture: Picture, step: int, lost: list[Thing]) -> list[Thing]:
        """Those of a neighbouring frame's animals that are here too, though not proposed. One whose
        body still shows is here, whatever the judge makes of this frame."""
        found = []
        for animal in lost:
            if still := self._unmoved(picture, animal, step):
                found.append(still)
                continue
            still = animal.found_in(picture, _STILL_THERE)
            likeliest = still or animal.found_in(picture, _PERHAPS_THERE) or animal
            thing = self._judged(picture, Proposal(likeliest.box, 0), step, animal)
            found += [thing] if thing.followed else [still] if still else []
        return found

    def _stands(self, thing: Thing, step: int) -> bool:
        undisturbed = thing.judgement not in self._disturbed
        return thing.stands_at(step) and undisturbed and not self._every_frame

    def _unmoved(self, picture: Picture, animal: Thing, step: int) -> Thing | None:
        still = animal.found_in(picture, _UNMOVED) if self._stands(animal, step) else None
        self.carried |= bool(still)
        return still

    def _unchanged(self, picture: Picture, proposal: Proposal) -> Thing | None:
        for thing in overlapping(proposal.box, self._known[::-1]):
            if (
                proposal.score - thing.proposal.score < _SURPRISE
                and glance(picture, thing.judgement.window) @ thing.glance >= _UNCHANGED
            ):
                self.carried = True
                return thing
        return None

    def _judged(
        self, picture: Picture, proposal: Proposal, step: int, animal: Thing | None = None
    ) -> Thing:
        """`animal` lay about here in a neighbouring frame, and may be this thing."""
        sought = animal.judgement.signature if animal else None
        judgement = self._segmenter.judge(picture, proposal.box, sought)
        alike = bool(sought and sought.is_like(judgement.signature))
        followed = alike or judgement.chance > 0.5
        body = (
            Body.of(picture, judgement.box, judgement.mask, judgement.window) if followed else None
        )
        if dismissed := not body and judgement.chance < CONCEIVABLE:  # masks would fill memory
            judgement = replace(judgement, mask=judgement.mask[:0].copy(), box=proposal.box)
        same = alike or (animal and animal.found_in(picture, _STILL_THERE))
        self._judgements.add(judgement, animal.judgement if animal and same else None, dismissed)
        thing = Thing(judgement, proposal, glance(picture, judgement.window), step, body)
        self._known.append(thing)
        return thing

    def _outlined(self, view: _View, animals: list[Thing]) -> _Frame:
        longest = min(1.25 * view[2].zoom, 3) * self._segmenter.manifest.resize.longest
        return _Frame(view, outlines_of(animals, np.array(view[:2]), longest))

    def _candidates(self, step: int) -> list[Detection]:
        outlines = self._frames[step].outlines
        return [self._detection(thing.judgement, outline) for thing, outline in outlines.items()]

    def _detection(self, judgement: Judgement, outline: Floats) -> Detection:
        label = self._segmenter.manifest.classes[int(judgement.logits[:-1].argmax())]
        evidence = Evidence(judgement.embedding, judgement.logits)
        return Detection(label, judgement.score, outline, judgement.signature, evidence)


def _arrivals(proposals: list[Proposal], earlier: list[Proposal]) -> list[Floats]:
    """The boxes that the proposer is much surer of than it was in the frame before."""
    boxes = np.reshape([proposal.box for proposal in earlier], (-1, 4))
    scores = np.array([proposal.score for proposal in earlier])
    return [
        box
        for box, score in proposals
        if score > 2 * _SURPRISE
        and score - _SURPRISE > scores[corner_overlaps(box, boxes) >= SAME_PLACE].max(initial=0)
    ]


def _lost(view: _View, animals: Iterable[Thing], neighbours: list[_Frame]) -> list[Thing]:
    """The followed things of the neighbours, nearest first, whose place holds no followed thing of
    `animals`. The proposer would not notice a faint one again, so that is sought for longer."""
    followed, lost = [thing for thing in animals if thing.followed], list[Thing]()
    for gap, neighbour in enumerate(takewhile(lambda frame: frame.view == view, neighbours)):
        wanted = [thing for thing in neighbour.outlines if thing.faint or not gap]
        lost += [
            thing
            for thing in wanted
            if thing.followed and not overlapping(thing.box, followed + lost)
        ]
    return lost
