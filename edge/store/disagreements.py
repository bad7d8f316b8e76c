"""Decisions that two machines made independently, and those among them that contradict."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from edge.store.database import Store
from edge.store.records import LISTED

NAMES = ""  # in place of a photo's checksum


@dataclass(frozen=True)
class Disagreement:
    first_by: str
    first: str
    second_by: str
    second: str
    photo_id: int | None
    individual_id: int | None  # for a name

    def __str__(self) -> str:
        return f'{self.first_by} decided "{self.first}", but {self.second_by} "{self.second}"'


def add_independent(store: Store, ours: list[int], theirs: list[int]) -> None:
    """Pairs each of ours with each of theirs that is on the same photo or name."""
    query = f"""INSERT OR IGNORE INTO independent_decisions
        SELECT min(a.decision_id, b.decision_id), max(a.decision_id, b.decision_id), 0
        FROM anchors AS a CROSS JOIN anchors AS b USING (sha256)
        WHERE a.decision_id IN {LISTED} AND +b.decision_id IN {LISTED}
        UNION SELECT min(a.id, b.id), max(a.id, b.id), 0
        FROM decisions AS a CROSS JOIN decisions AS b USING (individual_id, kind)
        WHERE a.kind = 'rename' AND a.id IN {LISTED} AND +b.id IN {LISTED}"""
    store.change(query, [json.dumps(ours), json.dumps(theirs)] * 2)


def copy_independent(store: Store, theirs: Store) -> None:
    pairs = """SELECT a.uid, b.uid FROM independent_decisions
        JOIN decisions AS a ON a.id = first_id JOIN decisions AS b ON b.id = second_id"""
    insert = """INSERT OR IGNORE INTO independent_decisions
        SELECT min(id), max(id), 0 FROM decisions WHERE uid IN (?, ?)"""
    store.db.conn.executemany(insert, theirs.db.execute(pairs))


def are_independent(store: Store, first_id: int, second_id: int) -> bool:
    query = "SELECT 1 FROM independent_decisions WHERE first_id = ? AND second_id = ?"
    return bool(store.value(query, sorted((first_id, second_id))))


def checksums_at_stake(store: Store) -> list[str]:
    return store.column("""SELECT DISTINCT sha256 FROM independent_decisions
        JOIN anchors ON decision_id = first_id WHERE NOT reported""")


def save_disagreements(store: Store, sha256: str, pairs: Collection[tuple[int, int]]) -> None:
    store.change("DELETE FROM disagreements WHERE sha256 = ?", [sha256])
    for pair in pairs:
        store.change(
            "INSERT OR IGNORE INTO disagreements VALUES (?, ?, ?)", [sha256, *sorted(pair)]
        )


def unsettled(
    store: Store, checksums: list[str] | None = None, unreported: bool = False
) -> list[Disagreement]:
    """Each pair of decisions once, however many frames they share."""
    query = """SELECT a.made_by AS first_by, a.summary AS first, b.made_by AS second_by,
            b.summary AS second, min(photos.id) AS photo_id, a.individual_id
        FROM disagreements JOIN independent_decisions USING (first_id, second_id)
        JOIN decisions AS a ON a.id = first_id JOIN decisions AS b ON b.id = second_id
        LEFT JOIN photos USING (sha256) WHERE NOT (?1 AND reported)
        AND (?2 = 'null' OR sha256 IN (SELECT value FROM json_each(?2)))
        GROUP BY first_id, second_id"""
    return store.records(Disagreement, query, [unreported, json.dumps(checksums)])


def mark_reported(store: Store) -> None:
    store.change("UPDATE independent_decisions SET reported = 1 WHERE NOT reported")
