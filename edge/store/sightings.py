"""Sightings, their candidates, and the provisional individuals that strangers are grouped into."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from edge.store.database import Store
from edge.store.records import LISTED, select
from edge.vocabulary import View


@dataclass
class Sighting:
    id: int
    uid: str
    station: str | None
    first_at: str | None
    last_at: str | None
    frames: int
    undecided_frames: int
    review: str
    needs_decision: bool
    view: str  # as a person has decided
    proposed_view: str
    grade: float | None
    quality: str | None
    individual: str | None
    verdict: str | None
    reason: str | None
    provisional_id: int | None
    pose_id: int  # the best one to show


@dataclass
class StoredMatch:
    """It rests on a catalogue photo or, for a provisional individual, on another pose."""

    individual_id: int
    score: float
    keypoints: int
    pose_id: int
    catalogue_photo_id: int | None
    other_pose_id: int | None


@dataclass
class NamedMatch(StoredMatch):
    name: str
    provisional: bool
    view: str  # of the catalogue photo


@dataclass
class Rival:
    """A sighting that shares a frame with another, and whom it is confirmed or proposed as."""

    id: int
    provisional_id: int | None
    individual_id: int | None
    score: float
    settled: bool  # confirmed, or not waiting to be matched


SIGHTINGS = f"""{
    select(
        Sighting,
        individual="(SELECT name FROM individuals WHERE id = individual_id)",
        pose_id="(SELECT id FROM poses WHERE sighting_id = sightings.id ORDER BY chosen DESC)",
    )
} FROM sightings"""


def get_sighting(store: Store, sighting_id: int) -> Sighting | None:
    return store.record(Sighting, f"{SIGHTINGS} WHERE id = ?", [sighting_id])


def id_of(store: Store, id_or_uid: str) -> int:
    """0 if there is no such sighting."""
    return int(store.value("SELECT id FROM sightings WHERE id = ?1 OR uid = ?1", [id_or_uid]) or 0)


def sighting_from(store: Store, origin: str) -> int:
    """Its uid is the same on any machine that starts a sighting from this position or decision."""
    uid = hashlib.sha256(origin.encode()).hexdigest()[:32]
    store.change("INSERT OR IGNORE INTO sightings (uid) VALUES (?)", [uid])
    return int(store.value("SELECT id FROM sightings WHERE uid = ?", [uid]))


def sum_up(store: Store, sighting_ids: Iterable[int | None]) -> None:
    """A sighting stays confirmed when late frames join it, and needs a decision on those.
    Dismissed frames are left out, unless it has no others."""
    store.db.conn.executemany(
        """UPDATE sightings SET
            (station, first_at, last_at, frames, undecided_frames, review, individual_id, view)
        = (SELECT max(station), min(trusted_at), max(trusted_at), count(*),
                count(*) - count(review),
                CASE WHEN count(individual_id) THEN 'confirmed'
                    WHEN count(review) < count(*) THEN 'pending'
                    ELSE coalesce(min(review), 'pending') END,
                iif(count(DISTINCT individual_id) = 1, max(individual_id), NULL),
                iif(count(DISTINCT view) = 1, max(view), 'unknown')
            FROM poses JOIN detections ON pose_id = poses.id JOIN photos ON photos.id = photo_id
            LEFT JOIN effective_decisions ON detection_id = detections.id WHERE sighting_id = ?1
            AND (review IS NOT 'not a seal' OR NOT EXISTS (
                SELECT 1 FROM poses JOIN detections ON pose_id = poses.id
                LEFT JOIN effective_decisions ON detection_id = detections.id
                WHERE sighting_id = ?1 AND review IS NOT 'not a seal'))
        ) WHERE id = ?1""",
        ([sighting_id] for sighting_id in set(sighting_ids) if sighting_id),
    )


def rivals_of(store: Store, sighting_id: int) -> list[Rival]:
    query = """SELECT sightings.id, provisional_id,
            coalesce(sightings.individual_id, matches.individual_id) AS individual_id,
            iif(sightings.individual_id, 1, matches.score) AS score,
            sightings.individual_id IS NOT NULL OR matched_revision >= 0 AS settled
        FROM sightings LEFT JOIN matches ON sighting_id = sightings.id AND rank = 1
        WHERE sightings.id != ?1 AND review != 'not a seal' AND sightings.id IN (
            SELECT theirs.sighting_id FROM poses AS ours
            JOIN detections AS here ON here.pose_id = ours.id
            JOIN detections AS beside USING (photo_id, frame)
            JOIN poses AS theirs ON theirs.id = beside.pose_id WHERE ours.sighting_id = ?1)"""
    return store.records(Rival, query, [sighting_id])


def save_matches(
    store: Store, sighting: Sighting, matches: Sequence[StoredMatch], method_id: int, revision: int
) -> None:
    """With all else that the model says of the sighting."""
    store.change("DELETE FROM matches WHERE sighting_id = ?", [sighting.id])
    for rank, match in enumerate(matches, 1):
        store.insert("matches", asdict(match) | {"sighting_id": sighting.id, "rank": rank})
    query = """UPDATE sightings SET verdict = :verdict, reason = :reason, grade = :grade,
        quality = :quality, proposed_view = :proposed_view, provisional_id = :provisional_id,
        method_id = :method, matched_revision = :revision WHERE id = :id"""
    store.change(query, asdict(sighting) | {"method": method_id, "revision": revision})


def matches_of(store: Store, sighting_id: int) -> list[NamedMatch]:
    view = "coalesce((SELECT view FROM catalogue_photos WHERE id = catalogue_photo_id), 'unknown')"
    query = f"""{select(NamedMatch, view=view)} FROM matches JOIN individuals ON id = individual_id
        WHERE sighting_id = ? AND name_key IS NOT NULL ORDER BY rank"""
    return store.records(NamedMatch, query, [sighting_id])


def members_of(store: Store, provisional_id: int) -> list[int]:
    return store.column("SELECT id FROM sightings WHERE provisional_id = ?", [provisional_id])


def proposed_as(store: Store, provisional_id: int, pose_ids: Collection[int]) -> list[int]:
    """The waiting sightings whose best match is one of these poses of a provisional individual."""
    query = f"""SELECT id FROM matches JOIN sightings ON id = sighting_id
        WHERE matches.individual_id = ?1 AND rank = 1 AND needs_decision
        AND other_pose_id IN {LISTED.replace("?", "?2")}"""
    return store.column(query, [provisional_id, json.dumps(list(pose_ids))])


def restate_new(store: Store, reasons: Mapping[View, str | None]) -> None:
    """What is said beside `likely new`, for each view, follows the catalogue."""
    reason = "json_extract(?1, '$.' || iif(view = 'unknown', proposed_view, view))"
    query = f"""UPDATE sightings SET reason = {reason}
        WHERE needs_decision = 1 AND verdict = 'likely new' AND reason IS NOT {reason}"""
    store.change(query, [json.dumps(reasons)])
