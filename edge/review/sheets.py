"""Decide on a sheet of sightings at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge.review.queue import SheetKind
from edge.review.reviewer import Made, Reviewer, found
from edge.review.sightings import Seen, confirm_new, naming, setting_aside
from edge.store import decisions, review_queue
from edge.text import counted
from edge.vocabulary import NOT_A_SEAL


@dataclass(frozen=True)
class TickedGroup:
    proposal: int
    ticked: list[Seen]
    unticked: list[int]  # these go on waiting, and are not proposed as the same on a sheet again


def decide_sheet(
    reviewer: Reviewer, kind: SheetKind, groups: Sequence[TickedGroup], name: str | None = None
) -> str:
    """All or nothing, as one batch. `name` is for strangers. Returns a summary."""
    store, reviewer = reviewer.store, reviewer.in_one_batch()
    made: list[Made] = []
    with store.writing():
        for group in groups:
            review_queue.untick(store, group.unticked, group.proposal, reviewer.batch)
            individual_id, ticked = group.proposal, group.ticked
            if kind == SheetKind.FALSE:
                made += [setting_aside(store, seen, NOT_A_SEAL) for seen in ticked]
                continue
            if kind == SheetKind.STRANGERS and ticked:
                first = decisions.get_decision(store, confirm_new(reviewer, ticked[0], name))
                individual_id, ticked = found(first, "decision").individual_id or 0, ticked[1:]
            made += [naming(store, seen, individual_id) for seen in ticked]
        reviewer.decide_all(made)
    decided = counted(sum(len(group.ticked) for group in groups), "sighting")
    left = sum(len(group.unticked) for group in groups)
    summary = f"{decided} {'dismissed' if kind == SheetKind.FALSE else 'confirmed'}"
    return f"{summary}, and {left} left" if left else summary
