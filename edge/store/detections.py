"""Detections, each with its photo, its pose and the decisions in effect on it."""

import json
from dataclasses import astuple, dataclass
from functools import cached_property

from edge.segment.detection import Box, Detection
from edge.store.database import Store
from edge.store.records import LISTED, Outlined, Taken, outline_json, select


@dataclass
class EffectiveDecision:
    """What all the decisions on one detection add up to."""

    decision_id: int | None = None
    review: str | None = None
    individual_id: int | None = None
    view: str | None = None
    grouping: str | None = None  # equal for the seals that a person has put in one sighting
    refit_id: int | None = None  # if a refit has dismissed it, and no person
    # The refit that its card measures, if that takes it for false, whatever people have decided.
    doubted_by: int | None = None


@dataclass
class StoredDetection(Outlined, Taken):
    id: int
    photo_id: int
    source_path: str
    label: str
    score: float
    x: int
    y: int
    width: int
    height: int
    marked_by: int | None
    pose_id: int
    sighting_id: int | None
    static_object_id: int | None
    thumbnail: bytes | None
    chosen: bool
    declined: str | None
    decision_id: int | None
    review: str | None
    individual_id: int | None
    individual: str | None
    view: str | None
    grouping: str | None
    refit_id: int | None
    doubted_by: int | None

    @cached_property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height


_DETECTIONS = f"""{
    select(
        StoredDetection,
        *("detections.id", "detections.width", "detections.height"),
        individual="name",
    )
} FROM detections JOIN photos ON photos.id = photo_id LEFT JOIN poses ON poses.id = pose_id
    LEFT JOIN effective_decisions ON detection_id = detections.id
    LEFT JOIN individuals ON individuals.id = individual_id"""


def get_detection(store: Store, detection_id: int) -> StoredDetection | None:
    return store.record(StoredDetection, f"{_DETECTIONS} WHERE detections.id = ?", [detection_id])


def in_photo(store: Store, sha256: str) -> list[StoredDetection]:
    query = f"{_DETECTIONS} WHERE sha256 = ? ORDER BY detections.id"
    return store.records(StoredDetection, query, [sha256])


def in_sighting(store: Store, sighting_id: int) -> list[StoredDetection]:
    query = f"""{_DETECTIONS} WHERE pose_id IN (SELECT id FROM poses WHERE sighting_id = ?)
        ORDER BY taken_at, source_path, frame"""
    return store.records(StoredDetection, query, [sighting_id])


def in_pose(store: Store, pose_id: int) -> list[StoredDetection]:
    query = f"{_DETECTIONS} WHERE pose_id = ? ORDER BY taken_at, source_path, frame"
    return store.records(StoredDetection, query, [pose_id])


def add_detection(
    store: Store, photo_id: int, frame: int, detection: Detection, marked_by: int | None = None
) -> int:
    row = {"photo_id": photo_id, "frame": frame, "label": detection.label, "marked_by": marked_by}
    row |= zip(("x", "y", "width", "height"), detection.bbox, strict=True)
    shape = {"score": round(detection.score, 4), "outline": outline_json(detection.outline)}
    return store.insert("detections", row | shape)


def delete_detections(store: Store, detection_ids: list[int]) -> None:
    if detection_ids:
        store.change(f"DELETE FROM detections WHERE id IN {LISTED}", [json.dumps(detection_ids)])


def save_effective(store: Store, detection_id: int, effective: EffectiveDecision) -> None:
    store.change("DELETE FROM effective_decisions WHERE detection_id = ?", [detection_id])
    if effective != EffectiveDecision():
        query = "INSERT INTO effective_decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        store.change(query, [detection_id, *astuple(effective)])


def named_twice(store: Store, checksums: list[str]) -> StoredDetection | None:
    """A seal that is confirmed as the same individual as another in its frame."""
    query = f"""{_DETECTIONS} WHERE sha256 IN {LISTED} AND +individual_id
        GROUP BY photo_id, frame, individual_id HAVING count(*) > 1 LIMIT 1"""
    return store.record(StoredDetection, query, [json.dumps(checksums)])
