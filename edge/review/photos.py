"""Decisions on what a photo shows."""

from collections import Counter
from pathlib import PurePath

import numpy as np

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.review.effective import REDRAWN, apply_decisions, seal_at
from edge.review.reviewer import ConflictError, Made, Reviewer, anchor_on, found
from edge.review.sightings import described
from edge.store import decisions, detections, photos, static_objects
from edge.store.database import Store
from edge.store.decisions import Anchor, Statement
from edge.store.detections import StoredDetection
from edge.store.photos import Photo
from edge.store.records import outline_json
from edge.store.samples import CHECK, EMPTY, UNCLEAR
from edge.text import counted
from edge.vocabulary import NOT_A_SEAL, SEAL

_LEAST_SIDE = 8  # px. Anything smaller is a slip of the hand


def correct_count(reviewer: Reviewer, photo_id: int, count: int, seen: int | None) -> int:
    """A count of 0 also dismisses the outlines, which would otherwise still ask for review."""
    with reviewer.store.writing():
        photo = _as_seen(reviewer.store, photo_id, seen)
        standing = _standing(reviewer.store, photo)
        confirmed = Counter(seal.frame for seal in standing if seal.individual)
        if count < (least := max(confirmed.values(), default=0)):
            raise EdgeError(
                f"not saved, since this photo has {counted(least, 'confirmed seal')}."
                " Change that in Review first"
            )
        summary = f"{_name(photo)} has {counted(count, 'seal')}"
        made = [(Statement("count", summary, value=count), [_all_of(photo)])]
        if standing and not count:
            summary = f"{_name(photo)}: {counted(len(standing), 'outline')} dismissed"
            made.insert(0, (Statement(NOT_A_SEAL, summary), list(map(anchor_on, standing))))
        return reviewer.decide_all(made)[-1]


def mark_missed(reviewer: Reviewer, photo_id: int, frame: int, outline: Floats) -> int:
    with reviewer.store.writing():
        photo = _analysed(reviewer.store, photo_id)
        outline = outline.clip(0, (photo.width, photo.height))
        if np.ptp(outline, axis=0).min() < _LEAST_SIDE:
            raise EdgeError("draw all the way round the seal")
        anchor = Anchor(photo.sha256, frame, outline_json(outline))
        if seal_at(anchor, _standing(reviewer.store, photo)):
            raise EdgeError(
                "a seal is outlined there already. Dismiss that outline to draw a better one."
                " If two seals lie there, correct the count"
            )
        over = seal_at(anchor, _seals(reviewer.store, photo.sha256))
        if over and over.outline == anchor.outline:
            return restore(reviewer, over.id)
        summary = f"{_name(photo)} has a seal that was {'redrawn' if over else 'missed'}"
        statement = Statement("missed", summary, value=REDRAWN if over else None)
        made: list[Made] = [(statement, [anchor])]
        if over and over.refit_id:  # or the seal would count twice once the refit is undone
            replaced = Statement(NOT_A_SEAL, f"{_name(photo)}: 1 outline dismissed")
            made.insert(0, (replaced, [anchor_on(over)]))
        return reviewer.decide_all(made)[-1]


def restore(reviewer: Reviewer, detection_id: int) -> int:
    """This one outline, whatever else a person dismissed with it. What a refit dismissed comes
    back for as long as the seal lay still."""
    with reviewer.store.writing():
        seal = found(detections.get_detection(reviewer.store, detection_id), "detection")
        if seal_at(seal, _standing(reviewer.store, _analysed(reviewer.store, seal.photo_id))):
            raise ConflictError("Not saved, since a seal is outlined there already")
        frames = detections.in_pose(reviewer.store, seal.pose_id) if seal.refit_id else []
        seals = [frame for frame in frames if frame.refit_id] or [seal]
        statement = Statement("missed", f"{described(seals)} is a seal after all")
        return reviewer.decide(statement, list(map(anchor_on, seals)))


