"""Decisions on a whole sighting."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePath

from edge.errors import EdgeError
from edge.review.reviewer import ConflictError, Reviewer, found
from edge.store import decisions, individuals, review
from edge.store.database import Row, Store
from edge.text import counted

_EXEMPLARS = 3


@dataclass(frozen=True)
class Seen:
    """What a reviewer had before her. Frames that have joined since are not hers to answer for."""

    sighting: int
    last_detection: int
    stamp: str

    @staticmethod
    def of(sighting: int, seals: list[Row]) -> "Seen":
        state = repr(
            [(one["id"], one["decision_id"], one["individual_id"], one["view"]) for one in seals]
        )
        return Seen(
            sighting,
            max((one["id"] for one in seals), default=0),
            hashlib.sha256(state.encode()).hexdigest()[:16],
        )

    def seals(self, store: Store) -> list[Row]:
        seals = [
            one for one in review.seals_of(store, self.sighting) if one["id"] <= self.last_detection
        ]
        if not seals or Seen.of(self.sighting, seals) != self:
            latest = decisions.get_decision(
                store, max((one["decision_id"] or 0 for one in seals), default=0)
            )
            change = (
                f"{latest['made_by']} has just decided: {latest['summary']}"
                if latest
                else "it has just been changed"
            )
            raise ConflictError(f"Not saved, since {change}. Look at it again")
        return seals


def confirm(reviewer: Reviewer, seen: Seen, individual: int, beside: int = 0) -> int:
    """`beside` is the unreviewed seal that she compared it with, which may have a name by now."""
    store = reviewer.store
    with store.writing():
        seals = seen.seals(store)
        seals = [one for one in seals if one["review"] != "not a seal"] or seals
        individual = (review.get_seal(store, beside) or {}).get("individual_id") or individual
        known = found(individuals.get_individual(store, individual), "individual")
        if known["provisional"]:
            return confirm_new(reviewer, seen, None)
        return reviewer.decide(
            "identity",
            f"{described(seals)} is {known['name']}",
            with_exemplars(seals),
            individual_id=individual,
        )


def confirm_new(reviewer: Reviewer, seen: Seen, name: str | None) -> int:
    with reviewer.store.writing():
        sighting = found(review.get_sighting(reviewer.store, seen.sighting), "sighting")
        name = name or f"Seal-{sighting['uid'][:6]}"
        return confirm(reviewer, seen, individuals.add_individual(reviewer.store, name))


def set_aside(reviewer: Reviewer, seen: Seen, kind: str) -> int:
    """`kind` is 'not a seal' or 'cannot tell'."""
    with reviewer.store.writing():
        seals = seen.seals(reviewer.store)
        seals = [one for one in seals if not one["review"]] or seals
        return reviewer.decide(kind, f"{described(seals)}: {kind}", seals)


def set_view(reviewer: Reviewer, seen: Seen, view: str) -> int:
    with reviewer.store.writing():
        seals = seen.seals(reviewer.store)
        return reviewer.decide(
            "view", f"{described(seals)} shows the view '{view}'", seals, value=view
        )


def split(reviewer: Reviewer, seen: Seen, detection: int) -> int:
    """The pose of this detection, and all that start later, become another sighting."""
    with reviewer.store.writing():
        seals = seen.seals(reviewer.store)
        order = list(dict.fromkeys(one["pose_id"] for one in seals))
        place = order.index(
            found(next((one for one in seals if one["id"] == detection), None), "frame")["pose_id"]
        )
        if not place:
            raise EdgeError(
                "the seal lies just as in the first frame here. Choose a frame after the change"
            )
        parts = [one | {"part": int(one["pose_id"] in order[place:])} for one in seals]
        return reviewer.decide("grouping", f"{described(seals)} is two sightings", parts)


def join(reviewer: Reviewer, seen: Seen, other: int) -> int:
    store = reviewer.store
    with store.writing():
        own, theirs = seen.seals(store), review.seals_of(store, other)
        found(theirs[0] if theirs else None, "sighting")
        frames = [(one["photo_id"], one["frame"]) for one in own + theirs]
        if len(set(frames)) < len(frames):
            raise EdgeError("these two are in the same frame, so they are different seals")
        if len({one["individual_id"] for one in own + theirs} - {None}) > 1:
            raise EdgeError("these two are confirmed as different individuals")
        return reviewer.decide(
            "grouping", f"{described(own)} and {described(theirs)} are one sighting", own + theirs
        )


def with_exemplars(seals: list[Row]) -> list[Row]:
    """Marks the frames that are to join the catalogue."""
    best = [one for one in seals if one["id"] == one["pose_id"]] or seals
    best = (
        [one for one in best if one["chosen"]]
        or [one for one in best if not one["declined"]]
        or best[:1]
    )
    return [one | {"exemplar": one in best[:_EXEMPLARS]} for one in seals]


def described(seals: list[Row]) -> str:
    first = seals[0]
    when = f" of {first['taken_at'][:16].replace('T', ' ')}" if first["taken_at"] else ""
    return f"{PurePath(first['source_path']).name}{when} ({counted(len(seals), 'frame')})"
