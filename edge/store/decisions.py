"""The record of what people decided."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from edge.store.database import Row, Store

REGION_COLUMNS = ("sha256", "frame", "outline", "part", "exemplar")


def add_decision(
    store: Store, kind: str, who: str, summary: str, regions: Sequence[Row] = (), **more: Any
) -> int:
    with store.writing():
        times = {"made_at": _now(), "ordered_at": max(_now(), _after_the_last(store))}
        number = store.insert(
            "decisions", {"kind": kind, "made_by": who, "summary": summary} | times | more
        )
        add_regions(store, number, regions)
    return number


def add_regions(store: Store, decision: int, regions: Sequence[Row]) -> None:
    store.db.conn.executemany(
        "INSERT INTO regions VALUES (?, ?, ?, ?, ?, ?)",
        ([decision, *(one.get(name, 0) for name in REGION_COLUMNS)] for one in regions),
    )


def get_decision(store: Store, number: int) -> Row | None:
    return store.row("SELECT * FROM decisions WHERE id = ?", [number])


def mark_undone(store: Store, number: int, who: str) -> None:
    store.change(
        "UPDATE decisions SET undone_at = ?, undone_by = ? WHERE id = ?", [_now(), who, number]
    )


def files_touched_by(store: Store, decision: int) -> list[str]:
    return store.column(
        """SELECT sha256 FROM regions WHERE decision_id = ?1
        UNION SELECT sha256 FROM rulings JOIN detections ON detections.id = detection_id
        JOIN photos ON photos.id = photo_id WHERE decision_id = ?1""",
        [decision],
    )


def regions_in_force(store: Store, sha256: str) -> list[Row]:
    """Oldest first. `individual_id` is that of today, after any merge."""
    return store.rows(
        """SELECT decision_id, decisions.uid, kind, value, frame, outline, part, exemplar,
            coalesce(same_as, individuals.id) AS individual_id
        FROM regions JOIN decisions ON decisions.id = decision_id
        LEFT JOIN individuals ON individuals.id = individual_id
        WHERE sha256 = ? AND undone_at IS NULL ORDER BY ordered_at, decisions.uid""",
        [sha256],
    )


def history(store: Store, most: int, skip: int = 0, individual: int | None = None) -> list[Row]:
    """Newest first."""
    about = (
        "individual_id IN (SELECT id FROM individuals WHERE ?3 IN (id, same_as))"
        if individual
        else "?3 IS NULL"
    )
    return store.rows(
        f"""SELECT id, kind, made_at, made_by, summary, undone_at, undone_by FROM decisions
        WHERE {about} ORDER BY ordered_at DESC LIMIT ?1 OFFSET ?2""",
        [most, skip, individual],
    )


def history_of_file(store: Store, sha256: str) -> list[Row]:
    return store.rows(
        """SELECT id, kind, made_at, made_by, summary, undone_at, undone_by FROM decisions
        WHERE id IN (SELECT decision_id FROM regions WHERE sha256 = ?1 UNION SELECT decision_id
        FROM photos
            JOIN detections ON photo_id = photos.id JOIN rulings ON detection_id = detections.id
            WHERE sha256 = ?1)
        ORDER BY ordered_at DESC""",
        [sha256],
    )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _after_the_last(store: Store) -> str:
    last = datetime.fromisoformat(store.value("SELECT max(ordered_at) FROM decisions") or _now())
    return (last + timedelta(microseconds=1)).isoformat(timespec="microseconds")
