"""The product's record at this lab, measured by what its people decided. See docs/record.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge.evaluate.intervals import (
    Interval,
    clustered_share_interval,
    share_interval,
    total_interval,
)
from edge.evaluate.sampling import (
    FEWEST_FRAMES,
    Answer,
    Pool,
    checked_part,
    name_of,
    segmenters_of,
    to_check,
)
from edge.match.ranking import MatchVerdict
from edge.review.outcomes import Outcome, outcomes_by_method
from edge.store import proposals, samples
from edge.store.database import Store
from edge.store.samples import FrameGroup, ReviewedOutlines

FEWEST_SIGHTINGS, FEWEST_INDIVIDUALS = 20, 8
_FEWEST_ANALYSED, _LONGEST_SHARE = 100, 0.1  # frames, and the most of them that one thing may fill
_PER = 1000


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class FirstCandidates:
    model: str
    share_right: Estimate | None  # None when there is too little to tell
    sightings: int  # named ones, of seals that the catalogue had
    individuals: int
    right: int
    misnamed: int  # called likely known, as another seal
    called_new: int
    strangers: int  # named sightings of seals that the catalogue lacked
    strangers_called_known: int
    unnamed: int  # these have candidates, but no answer, and are in no figure


@dataclass(frozen=True)
class FalseSeals:
    per_1000_frames: Estimate | None
    frames: int  # that the figure covers
    later_frames: int  # that it does not cover yet
    fewest_frames: int  # that it takes
    outlines: int
    dismissed: int
    dismissed_things: int
    unreviewed: int
    sampled_frames: int
    to_check: int


@dataclass(frozen=True)
class MissedSeals:
    per_1000_empty_frames: Estimate | None
    empty_frames: int
    later_frames: int
    sampled_frames: int
    with_seal: int
    unclear: int
    to_check: int


@dataclass(frozen=True)
class Counting:
    model: str
    id: str
    false_seals: FalseSeals
    missed_seals: MissedSeals


@dataclass(frozen=True)
class Record:
    """For each model, newest first."""

    identification: list[FirstCandidates]
    counting: list[Counting]


def measure_record(store: Store) -> Record:
    with store.reading():
        return Record(list(_identification(store)), list(_counting(store)))


def first_candidates(model: str, outcomes: Sequence[Outcome], unnamed: int) -> FirstCandidates:
    known = [outcome for outcome in outcomes if not outcome.stranger]
    sightings = Counter(outcome.individual for outcome in known)
    right = Counter(outcome.individual for outcome in known if outcome.right)
    share = None
    if len(known) >= FEWEST_SIGHTINGS and len(sightings) >= FEWEST_INDIVIDUALS:
        interval = clustered_share_interval(
            [right[key] for key in sightings], [*sightings.values()]
        )
        share = _estimate(right.total() / len(known), interval, 1)
    sure = [outcome for outcome in outcomes if outcome.verdict == MatchVerdict.LIKELY_KNOWN]
    return FirstCandidates(
        model,
        share,
        sightings=len(known),
        individuals=len(sightings),
        right=right.total(),
        misnamed=sum(not (outcome.right or outcome.stranger) for outcome in sure),
        called_new=sum(outcome.verdict == MatchVerdict.LIKELY_NEW for outcome in known),
        strangers=len(outcomes) - len(known),
        strangers_called_known=sum(outcome.stranger for outcome in sure),
        unnamed=unnamed,
    )


def missed_seals(groups: Sequence[FrameGroup], drawn: Sequence[Answer]) -> MissedSeals:
    before, answers = checked_part(drawn, Pool.EMPTY)
    empty = [group for group in groups if not group.model_count]
    covered = sum(group.frames for group in empty if group.import_id < before)
    found = sum(answer.errors for answer in answers)
    unclear = sum(answer.unclear for answer in answers)
    rate = None
    if len(answers) - unclear >= FEWEST_FRAMES:
        low = share_interval(found, len(answers)).low
        high = share_interval(found + unclear, len(answers)).high
        rate = _estimate(found / (len(answers) - unclear), Interval(low, high), _PER)
    later = sum(group.frames for group in empty) - covered
    return MissedSeals(
        rate, covered, later, len(answers), found, unclear, to_check(drawn, Pool.EMPTY)
    )


def false_seals(
    groups: Sequence[FrameGroup],
    drawn: Sequence[Answer],
    reviewed: Sequence[ReviewedOutlines],
    longest_sighting: int,
) -> FalseSeals:
    """The random sample says what share of the outlines is false. The dismissed outlines are the
    least that can be, and those with the unreviewed the most."""
    before, answers = checked_part(drawn, Pool.SEALS)
    covered = [group for group in groups if group.import_id < before]
    frames = sum(group.frames for group in covered)
    outlines = sum(group.frames * group.model_count for group in covered)
    things = Counter[int | None]()
    for row in reviewed:
        things[row.false_thing] += row.outlines if row.import_id < before else 0
    trials = [answer.trials for answer in answers]
    possible = [answer.errors + answer.unclear for answer in answers]
    # Some of the sample's outlines are vouched for without a review of their sighting.
    most = outlines - max(things.pop(None, 0), sum(trials) - sum(possible))
    sizes = [size for size in things.values() if size]
    least, rate = sum(sizes), None
    sampled = sum(not answer.unclear for answer in answers) >= FEWEST_FRAMES
    fewest = max(_FEWEST_ANALYSED, round(longest_sighting / _LONGEST_SHARE))
    if frames >= fewest and (sampled or least == most):
        value = low = high = float(least)
        if least < most:
            errors = [answer.errors for answer in answers]
            shares = (
                sum(errors) / (sum(trials) - sum(answer.unclear for answer in answers)),
                clustered_share_interval(errors, trials).low,
                clustered_share_interval(possible, trials).high,
            )
            value, low, high = (min(most, max(least, share * outlines)) for share in shares)
        # One stone more or less is many frames more or less.
        # The outlines that may be false, and are not dismissed, count as one more such thing.
        unseen = min(high - least, max([*sizes, longest_sighting]))
        interval = Interval(
            low - least + total_interval(sizes, longest_sighting).low,
            high - least - unseen + total_interval([*sizes, unseen], longest_sighting).high,
        )
        rate = _estimate(value, interval, _PER / frames)
    return FalseSeals(
        rate,
        frames,
        later_frames=sum(group.frames for group in groups) - frames,
        fewest_frames=fewest,
        outlines=outlines,
        dismissed=least,
        dismissed_things=len(sizes),
        unreviewed=most - least,
        sampled_frames=len(answers),
        to_check=to_check(drawn, Pool.SEALS),
    )


def _identification(store: Store) -> Iterator[FirstCandidates]:
    outcomes, unnamed = outcomes_by_method(store), proposals.count_unnamed(store)
    for method in samples.methods_of(store, "match"):
        if outcomes[method.id] or method.id in unnamed:
            yield first_candidates(name_of(method), outcomes[method.id], unnamed.get(method.id, 0))


def _counting(store: Store) -> Iterator[Counting]:
    longest = samples.longest_sighting(store)
    for segmenter in segmenters_of(store):
        groups, with_seals = segmenter.groups, segmenter.draw(store, Pool.SEALS)
        false = false_seals(groups, with_seals, segmenter.reviewed(store), longest)
        missed = missed_seals(groups, segmenter.draw(store, Pool.EMPTY))
        yield Counting(segmenter.name, segmenter.id, false, missed)


def _estimate(value: float, interval: Interval, scale: float) -> Estimate:
    return Estimate(*(round(figure * scale, 4) for figure in (value, *interval)))
