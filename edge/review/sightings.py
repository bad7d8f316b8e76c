"""Decisions on a whole sighting."""

import hashlib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePath

from edge.catalogue.names import add_individual, current_individual, find_individual, next_name
from edge.errors import EdgeError
from edge.match.ranking import NEW_SCORE, MatchVerdict
from edge.review.reviewer import ConflictError, Made, Reviewer, anchor_on, found
from edge.store import decisions, detections, individuals, proposals, review, sightings, staleness
from edge.store.database import Store
from edge.store.decisions import Anchor, Statement
from edge.store.detections import StoredDetection
from edge.store.individuals import Individual
from edge.store.sightings import Sighting
from edge.text import counted, name_key
from edge.vocabulary import NOT_A_SEAL

_EXEMPLARS = 3
_JOIN_HOURS = 12


@dataclass(frozen=True)
class Seen:
    """What a reviewer had before her. Frames that have joined since are not hers to answer for."""

    sighting: int
    last_detection: int
    stamp: str

    @staticmethod
    def of(sighting_id: int, seals: list[StoredDetection]) -> "Seen":
        state = repr([(seal.id, seal.decision_id, seal.individual_id, seal.view) for seal in seals])
        last_detection = max((seal.id for seal in seals), default=0)
        return Seen(sighting_id, last_detection, hashlib.sha256(state.encode()).hexdigest()[:16])

    def seals(self, store: Store) -> list[StoredDetection]:
        now = detections.in_sighting(store, self.sighting)
        seals = [seal for seal in now if seal.id <= self.last_detection]
        if seals and Seen.of(self.sighting, seals) == self:
            return seals
        change = "it has just been changed"
        latest_id = max((seal.decision_id or 0 for seal in seals), default=0)
        if latest := decisions.get_decision(store, latest_id):
            change = f"{latest.made_by} has just decided: {latest.summary}"
        raise ConflictError(f"Not saved, since {change}. Look at it again")


def confirm(
    reviewer: Reviewer, seen: Seen, individual_id: int, beside: int = 0, view: str | None = None
) -> int:
    """`beside` is the unreviewed seal that she compared it with, which may have a name by now.
    `view` is the one that she had before her."""
    store = reviewer.store
    with store.writing():
        known = individual_meant(store, individual_id, beside)
        if known.provisional:
            return confirm_new(reviewer, seen, None, view)
        made = [naming(store, seen, known.id)]
        if view:
            made[0][0].value = None if view == "unknown" else view
            if any(seal.view not in (None, view) for seal in seen.seals(store)):
                made.insert(0, _viewing(store, seen, view))
        return reviewer.decide_all(made)[-1]


def individual_meant(store: Store, individual_id: int, beside: int) -> Individual:
    compared = detections.get_detection(store, beside)
    individual_id = (compared and compared.individual_id) or individual_id
    return found(current_individual(store, individual_id), "individual")


def naming(store: Store, seen: Seen, individual_id: int) -> Made:
    seals = seen.seals(store)
    seals = [seal for seal in seals if seal.review != NOT_A_SEAL] or seals
    known = current_individual(store, individual_id)
    known = found(known if known and not known.provisional else None, "individual")
    view = view_on_confirming(store, seen.sighting, known.id)
    statement = Statement("identity", f"{described(seals)} is {known.name}", known.id, value=view)
    statement.proposal = proposals.proposal_for(store, seen.sighting, known.id)
    return statement, with_exemplars(seals)


def view_on_confirming(store: Store, sighting_id: int, individual_id: int) -> str | None:
    """The view that a confirmation stores. One that a person has set goes first, then that of the
    matched photo, then the proposed one. A weak match says less than the body does."""
    sighting = found(sightings.get_sighting(store, sighting_id), "sighting")
    views = [sighting.view, sighting.proposed_view]
    for match in sightings.matches_of(store, sighting_id):
        if match.individual_id == individual_id:
            views.insert(1 if match.score >= NEW_SCORE else 2, match.view)
    return next((view for view in views if view != "unknown"), None)


def confirm_new(reviewer: Reviewer, seen: Seen, name: str | None, view: str | None = None) -> int:
    store = reviewer.store
    with store.writing():
        sighting = found(sightings.get_sighting(store, seen.sighting), "sighting")
        # The strangers that it was grouped with must not go on being offered as new.
        for mate in sightings.members_of(store, sighting.provisional_id or 0):
            staleness.mark_stale(store, mate)
        new = add_individual(store, name or next_name(store) or f"Seal-{sighting.uid[:6]}")
        return confirm(reviewer, seen, new.id, view=view)


