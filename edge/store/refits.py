"""The judge's features of each pose, and the refits that were made from them."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from edge.learn.features import JudgeFeatures
from edge.learn.refit import Refit
from edge.store.database import DATABASE_FILE, Store
from edge.store.faults import open_read_only
from edge.store.records import LISTED, Outlined, select


@dataclass
class StoredRefit:
    id: int
    sha256: str
    judge: str
    made_at: str
    made_by: str
    ended_at: str | None
    ended_by: str | None
    summary: str
    replaced_id: int | None
    batch: str | None

    @property
    def version(self) -> str:
        return self.sha256[:12]


@dataclass
class PlacedPose:
    id: int
    station: str  # or else its import
    day: str


@dataclass
class DrawnSeal(Outlined):
    pose_id: int


@dataclass
class DismissedPose:
    id: int
    photo_id: int
    frame: int


@dataclass
class PlacedDecision(Outlined):
    """A decision on whether an outline is a seal."""

    kind: str
    undone: bool


_REFITS = f"{select(StoredRefit)} FROM refits"
_IN_USE = "ended_at IS NULL"
_OF_PHOTO = "JOIN photos ON photos.id = photo_id"
_DECIDED = "effective_decisions CROSS JOIN detections ON detections.id = detection_id"
_SAME_PLACE = """other.photo_id = detections.photo_id AND other.frame = detections.frame
    AND abs(2 * other.x + other.width - 2 * detections.x - detections.width)
        < max(other.width, detections.width)
    AND abs(2 * other.y + other.height - 2 * detections.y - detections.height)
        < max(other.height, detections.height)"""


def save_features(store: Store, features: Mapping[int, JudgeFeatures | None]) -> None:
    """By pose. One that has gone meanwhile is passed over."""
    execute = store.db.conn.executemany
    with store.writing():
        execute("DELETE FROM judge_features WHERE pose_id = ?", ([key] for key in features))
        execute(
            "INSERT INTO judge_features SELECT id, ?, ?, ?, ? FROM poses WHERE id = ?",
            ([*astuple(thing), pose_id] for pose_id, thing in features.items() if thing),
        )


def features_of(store: Store, pose_ids: Collection[int]) -> dict[int, JudgeFeatures]:
    query = f"SELECT * FROM judge_features WHERE pose_id IN {LISTED}"
    rows = store.db.execute(query, [json.dumps(list(pose_ids))])
    return {pose_id: JudgeFeatures(*features) for pose_id, *features in rows}


def poses_in_reach(store: Store, judge: str) -> list[int]:
    query = "SELECT pose_id FROM judge_features WHERE judge = ? AND margin IS NOT NULL"
    return store.column(query, [judge])


def methods_with_judge(store: Store, judge: str) -> set[int]:
    """Those of the segmenters in which this judge has found a seal."""
    query = """SELECT id FROM methods WHERE model IN (SELECT model FROM methods WHERE EXISTS (
        SELECT 1 FROM photos INDEXED BY photos_to_sample
        CROSS JOIN detections ON photos.id = photo_id
        CROSS JOIN judge_features ON judge_features.pose_id = detections.id
        WHERE method_id = methods.id AND model_count > 0 AND kind = 'photo'
        AND seal_count IS NOT NULL AND marked_by IS NULL AND judge = ?))"""
    return set(store.column(query, [judge]))


def count_unread(store: Store, judge: str) -> int:
    """The model's seals that have no features of this judge."""
    query = """SELECT count(*) FROM detections WHERE marked_by IS NULL AND pose_id IN (
        SELECT id FROM poses EXCEPT SELECT pose_id FROM judge_features WHERE judge = ?)"""
    return int(store.value(query, [judge]))


def unread_drawn(store: Store, judge: str) -> list[DrawnSeal]:
    """One frame for each decision, since a confirmed sighting may have hundreds."""
    query = f"""{select(DrawnSeal, pose_id="min(detections.pose_id)")} FROM detections {_OF_PHOTO}
        LEFT JOIN judge_features USING (pose_id) WHERE marked_by IS NOT NULL
        GROUP BY marked_by HAVING NOT total(judge = ?)"""
    return store.records(DrawnSeal, query, [judge])


def confirmed_poses(store: Store) -> list[int]:
    query = f"""SELECT pose_id FROM {_DECIDED} WHERE review IN ('confirmed', 'cannot tell')
        UNION SELECT pose_id FROM detections LEFT JOIN effective_decisions ON detection_id = id
        WHERE marked_by IS NOT NULL AND review IS NOT 'not a seal'"""
    return store.column(query)


def marked_places(store: Store) -> list[Outlined]:
    """Where a person has drawn a seal, or said that an outline is one."""
    query = f"""{select(Outlined)} FROM decisions JOIN anchors ON decision_id = decisions.id
        WHERE kind = 'missed' AND undone_at IS NULL"""
    return store.records(Outlined, query)


def dismissed_poses(store: Store) -> list[int]:
    """Those that a person saw and dismissed, and not the frames that a stone's decision went on
    to cover. One on a seal that no person has dismissed was a bad outline, and not a false seal."""
    query = f"""SELECT pose_id FROM {_DECIDED} {_OF_PHOTO}
        WHERE review = 'not a seal' AND marked_by IS NULL AND EXISTS (SELECT 1 FROM anchors
            WHERE anchors.sha256 = photos.sha256
            AND +anchors.decision_id = effective_decisions.decision_id)
        GROUP BY pose_id HAVING NOT max(EXISTS (SELECT 1 FROM detections AS other
            LEFT JOIN effective_decisions AS its ON its.detection_id = other.id
            WHERE {_SAME_PLACE} AND +other.label = 'seal'
            AND (its.review IS NOT 'not a seal' OR its.refit_id)))"""
    return store.column(query)


