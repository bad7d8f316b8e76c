"""Sightings, their candidates, and the provisional individuals that strangers are grouped into."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from edge.store.database import Row, Store


def next_stale(store: Store, method: int, revision: int) -> Row | None:
    """One that has changed; or else, in the order of review, one that the catalogue has
    outgrown."""
    query = """SELECT id, uid, provisional_id, review, view FROM sightings INDEXED BY {} WHERE {}
        AND NOT EXISTS (SELECT 1 FROM poses WHERE sighting_id = sightings.id
        AND method_id IS NOT :method)
        LIMIT 1"""
    values = {"method": method, "revision": revision}
    return store.row(
        query.format("sightings_by_revision", "matched_revision = -1"), values
    ) or store.row(
        query.format("sightings_by_review", "review = 'pending' AND matched_revision < :revision"),
        values,
    )


def sightings_in(store: Store, photos: list[int]) -> list[int]:
    return store.column(
        """SELECT DISTINCT sighting_id FROM detections JOIN poses ON poses.id = pose_id
        WHERE photo_id IN (SELECT value FROM json_each(?)) AND sighting_id""",
        [json.dumps(photos)],
    )


def sum_up(store: Store, sightings: Collection[int]) -> None:
    """A sighting is pending for as long as any of its frames is."""
    for number in sightings:
        before = review_of(store, number)
        store.change(
            """UPDATE sightings SET (station, first_at, last_at, frames, review, individual_id,
            view) = (
                SELECT max(station), min(taken_at), max(taken_at), count(*),
                    CASE WHEN count(rulings.review) < count(*) THEN 'pending'
                        WHEN count(rulings.individual_id) THEN 'confirmed'
                        ELSE coalesce(min(rulings.review), 'pending') END,
                    iif(count(DISTINCT rulings.individual_id) = 1, max(rulings.individual_id),
                    NULL),
                    iif(count(DISTINCT rulings.view) = 1, max(rulings.view), 'unknown')
                FROM poses JOIN detections ON pose_id = poses.id JOIN photos ON photos.id = photo_id
                LEFT JOIN rulings ON detection_id = detections.id WHERE sighting_id = ?1
            ) WHERE id = ?1""",
            [number],
        )
        store.change(
            "UPDATE sightings SET matched_revision = -1 WHERE id = ? AND review != ?",
            [number, before],
        )


def rivals_of(store: Store, sighting: int) -> list[Row]:
    """The sightings that share a frame with this one, each with its best candidate."""
    return store.rows(
        """SELECT sightings.id, provisional_id, matched_revision,
        sightings.individual_id AS confirmed,
            coalesce(sightings.individual_id, matches.individual_id) AS individual_id,
            iif(sightings.individual_id, 1, matches.score) AS score
        FROM sightings LEFT JOIN matches ON sighting_id = sightings.id AND rank = 1
        WHERE sightings.id != ?1 AND review != 'not a seal' AND sightings.id IN (
            SELECT theirs.sighting_id FROM poses AS ours
            JOIN detections AS here ON here.pose_id = ours.id
            JOIN detections AS beside USING (photo_id, frame)
            JOIN poses AS theirs ON theirs.id = beside.pose_id WHERE ours.sighting_id = ?1)""",
        [sighting],
    )


def review_of(store: Store, sighting: int) -> str | None:
    return next(iter(store.column("SELECT review FROM sightings WHERE id = ?", [sighting])), None)


def mark_stale(store: Store, sighting: int) -> None:
    store.change("UPDATE sightings SET matched_revision = -1 WHERE id = ?", [sighting])


def save_matches(
    store: Store, sighting: int, outcome: Mapping[str, Any], matches: Sequence[Row]
) -> None:
    """`outcome` gives columns of the sighting."""
    with store.writing():
        store.change("DELETE FROM matches WHERE sighting_id = ?", [sighting])
        for rank, match in enumerate(matches, 1):
            store.insert("matches", match | {"sighting_id": sighting, "rank": rank})
        columns = ", ".join(f"{name} = :{name}" for name in outcome)
        store.change(f"UPDATE sightings SET {columns} WHERE id = :id", {**outcome, "id": sighting})


def provisional_for(store: Store, sighting_uid: str) -> int:
    """Named after its first sighting, so that two machines never give one name to two seals."""
    with store.writing():
        for digits in range(6, len(sighting_uid)):
            name = f"new-{sighting_uid[:digits]}"
            known = store.row("SELECT id, uid FROM individuals WHERE name_key = ?", [name])
            if known is None or known["uid"] == sighting_uid:
                break
        row = dict.fromkeys(("first_name", "name", "name_key"), name) | {
            "uid": sighting_uid,
            "provisional": 1,
        }
        return int(known["id"]) if known else store.insert("individuals", row)


def members_of(store: Store, provisional: int) -> list[int]:
    return store.column("SELECT id FROM sightings WHERE provisional_id = ?", [provisional])


def strangers(store: Store, method: int) -> dict[int, int]:
    """The provisional individual of each pose that stands for one."""
    query = """SELECT poses.id, provisional_id FROM sightings JOIN poses
    ON sighting_id = sightings.id
        WHERE provisional_id IS NOT NULL AND poses.method_id = ? AND chosen"""
    return dict(store.db.execute(query, [method]).fetchall())
