"""What the matcher proposed before a person decided, and what became of each proposal."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from edge.store.database import Store
from edge.store.records import select

# The first candidate among the known seals. Provisional individuals do not count.
BEST_MATCH = """matches ON matches.sighting_id = sightings.id AND rank = (
    SELECT min(rank) FROM matches WHERE sighting_id = sightings.id AND catalogue_photo_id)"""
_TODAY = "(SELECT coalesce(same_as, id) FROM individuals WHERE id = {})"


@dataclass
class Proposal:
    sighting_uid: str
    method_id: int
    verdict: str
    grade: float
    candidate_id: int | None
    score: float
    was_known: bool


@dataclass
class SavedProposal(Proposal):
    decision_id: int
    ordered_at: str
    named_id: int  # whom that decision named
    standing_id: int | None  # the same after any merge, unless a later decision has replaced it


class PassedOver(NamedTuple):
    score: float
    grade: float


def proposal_for(store: Store, sighting_id: int, individual_id: int) -> Proposal | None:
    """None unless the sighting has been matched and has no name yet."""
    was_known = """EXISTS (SELECT 1 FROM catalogue_photos CROSS JOIN catalogue_descriptions
        ON photo_id = id WHERE catalogue_photos.individual_id = ?2 AND announced)"""
    columns = select(
        Proposal,
        sighting_uid="uid",
        grade="coalesce(grade, 0)",
        candidate_id="matches.individual_id",
        score="coalesce(score, 0)",
        was_known=was_known,
    )
    query = f"""{columns} FROM sightings LEFT JOIN {BEST_MATCH}
        WHERE id = ?1 AND review != 'confirmed' AND verdict IS NOT NULL AND method_id"""
    return store.record(Proposal, query, [sighting_id, individual_id])


def save_proposal(store: Store, decision_id: int, proposal: Proposal) -> None:
    store.insert("proposals", asdict(proposal) | {"decision_id": decision_id})


def proposal_of(store: Store, decision_id: int) -> Proposal | None:
    query = f"{select(Proposal)} FROM proposals WHERE decision_id = ?"
    return store.record(Proposal, query, [decision_id])


def saved_proposals(store: Store) -> list[SavedProposal]:
    """Oldest first, and none whose decision is undone."""
    columns = select(
        SavedProposal,
        candidate_id=_TODAY.format("candidate_id"),
        named_id="individual_id",
        standing_id="""(SELECT individual_id FROM effective_decisions
            WHERE decision_id = decisions.id)""",
    )
    query = f"""{columns} FROM proposals CROSS JOIN decisions ON id = decision_id
        WHERE undone_at IS NULL ORDER BY ordered_at, uid"""
    return store.records(SavedProposal, query)


def known_by_another_name(store: Store, proposal: SavedProposal, individual_id: int) -> bool:
    """Whether the catalogue already had the seal that a sighting has turned out to be."""
    query = """SELECT 1 FROM individuals WHERE (id = ?1 OR same_as = ?1) AND id != ?2
        AND (enrolled OR EXISTS (SELECT 1 FROM decisions WHERE individual_id = individuals.id
            AND kind = 'identity' AND undone_at IS NULL AND ordered_at < ?3))"""
    return bool(store.value(query, [individual_id, proposal.named_id, proposal.ordered_at]))


def merged_into(store: Store) -> set[int]:
    """The individuals that have taken in another."""
    return set(store.column("SELECT same_as FROM individuals WHERE same_as IS NOT NULL"))


def passed_over(store: Store, method_id: int) -> list[PassedOver]:
    """Sightings with candidates and no name, on the cards where others have been named."""
    card = """(SELECT import_id FROM poses CROSS JOIN detections USING (id)
        CROSS JOIN photos ON photos.id = photo_id WHERE poses.sighting_id = sightings.id)"""
    query = f"""SELECT score, coalesce(grade, 0) AS grade FROM sightings JOIN {BEST_MATCH}
        WHERE review IN ('pending', 'cannot tell') AND method_id = ?
        AND {card} IN (SELECT {card} FROM sightings WHERE review = 'confirmed')"""
    return store.records(PassedOver, query, [method_id])


def count_unnamed(store: Store) -> dict[int, int]:
    """By method: the sightings that wait for a name, and those that a person could not tell."""
    query = """SELECT method_id, count(*) FROM sightings
        WHERE review = 'pending' AND needs_decision OR review = 'cannot tell' GROUP BY 1"""
    return dict(store.db.execute(query).fetchall())
