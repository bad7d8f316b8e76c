"""The record of what people decided."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta

from edge.store.database import Store
from edge.store.proposals import Proposal, save_proposal
from edge.store.records import Outlined, select


@dataclass
class Statement:
    """What a person says."""

    kind: str
    summary: str
    individual_id: int | None = None
    into_id: int | None = None  # for a merge
    value: str | int | bytes | None = None  # a name, a view, a count or a stone's thumbnails
    proposal: Proposal | None = None  # what the model said of the sighting that is being named


@dataclass
class Decision:
    id: int
    kind: str
    summary: str
    individual_id: int | None
    into_id: int | None
    value: str | int | bytes | None
    made_at: str
    made_by: str
    undone_at: str | None
    undone_by: str | None
    batch: str | None


@dataclass
class HistoryEntry(Decision):
    photo_id: int | None  # of the place that shows it best
    station: str | None
    anchored: bool
    in_batch: int  # decisions that are not undone
    superseded: bool


@dataclass
class Anchor(Outlined):
    """Where a decision applies. It outlives the detection that the decision was made on."""

    part: int = 0  # the side of a split
    exemplar: bool = False  # whether it is to join the catalogue


@dataclass
class AnchoredDecision(Outlined):
    part: int
    exemplar: bool
    decision_id: int
    uid: str
    kind: str
    value: str | int
    individual_id: int | None  # that of today, after any merge


_DECISIONS = f"{select(Decision)} FROM decisions"
_ANCHORED = select(
    AnchoredDecision, "decisions.uid", individual_id="coalesce(same_as, individuals.id)"
)
_PERSON = """(SELECT value FROM anchors CROSS JOIN decisions ON decisions.id = anchors.decision_id
    WHERE anchors.sha256 = photos.sha256 AND decisions.kind = 'person' AND undone_at IS NULL
    ORDER BY ordered_at DESC LIMIT 1)"""
MARKED_PERSON, CLEARED = f"{_PERSON} IS 'yes'", f"{_PERSON} IS 'no'"  # conditions on `photos`
_BEST_ANCHOR = "FROM anchors WHERE decision_id = {} ORDER BY exemplar DESC, rowid LIMIT 1"
_BEST_PHOTO = f"FROM photos WHERE sha256 = (SELECT sha256 {_BEST_ANCHOR.format('decisions.id')})"
_ON_A_SEAL = "('identity', 'cannot tell', 'not a seal', 'stone')"
_REPLACES = f"""later.ordered_at > decisions.ordered_at AND later.undone_at IS NULL AND (
    later.kind = decisions.kind
    OR decisions.kind IN {_ON_A_SEAL} AND (later.kind IN {_ON_A_SEAL} OR later.kind = 'missed')
    OR decisions.kind = 'missed' AND later.kind = 'not a seal')"""
_SUPERSEDED = f"""CASE kind WHEN 'rename' THEN EXISTS (SELECT 1 FROM decisions AS later
        WHERE later.individual_id = decisions.individual_id AND {_REPLACES})
    ELSE (SELECT coalesce(min(EXISTS (
        SELECT 1 FROM anchors CROSS JOIN decisions AS later ON later.id = anchors.decision_id
        WHERE (sha256, frame, outline) = (place.sha256, place.frame, place.outline) AND {_REPLACES}
    )), 0) FROM anchors AS place WHERE decision_id = decisions.id) END"""
_HISTORY = f"""{
    select(
        HistoryEntry,
        photo_id=f"(SELECT id {_BEST_PHOTO})",
        station=f"(SELECT station {_BEST_PHOTO})",
        anchored="EXISTS (SELECT 1 FROM anchors WHERE decision_id = decisions.id)",
        in_batch="(SELECT count(*) FROM decisions AS others"
        " WHERE others.batch = decisions.batch AND +others.undone_at IS NULL)",
        superseded=_SUPERSEDED,
    )
} FROM decisions"""


def add_decision(
    store: Store,
    statement: Statement,
    made_by: str,
    anchors: Sequence[Anchor] = (),
    batch: str | None = None,
) -> int:
    last = datetime.fromisoformat(store.value("SELECT max(ordered_at) FROM decisions") or _now())
    after_the_last = (last + timedelta(microseconds=1)).isoformat(timespec="microseconds")
    made = {"made_by": made_by, "made_at": _now(), "ordered_at": max(_now(), after_the_last)}
    row = vars(statement) | made | {"batch": batch}
    del row["proposal"]
    decision_id = store.insert("decisions", row)
    if statement.proposal:
        save_proposal(store, decision_id, statement.proposal)
    add_anchors(store, decision_id, anchors)
    return decision_id


def add_anchors(store: Store, decision_id: int, anchors: Sequence[Anchor]) -> None:
    rows = ([decision_id, *astuple(anchor)] for anchor in anchors)
    store.db.conn.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?, ?, ?)", rows)


def get_decision(store: Store, decision_id: int) -> Decision | None:
    return store.record(Decision, f"{_DECISIONS} WHERE id = ?", [decision_id])


def in_batch(store: Store, batch: str) -> list[Decision]:
    return store.records(Decision, f"{_DECISIONS} WHERE batch = ? ORDER BY id", [batch])


def best_anchor(store: Store, decision_id: int) -> Anchor | None:
    return store.record(Anchor, f"{select(Anchor)} {_BEST_ANCHOR.format('?')}", [decision_id])


def shows_person(store: Store, sha256: str) -> str | None:
    """'yes' or 'no', if someone has said so."""
    answer: str | None = store.value(f"SELECT {_PERSON} FROM photos WHERE sha256 = ?", [sha256])
    return answer


def uid_of(store: Store, decision_id: int) -> str:
    return str(store.value("SELECT uid FROM decisions WHERE id = ?", [decision_id]))


def mark_undone(store: Store, decision_id: int, undone_by: str) -> None:
    query = "UPDATE decisions SET undone_at = ?, undone_by = ? WHERE id = ?"
    store.change(query, [_now(), undone_by, decision_id])


def checksums_touched_by(store: Store, decision_id: int) -> list[str]:
    query = """SELECT sha256 FROM anchors WHERE decision_id = ?1
        UNION SELECT sha256 FROM effective_decisions JOIN detections ON detections.id = detection_id
        JOIN photos ON photos.id = photo_id WHERE decision_id = ?1"""
    return store.column(query, [decision_id])


def on_photo(store: Store, sha256: str) -> list[AnchoredDecision]:
    """Oldest first, and none that is undone."""
    query = f"""{_ANCHORED} FROM anchors JOIN decisions ON decisions.id = decision_id
        LEFT JOIN individuals ON individuals.id = individual_id
        WHERE sha256 = ? AND undone_at IS NULL ORDER BY ordered_at, decisions.uid"""
    return store.records(AnchoredDecision, query, [sha256])


def on_names(store: Store) -> list[Decision]:
    """Renames and merges, oldest first, and none that is undone."""
    chosen = "kind IN ('rename', 'merge') AND undone_at IS NULL"
    return store.records(Decision, f"{_DECISIONS} WHERE {chosen} ORDER BY ordered_at, uid")


def history(
    store: Store, most: int, skip: int = 0, individual_id: int | None = None
) -> list[HistoryEntry]:
    """Newest first. An individual's history has each naming of a seal that was ever its own, and
    so also the splits that took seals away from it."""
    ours = "(SELECT id FROM individuals WHERE ?3 IN (id, same_as))"
    about = f"""individual_id IN {ours} OR into_id IN {ours} OR kind = 'identity' AND id IN (
        SELECT decision_id FROM (
            SELECT sha256, frame, outline FROM decisions JOIN anchors ON decision_id = decisions.id
            WHERE individual_id IN {ours} AND undone_at IS NULL
            UNION SELECT sha256, frame, outline FROM catalogue_photos WHERE enrolled_as IN {ours}
        ) CROSS JOIN anchors USING (sha256, frame, outline))"""
    query = f"""{_HISTORY} WHERE {about if individual_id else "?3 IS NULL"}
        ORDER BY ordered_at DESC LIMIT ?1 OFFSET ?2"""
    return store.records(HistoryEntry, query, [most, skip, individual_id])


def in_force(store: Store, kind: str) -> list[HistoryEntry]:
    query = f"{_HISTORY} WHERE kind = ? AND undone_at IS NULL ORDER BY ordered_at DESC"
    return store.records(HistoryEntry, query, [kind])


def history_of_photo(store: Store, sha256: str) -> list[HistoryEntry]:
    query = f"""{_HISTORY} WHERE id IN (SELECT decision_id FROM anchors WHERE sha256 = ?1
        UNION SELECT decision_id FROM corrected_photos WHERE sha256 = ?1
        UNION SELECT decision_id FROM photos JOIN detections ON photo_id = photos.id
        JOIN effective_decisions ON detection_id = detections.id WHERE sha256 = ?1)
        ORDER BY ordered_at DESC"""
    return store.records(HistoryEntry, query, [sha256])


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
