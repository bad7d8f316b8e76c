"""Whether a trained segmenter should take the place of the one in use."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from edge.evaluate.segmentation import Comparison
from edge.media.masks import overlaps
from edge.text import counted

from ..gain import FEWEST_BLOCKS, Gain

FEWEST_PEOPLE = 20  # photos
_PEOPLE_KEPT = 0.95
_CLEAR_GAIN = 0.02  # of IoU
_LEAST_AGREEMENT = 0.8  # IoU with the outlines that people have accepted
_SAME_SEAL = 0.5


@dataclass
class Errors:
    """Of one model, in some photos."""

    missed: int = 0
    false: int = 0
    undecided: int = 0  # seals that it finds where nobody has said what there is
    drawn: list[float] = field(default_factory=list)  # IoU, for each seal that a person drew
    accepted: list[float] = field(default_factory=list)

    @staticmethod
    def of(photos: Sequence[Comparison], threshold: float) -> "Errors":
        errors = Errors()
        for photo in photos:
            found, hits = photo.counted(threshold), photo.hits(threshold)
            errors.missed += len(photo.seals()) - hits
            errors.false += len(found) - hits
            errors.undecided += len(photo.passing(threshold)) - len(found)
            ious = overlaps(found, photo.truths()).max(0, initial=0)
            for seal, iou in zip(photo.seals(), ious.tolist(), strict=True):
                (errors.accepted if seal.accepted else errors.drawn).append(iou)
        return errors

    def fewer_than(self, before: "Errors") -> int:
        """Nobody has said that a further seal in an undecided place is real, so it counts as
        false."""
        further = max(0, self.undecided - before.undecided)
        return before.missed + before.false - self.missed - self.false - further

    def gain_on(self, before: "Errors") -> int:
        """By the count of errors, or else by the outlines that a person drew."""
        closer = fmean(self.drawn or [0]) - fmean(before.drawn or [0])
        return self.fewer_than(before) or (closer > _CLEAR_GAIN) - (closer < -_CLEAR_GAIN)


@dataclass(frozen=True)
class Trial:
    """One model on the held-out photos, and on photos of people."""

    photos: Sequence[Comparison]
    threshold: float
    people: Sequence[bool]

    @property
    def errors(self) -> Errors:
        return Errors.of(self.photos, self.threshold)

    def by_block(self, blocks: Mapping[Path, str]) -> dict[str, Errors]:
        grouped = defaultdict(list)
        for photo in self.photos:
            grouped[blocks[photo.photo.path]].append(photo)
        return {block: Errors.of(photos, self.threshold) for block, photos in grouped.items()}


def weigh(before: Trial, after: Trial, blocks: Mapping[Path, str]) -> tuple[list[str], list[str]]:
    """Lines that say what was measured, and every reason not to use the new model."""
    earlier = before.by_block(blocks)
    gain = Gain.of(later.gain_on(earlier[block]) for block, later in after.by_block(blocks).items())
    old, new = before.errors, after.errors
    measured = [
        f"Missed seals: {old.missed:,} before, {new.missed:,} after",
        f"False seals:  {old.false:,} before, {new.false:,} after",
        f"Seals found where nobody has decided: {old.undecided:,} before, {new.undecided:,} after",
        f"Blocks (a station's day): {gain}",
        f"People: found in {sum(before.people):,} of {counted(len(before.people), 'photo')} before,"
        f" {sum(after.people):,} after",
    ]
    # Where there are only stones, the best model is one that finds nothing.
    with_seals = sum(bool(errors.drawn or errors.accepted) for errors in earlier.values())
    too_few = (
        f"There is too little to tell: {counted(with_seals, 'held-out block')} with a seal, where"
        f" it takes at least {FEWEST_BLOCKS}. Label seals of more stations and days"
    )
    on_gain = too_few if with_seals < FEWEST_BLOCKS else gain.objection
    objections = [on_gain, *_on_seals(old, new), _on_people(before.people, after.people)]
    return measured, list(filter(None, objections))


def _on_seals(old: Errors, new: Errors) -> Iterator[str]:
    if new.missed > old.missed:
        yield "It misses more seals"
    elif new.fewer_than(old) < 0:
        yield "It finds more seals that are false, or that nobody has decided on"
    if fmean([iou for iou in new.accepted if iou >= _SAME_SEAL] or [1]) < _LEAST_AGREEMENT:
        yield "Its outlines stray from those that people have accepted"


def _on_people(before: Sequence[bool], after: Sequence[bool]) -> str | None:
    if sum(after) < _PEOPLE_KEPT * sum(before):
        return (
            "It finds fewer people, so reports would let more photos of them out. Train again into"
            " another --output, with more photos of people in --people FOLDER"
        )
    if sum(before) < FEWEST_PEOPLE:
        return (
            f"Nothing shows that it still finds people, which takes {FEWEST_PEOPLE} photos in which"
            " the model in use finds a person. Run this command again with --people FOLDER"
        )
    return None
