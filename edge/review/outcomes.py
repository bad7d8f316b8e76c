"""What people's decisions say about the matches that were proposed to them."""

from collections import defaultdict
from typing import NamedTuple

from edge.review.effective import seal_at
from edge.store import decisions, detections, proposals
from edge.store.database import Store
from edge.vocabulary import SEAL


class Outcome(NamedTuple):
    individual: int  # whom the sighting is confirmed as today
    verdict: str  # these three are as they were before it was named
    score: float  # 0 if there was no candidate
    grade: float
    right: bool  # whether the first candidate was that individual
    stranger: bool  # whether the catalogue lacked it then


def outcomes_by_method(store: Store) -> dict[int, list[Outcome]]:
    """One for each named sighting, even if two machines have named it. Later corrections and
    merges count: a seal that was wrongly taken for new turns into a miss."""
    outcomes, counted, merged = defaultdict(list), set(), proposals.merged_into(store)
    for proposal in proposals.saved_proposals(store):
        individual = proposal.standing_id or _renamed_as(store, proposal.decision_id)
        if not individual or proposal.sighting_uid in counted:
            continue
        counted.add(proposal.sighting_uid)
        right = individual == proposal.candidate_id
        known = right or (proposal.was_known and proposal.standing_id is not None)
        if not known and (individual in merged or not proposal.standing_id):
            known = (proposal.was_known and individual == proposal.named_id) or (
                proposals.known_by_another_name(store, proposal, individual)
            )
        outcomes[proposal.method_id].append(
            Outcome(individual, proposal.verdict, proposal.score, proposal.grade, right, not known)
        )
    return outcomes


def _renamed_as(store: Store, decision_id: int) -> int | None:
    if not (anchor := decisions.best_anchor(store, decision_id)):
        return None
    seals = [seal for seal in detections.in_photo(store, anchor.sha256) if seal.label == SEAL]
    seal = seal_at(anchor, seals)
    return seal.individual_id if seal else None
