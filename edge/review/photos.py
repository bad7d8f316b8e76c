"""Decisions on what a photo shows."""

from pathlib import PurePath

import numpy as np

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.review.effective import apply_decisions
from edge.review.reviewer import ConflictError, Reviewer, anchor_on, found
from edge.review.sightings import described
from edge.store import detections, photos, static_objects
from edge.store.database import Store
from edge.store.decisions import Anchor, Statement
from edge.store.detections import StoredDetection
from edge.store.photos import Photo
from edge.store.records import outline_json
from edge.text import counted
from edge.vocabulary import NOT_A_SEAL, SEAL


def correct_count(reviewer: Reviewer, photo_id: int, count: int, seen: int | None) -> int:
    with reviewer.store.writing():
        photo = _analysed(reviewer.store, photo_id)
        if photo.seal_count != seen:
            raise ConflictError(
                f"Not saved, since its count has just become {photo.seal_count}. Look at it again"
            )
        corners = outline_json(np.array([(0, 0), (photo.width, photo.height)]))
        statement = Statement("count", f"{_name(photo)} has {counted(count, 'seal')}", value=count)
        return reviewer.decide(statement, [Anchor(photo.sha256, 0, corners)])


def mark_missed(reviewer: Reviewer, photo_id: int, frame: int, outline: Floats) -> int:
    photo = _analysed(reviewer.store, photo_id)
    outline = outline.clip(0, (photo.width, photo.height))
    if np.ptp(outline, axis=0).min() < 3:
        raise EdgeError("draw all the way round the seal")
    statement = Statement("missed", f"{_name(photo)} has a seal that was missed")
    with reviewer.store.writing():
        before = _count_outlined(reviewer.store, photo)
        decision_id = reviewer.decide(
            statement, [Anchor(photo.sha256, frame, outline_json(outline))]
        )
        if _count_outlined(reviewer.store, photo) == before:
            raise EdgeError("a seal is outlined there already. If two lie there, correct the count")
    return decision_id


def dismiss(reviewer: Reviewer, detection_id: int) -> int:
    with reviewer.store.writing():
        seal = _unconfirmed(reviewer.store, detection_id)
        statement = Statement(NOT_A_SEAL, f"{described([seal])}: not a seal")
        return reviewer.decide(statement, [anchor_on(seal)])


def dismiss_stone(reviewer: Reviewer, detection_id: int) -> int:
    """Also wherever this deployment has seen, or will see, the same thing in the same place."""
    store = reviewer.store
    with store.writing():
        seal = _unconfirmed(store, detection_id)
        if not (stone := static_objects.get_object(store, seal.static_object_id)):
            raise EdgeError(
                "only a fixed camera's dated photos can share a stone. Choose 'not a seal'"
            )
        summary = f"A stone, here and in like frames: {described([seal])}"
        statement = Statement("stone", summary, value=stone.thumbnails)
        decision_id = reviewer.decide(statement, [anchor_on(seal, exemplar=True)])
        apply_decisions(store, static_objects.checksums_near(store, stone))
    return decision_id


def _count_outlined(store: Store, photo: Photo) -> int:
    outlined = detections.in_photo(store, photo.sha256)
    return sum(seal.label == SEAL and seal.review != NOT_A_SEAL for seal in outlined)


def _unconfirmed(store: Store, detection_id: int) -> StoredDetection:
    seal = found(detections.get_detection(store, detection_id), "detection")
    if seal.individual:
        raise ConflictError(
            "Not saved, since this seal is confirmed as an individual. Undo that first"
        )
    return seal


def _analysed(store: Store, photo_id: int) -> Photo:
    photo = found(photos.get_photo(store, photo_id), "photo")
    if not photo.analysed:
        raise EdgeError(f"{_name(photo)} is not analysed")
    return photo


def _name(photo: Photo) -> str:
    return PurePath(photo.source_path).name