def placed(store: Store, pose_ids: Collection[int]) -> list[PlacedPose]:
    """In an order that is the same on every machine."""
    query = f"""SELECT detections.id, coalesce(station, '#' || import_id) AS station,
            coalesce(substr(taken_at, 1, 10), '') AS day
        FROM detections {_OF_PHOTO} WHERE detections.id IN {LISTED} ORDER BY sha256, frame, x, y"""
    return store.records(PlacedPose, query, [json.dumps(list(pose_ids))])


def checksums_showing(store: Store, pose_ids: Collection[int]) -> list[str]:
    query = f"SELECT DISTINCT sha256 FROM detections {_OF_PHOTO} WHERE pose_id IN {LISTED}"
    return store.column(query, [json.dumps(list(pose_ids))])


def checksums_refitted(store: Store) -> list[str]:
    query = f"SELECT sha256 FROM {_DECIDED} {_OF_PHOTO} WHERE {{}} IS NOT NULL"
    return store.column(f"{query.format('refit_id')} UNION {query.format('doubted_by')}")


def poses_in(store: Store, checksums: Collection[str]) -> list[int]:
    query = f"""SELECT DISTINCT pose_id FROM photos CROSS JOIN detections ON photos.id = photo_id
        WHERE sha256 IN {LISTED} AND +pose_id IS NOT NULL"""
    return store.column(query, [json.dumps(list(checksums))])


def decisions_near(store: Store, pose_id: int) -> list[PlacedDecision]:
    """On any outline in this pose's photos. By photo, and oldest first."""
    query = f"""{select(PlacedDecision, undone="undone_at IS NOT NULL")}
        FROM anchors CROSS JOIN decisions ON decision_id = decisions.id
        WHERE sha256 IN (SELECT sha256 FROM detections {_OF_PHOTO} WHERE pose_id = ?)
        AND +kind IN ('identity', 'cannot tell', 'missed', 'not a seal', 'stone')
        ORDER BY sha256, ordered_at, decisions.uid"""
    return store.records(PlacedDecision, query, [pose_id])


def count_dismissed(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM effective_decisions WHERE refit_id IS NOT NULL"))


def surest_dismissed(store: Store, most: int, skip: int) -> list[DismissedPose]:
    """One frame of each pose that the refit has dismissed, the most like a seal first."""
    query = f"""SELECT id, photo_id, frame FROM (SELECT id, photo_id, frame, max(score) AS score
        FROM {_DECIDED} WHERE refit_id IS NOT NULL GROUP BY pose_id)
        ORDER BY score DESC, id LIMIT ? OFFSET ?"""
    return store.records(DismissedPose, query, [most, skip])


def in_use(store: Store) -> StoredRefit | None:
    return store.record(StoredRefit, f"{_REFITS} WHERE {_IN_USE}")


def line_in_use(store: Store) -> list[StoredRefit]:
    """The refit in use, the one that it replaced, and so on."""
    query = f"""WITH RECURSIVE line (id) AS (SELECT id FROM refits WHERE {_IN_USE}
            UNION SELECT replaced_id FROM refits JOIN line USING (id))
        {_REFITS} WHERE id IN line ORDER BY id DESC"""
    return store.records(StoredRefit, query)


def imports_since(store: Store, time: str) -> list[int]:
    return store.column("SELECT id FROM imports WHERE started_at > ?", [time])


def all_refits(store: Store) -> list[StoredRefit]:
    return store.records(StoredRefit, f"{_REFITS} ORDER BY id DESC")


def model_of(store: Store, refit_id: int) -> Refit:
    return Refit.from_bytes(store.value("SELECT model FROM refits WHERE id = ?", [refit_id]))


def model_in_use(folder: Path) -> Refit | None:
    """Without changing the data folder, which may have no database or an older one."""
    with suppress(sqlite3.Error), closing(open_read_only(folder / DATABASE_FILE)) as connection:
        for (model,) in connection.execute(f"SELECT model FROM refits WHERE {_IN_USE}"):
            return Refit.from_bytes(model)
    return None


def add_refit(store: Store, refit: Refit, made_by: str, summary: str, batch: str | None) -> None:
    """In place of the refit in use."""
    earlier = in_use(store)
    end_refit(store, made_by)
    made = {"sha256": refit.sha256, "judge": refit.judge, "model": refit.to_bytes()}
    order = {"replaced_id": earlier and earlier.id, "batch": batch}
    store.insert("refits", made | order | {"made_by": made_by, "summary": summary})


def resume_refit(store: Store, refit_id: int | None) -> None:
    store.change("UPDATE refits SET ended_at = NULL, ended_by = NULL WHERE id = ?", [refit_id])


def end_refit(store: Store, ended_by: str) -> None:
    query = f"""UPDATE refits SET ended_at = strftime('%Y-%m-%dT%H:%M:%SZ'), ended_by = ?
        WHERE {_IN_USE}"""
    store.change(query, [ended_by])