def confirm_as(reviewer: Reviewer, seen: Seen, name: str, new: bool) -> int:
    """By a typed name, or a candidate's. An unknown name adds an individual, unless it looks like
    a misspelling and is not said to be `new`."""
    store = reviewer.store
    if not name_key(name):
        raise EdgeError("the individual's name is empty")
    if new:
        return confirm_new(reviewer, seen, name)
    if known := find_individual(store, name) or individuals.called(store, name):
        matches = sightings.matches_of(store, seen.sighting)
        beside = (match.other_pose_id for match in matches if match.individual_id == known.id)
        return confirm(reviewer, seen, known.id, next(beside, None) or 0)
    names = {
        known.name_key: known.name for known in individuals.ever_named(store) if known.name_key
    }
    for similar in get_close_matches(name_key(name), names, n=1, cutoff=0.8):
        raise EdgeError(
            f"no individual is called {name}. Did you mean {names[similar]}? If not, give new=True"
        )
    return confirm_new(reviewer, seen, name)


def set_aside(reviewer: Reviewer, seen: Seen, kind: str) -> int:
    """`kind` is 'not a seal' or 'cannot tell'."""
    with reviewer.store.writing():
        return reviewer.decide(*setting_aside(reviewer.store, seen, kind))


def setting_aside(store: Store, seen: Seen, kind: str) -> Made:
    seals = seen.seals(store)
    standing = [seal for seal in seals if seal.review != NOT_A_SEAL]
    seals = [seal for seal in seals if not seal.review] or standing or seals
    return Statement(kind, f"{described(seals)}: {kind}"), list(map(anchor_on, seals))


def set_view(reviewer: Reviewer, seen: Seen, view: str) -> int:
    with reviewer.store.writing():
        return reviewer.decide(*_viewing(reviewer.store, seen, view))


def _viewing(store: Store, seen: Seen, view: str) -> Made:
    seals = seen.seals(store)
    statement = Statement("view", f"{described(seals)} shows the view '{view}'", value=view)
    return statement, list(map(anchor_on, seals))


def split(reviewer: Reviewer, seen: Seen, detection_id: int) -> int:
    """The pose of this detection, and all that start later, become another sighting."""
    with reviewer.store.writing():
        seals = seen.seals(reviewer.store)
        pose_ids = {seal.id: seal.pose_id for seal in seals}
        order = list(dict.fromkeys(pose_ids.values()))
        start = order.index(found(pose_ids.get(detection_id), "frame"))
        if not start:
            raise EdgeError(
                "the seal lies just as in the first frame here. Choose a frame after the change"
            )
        parts = [anchor_on(seal, part=int(seal.pose_id in order[start:])) for seal in seals]
        return reviewer.decide(Statement("grouping", f"{described(seals)} is two sightings"), parts)


def join(reviewer: Reviewer, seen: Seen, other: Seen) -> int:
    store = reviewer.store
    with store.writing():
        first, second = seen.seals(store), other.seals(store)
        seals = first + second
        if len({(seal.photo_id, seal.frame) for seal in seals}) < len(seals):
            raise EdgeError("these two are in the same frame, so they are different seals")
        sighting = found(sightings.get_sighting(store, seen.sighting), "sighting")
        if other.sighting not in [near.id for near in joinable(store, sighting)]:
            raise EdgeError(
                f"only sightings within {_JOIN_HOURS} hours of each other at one station can be"
                " joined, and never those of different individuals"
            )
        summary = f"{described(first)} and {described(second)} are one sighting"
        return reviewer.decide(Statement("grouping", summary), list(map(anchor_on, seals)))


def joinable(store: Store, sighting: Sighting) -> list[Sighting]:
    """The sightings just before and after it that may be of the same haul-out."""
    best = sightings.matches_of(store, sighting.id)[:1]
    likely = best[0].name if best and sighting.verdict == MatchVerdict.LIKELY_KNOWN else None
    name = sighting.individual or likely
    return [
        near
        for near in review.neighbours_of(store, sighting, _JOIN_HOURS)
        if not (name and near.individual) or name == near.individual
    ]


def with_exemplars(seals: list[StoredDetection]) -> list[Anchor]:
    """Marks the frames that are to join the catalogue."""
    sharpest = [seal for seal in seals if seal.id == seal.pose_id] or seals
    usable = [seal for seal in sharpest if not seal.declined] or sharpest[:1]
    best = [seal for seal in sharpest if seal.chosen] or usable
    return [anchor_on(seal, exemplar=seal in best[:_EXEMPLARS]) for seal in seals]


def described(seals: list[StoredDetection]) -> str:
    first = seals[0]
    when = f" of {first.taken_at[:16].replace('T', ' ')}" if first.taken_at else ""
    return f"{PurePath(first.source_path).name}{when} ({counted(len(seals), 'frame')})"
