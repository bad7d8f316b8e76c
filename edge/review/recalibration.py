"""Set the limits of the verdicts by this lab's decisions. That is itself a decision, so it is on
the History page, can be undone, and reaches other machines."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge.analysis.models import Models
from edge.match.ranking import MatchVerdict, VerdictLimits
from edge.review.limits import FEWEST_INDIVIDUALS, FEWEST_OF_EACH, Tried, has_enough, try_limits
from edge.review.outcomes import outcomes_by_method
from edge.review.reviewer import Reviewer
from edge.store import calibrations, proposals
from edge.store.calibrations import CALIBRATION
from edge.store.decisions import Statement
from edge.text import counted


@dataclass(frozen=True)
class Recalibration:
    limits: VerdictLimits  # those in force afterwards
    known_sightings: int
    strangers: int
    passed_over: int
    known: Tried | None = None  # None when there are too few decisions
    new: Tried | None = None
    decision: int | None = None  # if a limit has changed

    def sentences(self) -> Iterator[str]:
        named = (
            f"{counted(self.known_sightings, 'named sighting')} of known seals and"
            f" {self.strangers:,} of strangers"
        )
        if not (self.known and self.new):
            yield (
                f"The verdicts stay as they are. There are {named}, and it takes {FEWEST_OF_EACH}"
                f" of each, from at least {FEWEST_INDIVIDUALS} individuals."
            )
            return
        yield f"The verdicts were tried on {named}."
        for verdict, word, tried, limit in (
            (MatchVerdict.LIKELY_KNOWN, "from", self.known, self.limits.known),
            (MatchVerdict.LIKELY_NEW, "under", self.new, self.limits.new),
        ):
            yield (
                f"'{verdict}' is now given {word} a score of {limit}. On individuals that were"
                f" left out of the fit, wrong verdicts went from {tried.wrong[0]:,} to"
                f" {tried.wrong[1]:,}, right ones from {tried.right[0]:,} to {tried.right[1]:,}."
                if tried.kept
                else f"'{verdict}' is still given {word} a score of {limit}. No other limit was"
                " clearly better."
            )
        if self.passed_over:
            yield (
                f"{counted(self.passed_over, 'sighting')} on the reviewed cards had no name, which"
                " counts against giving a verdict more freely."
            )


def recalibrate(reviewer: Reviewer, models: Models) -> Recalibration:
    """For the method of matching that is in use. Sightings without a candidate say nothing."""
    store = reviewer.store
    method_id = store.method_id("match", *models.matching_key())
    with store.reading():
        limits = calibrations.limits_for(store, method_id)
        outcomes = [outcome for outcome in outcomes_by_method(store)[method_id] if outcome.score]
        passed_over = proposals.passed_over(store, method_id)
    strangers = sum(outcome.stranger for outcome in outcomes)
    counts = len(outcomes) - strangers, strangers, len(passed_over)
    if not has_enough(outcomes):
        return Recalibration(limits, *counts)
    known, new = try_limits(outcomes, passed_over, limits)
    if not (known.kept or new.kept):
        return Recalibration(limits, *counts, known, new)
    limits = VerdictLimits(
        known.limit if known.kept else limits.known, new.limit if new.kept else limits.new
    )
    summary = (
        f"Verdicts fitted to {counted(len(outcomes), 'named sighting')}: likely known from"
        f" {limits.known}, likely new under {limits.new} (method {models.method})"
    )
    value = calibrations.value_for(store, method_id, limits)
    decision_id = reviewer.decide(Statement(CALIBRATION, summary, value=value))
    return Recalibration(limits, *counts, known, new, decision_id)
