"""The sightings that wait for a person, and what the model proposes for each."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from edge.store.database import Store
from edge.store.proposals import BEST_MATCH

FALSE_SEAL = 0  # in place of an individual, as what a sheet proposes


@dataclass(frozen=True)
class QueueFilter:
    station: str | None = None  # '' for the unassigned, and None for any
    first: str = ""  # a day, or empty
    last: str = ""
    verdict: str = ""


class Waiting(NamedTuple):
    id: int
    verdict: str | None  # None while it is being matched
    grade: float
    confirmed_id: int | None  # if only its late frames wait
    best_id: int | None  # the best of the known individuals
    provisional_id: int | None
    score: float
    pose_id: int | None  # these two are what the best match rests on
    catalogue_photo_id: int | None
    view: str


_WANTED = """(:station IS NULL OR station IS nullif(:station, ''))
    AND (:first = '' OR last_at >= :first) AND (:last = '' OR first_at <= :last || 'U')
    AND (:verdict = '' OR verdict = :verdict)"""


def waiting(store: Store, wanted: QueueFilter) -> list[Waiting]:
    query = f"""SELECT id, iif(matched_revision = -1, NULL, verdict) AS verdict,
            coalesce(grade, 0) AS grade, sightings.individual_id AS confirmed_id,
            matches.individual_id AS best_id, provisional_id, coalesce(score, 0) AS score, pose_id,
            catalogue_photo_id, iif(view = 'unknown', proposed_view, view) AS view
        FROM sightings LEFT JOIN {BEST_MATCH}
        WHERE needs_decision = 1 AND {_WANTED}"""
    return store.records(Waiting, query, asdict(wanted))


def least_like_seals(store: Store, wanted: QueueFilter, most: int) -> list[tuple[int, float]]:
    """Undecided sightings that match nobody, each with its best detection score, lowest first.
    Those that cannot be identified are among them, since they still count."""
    query = f"""SELECT id, (SELECT max(score) FROM poses JOIN detections USING (id)
            WHERE sighting_id = sightings.id) AS score
        FROM sightings WHERE review = 'pending' AND verdict != 'likely known' AND {_WANTED}
        AND id NOT IN (SELECT sighting_id FROM unticked WHERE proposal = {FALSE_SEAL})
        ORDER BY score, id LIMIT :most"""
    return store.db.execute(query, asdict(wanted) | {"most": most}).fetchall()


def unticked(store: Store) -> set[tuple[int, int]]:
    """Each sighting, with the proposal that a person has passed over."""
    return set(store.db.execute("SELECT sighting_id, proposal FROM unticked"))


def untick(store: Store, sighting_ids: Iterable[int], proposal: int, batch: str | None) -> None:
    query = "INSERT OR IGNORE INTO unticked SELECT id, ?, ? FROM sightings WHERE id = ?"
    for sighting_id in sighting_ids:
        store.change(query, [proposal, batch, sighting_id])


def forget_unticked(store: Store, batch: str) -> int:
    return store.change("DELETE FROM unticked WHERE batch = ?", [batch])
