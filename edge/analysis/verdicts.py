"""What is said beside a verdict, and new verdicts for the candidates that are stored already."""

from collections import Counter
from functools import cache, partial

from edge.match.ranking import MatchVerdict
from edge.store import calibrations, catalogue
from edge.store.database import Store


class Reasons:
    """For the catalogue as it is now."""

    def __init__(self, store: Store) -> None:
        shown = catalogue.views_shown(store)
        self._individuals = len({individual_id for individual_id, _ in shown})
        self._with_view = Counter(view for _, view in shown)

    def beside(self, verdict: MatchVerdict, view: str, flaw: str | None) -> str | None:
        reasons = {MatchVerdict.LIKELY_NEW: self.lacking(view), MatchVerdict.CANNOT_TELL: flaw}
        return reasons.get(verdict)

    def lacking(self, view: str) -> str | None:
        """Why a known seal could look new in this view."""
        if not (known := self._individuals):
            return "the catalogue is empty"
        sides = ("left", "right") if view == "unknown" else (view,)
        lacking = {side: known - self._with_view[side] for side in sides}
        gaps = " and ".join(
            f"{count} have no {side} view" for side, count in lacking.items() if count
        )
        return f"of {known} known seals, {gaps}" if gaps else None


def restate_verdicts(store: Store) -> None:
    """Judge the waiting sightings by the limits in force. Nothing is matched again."""
    reasons, limits_for = Reasons(store), cache(partial(calibrations.limits_for, store))
    with store.writing():
        for sighting in calibrations.waiting_verdicts(store):
            verdict = limits_for(sighting.method_id).verdict(sighting.score, sighting.grade)
            if verdict != sighting.verdict:
                reason = reasons.beside(verdict, sighting.view, sighting.flaw)
                calibrations.set_verdict(store, sighting.id, verdict, reason)
