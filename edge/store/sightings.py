"""Sightings, their candidates, and the provisional individuals that strangers are grouped into."""

from collections.abc import Mapping, Sequence
from typing import Any

from edge.store.database import Row, Store


def next_stale(store: Store, method: int, revision: int) -> Row | None:
    """One that has no candidates from this catalogue yet, and is wholly described."""
    return store.row(
        """SELECT id, uid, provisional_id FROM sightings INDEXED BY sightings_by_revision
        WHERE matched_revision < ?2 AND NOT EXISTS (
            SELECT 1 FROM poses WHERE sighting_id = sightings.id AND method_id IS NOT ?1)
        ORDER BY matched_revision, id LIMIT 1""",
        [method, revision],
    )


def rivals_of(store: Store, sighting: int) -> list[Row]:
    """The sightings that share a frame with this one, each with its best candidate."""
    return store.rows(
        """SELECT sightings.id, provisional_id, matched_revision, individual_id, matches.score
        FROM sightings LEFT JOIN matches ON sighting_id = sightings.id AND rank = 1
        WHERE sightings.id != ?1 AND sightings.id IN (
            SELECT theirs.sighting_id FROM poses AS ours
            JOIN detections AS here ON here.pose_id = ours.id
            JOIN detections AS beside USING (photo_id, frame)
            JOIN poses AS theirs ON theirs.id = beside.pose_id WHERE ours.sighting_id = ?1)""",
        [sighting],
    )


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
        row = {"uid": sighting_uid, "name": name, "name_key": name, "provisional": 1}
        return int(known["id"]) if known else store.insert("individuals", row)


def members_of(store: Store, provisional: int) -> list[int]:
    return store.column("SELECT id FROM sightings WHERE provisional_id = ?", [provisional])


def strangers(store: Store, method: int) -> dict[int, int]:
    """The provisional individual of each pose that stands for one."""
    query = """SELECT poses.id, provisional_id FROM sightings JOIN poses ON sighting_id = sightings.id
        WHERE provisional_id IS NOT NULL AND poses.method_id = ? AND chosen"""
    return dict(store.db.execute(query, [method]).fetchall())