def mark_person(reviewer: Reviewer, photo_id: int, shown: bool) -> int:
    """Whether the photo shows a person, which decides how reports may share it."""
    with reviewer.store.writing():
        photo, answer = _analysed(reviewer.store, photo_id), "yes" if shown else "no"
        summary = f"{_name(photo)} shows {'a person' if shown else 'no people'}"
        if decisions.shows_person(reviewer.store, photo.sha256) == answer:
            raise ConflictError(f"It is already decided that {summary}")
        return reviewer.decide(Statement("person", summary, value=answer), [_all_of(photo)])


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


def unanswered_outlines(store: Store, sha256: str, refitted: bool = False) -> list[StoredDetection]:
    """The model's outlines on which no person has decided. `refitted` leaves out the doubted."""
    seals = _seals(store, sha256)
    marks = (said for said in decisions.on_photo(store, sha256) if said.kind == "missed")
    vouched_for = [seal_at(mark, seals) for mark in marks]
    undecided = (seal for seal in seals if seal.refit_id or not (seal.review or seal.marked_by))
    return [
        seal for seal in undecided if seal not in vouched_for and not (refitted and seal.doubted_by)
    ]


def find_right(reviewer: Reviewer, photo_id: int, seen: int | None, refitted: bool = False) -> int:
    """The frame is empty, or each of its outlines is a seal. Unlike a typed count of 0, calling
    it empty does not hide a seal that a later model finds there."""
    with reviewer.store.writing():
        photo = _as_seen(reviewer.store, photo_id, seen)
        if seals := unanswered_outlines(reviewer.store, photo.sha256, refitted):
            summary = f"{_name(photo)}: {counted(len(seals), 'outline')} checked and right"
            return reviewer.decide(Statement("missed", summary), list(map(anchor_on, seals)))
        if photo.seal_count:
            raise ConflictError("Not saved, since someone has just reviewed this frame")
        statement = Statement(CHECK, f"{_name(photo)} is empty", value=EMPTY)
        return reviewer.decide(statement, [_all_of(photo)])


def find_unclear(reviewer: Reviewer, photo_id: int, seen: int | None) -> int:
    with reviewer.store.writing():
        photo = _as_seen(reviewer.store, photo_id, seen)
        statement = Statement(CHECK, f"{_name(photo)} is too unclear to check", value=UNCLEAR)
        return reviewer.decide(statement, [_all_of(photo)])


def _as_seen(store: Store, photo_id: int, count: int | None) -> Photo:
    photo = _analysed(store, photo_id)
    if photo.seal_count != count:
        raise ConflictError(
            f"Not saved, since its count has just become {photo.seal_count}. Look at it again"
        )
    return photo


def _seals(store: Store, sha256: str) -> list[StoredDetection]:
    return [seal for seal in detections.in_photo(store, sha256) if seal.label == SEAL]


def _standing(store: Store, photo: Photo) -> list[StoredDetection]:
    return [seal for seal in _seals(store, photo.sha256) if seal.review != NOT_A_SEAL]


def _all_of(photo: Photo) -> Anchor:
    return Anchor(photo.sha256, 0, outline_json(np.array([(0, 0), (photo.width, photo.height)])))


def _unconfirmed(store: Store, detection_id: int) -> StoredDetection:
    seal = found(detections.get_detection(store, detection_id), "detection")
    if seal.individual:
        raise ConflictError(
            "Not saved, since this seal is confirmed as an individual. Undo that first"
        )
    if seal.review == NOT_A_SEAL and not seal.refit_id:
        raise ConflictError("Not saved, since this outline is dismissed already")
    return seal


def _analysed(store: Store, photo_id: int) -> Photo:
    photo = found(photos.get_photo(store, photo_id), "photo")
    if not photo.analysed:
        raise EdgeError(f"{_name(photo)} is not analysed")
    return photo


def _name(photo: Photo) -> str:
    return PurePath(photo.source_path).name
