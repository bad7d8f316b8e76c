"""The record in sentences, for the command and the page alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge.evaluate.record import (
    FEWEST_INDIVIDUALS,
    FEWEST_SIGHTINGS,
    Estimate,
    FalseSeals,
    FirstCandidates,
    MissedSeals,
    Record,
)
from edge.evaluate.sampling import FEWEST_FRAMES, Pool
from edge.text import counted

NOTHING_YET = "There is no record yet. It starts when photos have been analysed."


@dataclass(frozen=True)
class Figure:
    title: str
    model: str
    value: str
    interval: str  # empty when there is too little to tell
    basis: list[str]
    segmenter: str = ""  # these three are for a figure that a random sample feeds
    pool: Pool | None = None
    to_check: int = 0


def figures_of(record: Record) -> Iterator[Figure]:
    for first in record.identification:
        yield Figure(
            "First candidate was the confirmed seal",
            f"Matcher {first.model}",
            *_shown(first.share_right, percent=True),
            list(_on_first_candidates(first)),
        )
    for counting in record.counting:
        false, missed = counting.false_seals, counting.missed_seals
        yield Figure(
            "False seals in 1,000 frames",
            f"Segmenter {counting.model}",
            *_shown(false.per_1000_frames),
            list(_on_false_seals(false)),
            counting.id,
            Pool.SEALS,
            false.to_check,
        )
        yield Figure(
            "Frames with a missed seal, in 1,000 empty frames",
            f"Segmenter {counting.model}",
            *_shown(missed.per_1000_empty_frames),
            list(_on_missed_seals(missed)),
            counting.id,
            Pool.EMPTY,
            missed.to_check,
        )


def _shown(estimate: Estimate | None, percent: bool = False) -> tuple[str, str]:
    if not estimate:
        return "Too little to tell", ""
    value, low, high = (
        f"{figure:.1%}" if percent else f"{float(f'{figure:.2g}'):,g}"
        for figure in (estimate.value, estimate.low, estimate.high)
    )
    return value, f"95% interval: {low} to {high}"


def _on_first_candidates(first: FirstCandidates) -> Iterator[str]:
    if first.sightings:
        yield (
            f"Right for {first.right:,} of {counted(first.sightings, 'named sighting')} of"
            f" {counted(first.individuals, 'known seal')}. Called likely known under a wrong name:"
            f" {first.misnamed:,}. Called likely new: {first.called_new:,}."
        )
    if first.strangers:
        yield (
            f"Of {counted(first.strangers, 'sighting')} of seals that the catalogue lacked,"
            f" {first.strangers_called_known:,} were called likely known."
        )
    if not first.share_right:
        yield (
            f"It takes {FEWEST_SIGHTINGS} named sightings of at least {FEWEST_INDIVIDUALS} seals"
            " that were in the catalogue already."
        )
    if first.unnamed:
        yield (
            f"Not counted: {counted(first.unnamed, 'sighting')} that nobody has named."
            + (" If those are the hard ones, the figure is too high." if first.share_right else "")
        )


def _on_false_seals(false: FalseSeals) -> Iterator[str]:
    yield (
        f"The model outlined {counted(false.outlines, 'seal')} in {counted(false.frames, 'frame')}."
        + (
            f" People have dismissed {counted(false.dismissed, 'outline')}, of"
            f" {counted(false.dismissed_things, 'thing')}."
            if false.dismissed
            else " None has been dismissed."
        )
    )
    if false.unreviewed:
        yield (
            f"Nobody has reviewed {counted(false.unreviewed, 'outline')}, so the figure rests on a"
            f" random sample. Frames checked: {false.sampled_frames:,}."
        )
    if false.frames < false.fewest_frames:
        yield f"It takes {false.fewest_frames:,} analysed frames."
    elif not false.per_1000_frames:
        yield f"It takes {FEWEST_FRAMES} checked frames, or a review of every outline."
    yield from _on_later(false.later_frames)


def _on_missed_seals(missed: MissedSeals) -> Iterator[str]:
    yield (
        f"The model found no seal in {counted(missed.empty_frames, 'frame')}. Checked at random:"
        f" {missed.sampled_frames:,}. Showed a seal: {missed.with_seal:,}."
    )
    if missed.unclear:
        yield f"The interval allows for a seal in {counted(missed.unclear, 'unclear frame')}."
    if rate := missed.per_1000_empty_frames:
        low, high = (round(end * missed.empty_frames / 1000) for end in (rate.low, rate.high))
        low = max(low, missed.with_seal)
        yield f"So from {low:,} to {high:,} of the empty frames may show a seal."
    else:
        yield f"It takes {FEWEST_FRAMES} checked frames."
    yield from _on_later(missed.later_frames)


def _on_later(frames: int) -> Iterator[str]:
    if frames:
        yield f"Not covered until you check more: {counted(frames, 'frame')} of later cards."
