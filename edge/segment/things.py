"""A thing that has been judged, and how the things of one frame lie to each other."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from edge.arrays import Floats, Integers
from edge.media.pixels import Picture
from edge.segment.detection import corner_overlaps
from edge.segment.evidence import SAME_PLACE
from edge.segment.glances import Body
from edge.segment.judging import CONCEIVABLE, SURE, Judgement
from edge.segment.outlines import is_scrap_of, trace_outlines
from edge.segment.proposals import Proposal

_REPEAT = 0.7  # a proposal that overlaps a judged animal this much is that animal
_FAINT = 0.35  # score
_FRAMES_IF_SURE, _FRAMES_IN_DOUBT = 30, 3  # for which a judgement stands


@dataclass(frozen=True, eq=False)
class Thing:
    """As it was when it was judged."""

    judgement: Judgement
    proposal: Proposal
    glance: Floats
    step: int
    body: Body | None  # if it has once seemed an animal, and so is sought in other frames
    shift: tuple[float, float] = (0, 0)  # px by which the camera has been knocked since

    @property
    def followed(self) -> bool:
        return self.body is not None

    @property
    def faint(self) -> bool:
        """Whether the proposer hardly noticed it, or not at all."""
        return self.proposal.score < _FAINT

    @property
    def box(self) -> Floats:
        return self.judgement.box + self.shift * 2

    @property
    def window(self) -> Floats:
        return self.judgement.window + self.shift * 2

    @property
    def kind(self) -> int:
        return int(self.judgement.logits[:-1].argmax())

    @property
    def may_be_animal(self) -> bool:
        return self.followed or self.judgement.chance >= CONCEIVABLE

    def found_in(self, picture: Picture, least_likeness: float) -> "Thing | None":
        likeness, shift = self.body.find_in(picture) if self.body else (0, self.shift)
        if likeness < least_likeness:
            return None
        return self if shift == self.shift else replace(self, shift=shift)

    def stands_at(self, step: int) -> bool:
        in_doubt = CONCEIVABLE <= self.judgement.chance < SURE
        return abs(step - self.step) < (_FRAMES_IN_DOUBT if in_doubt else _FRAMES_IF_SURE)


def overlapping(box: Floats, things: list[Thing], least: float = SAME_PLACE) -> list[Thing]:
    boxes = np.reshape([thing.box for thing in things], (-1, 4))
    return list(compress(things, corner_overlaps(box, boxes) >= least))


def is_part_of(box: Floats, animals: list[Thing], overlap: float = _REPEAT) -> bool:
    """A close seal is proposed many times over: whole, and by its head, flank and flippers.

    An outline that takes in an earlier animal may be of two, so the other is still to be found.
    """
    sure = [animal.judgement for animal in animals if animal.judgement.chance >= SURE]
    return bool(overlapping(box, animals, overlap)) or any(
        body.covers(box) and not any(body.covers(earlier.box) for earlier in sure[:place])
        for place, body in enumerate(sure)
    )


def outlines_of(animals: list[Thing], extent: Integers, longest: float) -> dict[Thing, Floats]:
    """Of the distinct ones, in a photo of `extent`. They are traced at a size of `longest` px."""
    if not animals:
        return {}
    animals = sorted(animals, key=lambda thing: -thing.judgement.chance * thing.judgement.fit)
    width, height = np.ceil(extent * longest / extent.max()).astype(int).tolist()
    scale = (width, height) / extent
    windows = np.array([thing.window for thing in animals]) * np.tile(scale, 2)
    masks = np.array([thing.judgement.mask for thing in animals]) / np.float32(255)
    outlines: dict[Thing, Floats] = {}
    for place, traced in trace_outlines(windows, masks, (width, height)):
        animal, outline = animals[place], (traced / scale).round(1)
        alike = (body for other, body in outlines.items() if other.kind == animal.kind)
        if not any(is_scrap_of(outline, body) for body in alike):
            outlines[animal] = outline
    return outlines
