"""Decisions on what a photo shows."""

from pathlib import PurePath

import numpy as np

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.review.reviewer import ConflictError, Reviewer, found
from edge.review.sightings import described
from edge.store import photos, review, rulings, spots, survey
from edge.store.database import Row
from edge.store.shapes import outline_json
from edge.text import counted


def correct_count(reviewer: Reviewer, photo: int, count: int, seen: int | None) -> int:
    with reviewer.store.writing():
        row = _analysed(reviewer, photo)
        if row["seal_count"] != seen:
            raise ConflictError(
                f"Not saved, since its count has just become {row['seal_count']}. Look at it again"
            )
        whole = _region(row, 0, np.array([(0, 0), (row["width"], row["height"])]))
        return reviewer.decide(
            "count", f"{_name(row)} has {counted(count, 'seal')}", [whole], value=count
        )


def mark_missed(reviewer: Reviewer, photo: int, frame: int, outline: Floats) -> int:
    row = _analysed(reviewer, photo)
    outline = outline.clip(0, (row["width"], row["height"]))
    if np.ptp(outline, axis=0).min() < 3:
        raise EdgeError("draw all the way round the seal")
    with reviewer.store.writing():
        before = _outlined(reviewer, photo)
        summary = f"{_name(row)} has a seal that was missed"
        number = reviewer.decide("missed", summary, [_region(row, frame, outline)])
        if _outlined(reviewer, photo) == before:
            raise EdgeError("a seal is outlined there already. If two lie there, correct the count")
    return number


def dismiss(reviewer: Reviewer, detection: int) -> int:
    with reviewer.store.writing():
        seal = _unconfirmed(reviewer, detection)
        return reviewer.decide(rulings.NOT_A_SEAL, f"{described([seal])}: not a seal", [seal])


def dismiss_stone(reviewer: Reviewer, detection: int) -> int:
    """Also wherever this deployment has seen, or will see, the same thing in the same place."""
    store = reviewer.store
    with store.writing():
        seal, spot = _unconfirmed(reviewer, detection), spots.spot_of(store, detection)
        if spot is None:
            raise EdgeError(
                "only a fixed camera's dated photos can share a stone. Choose 'not a seal'"
            )
        summary = f"A stone, here and in like frames: {described([seal])}"
        number = reviewer.decide("stone", summary, [seal | {"exemplar": 1}], value=spot["looks"])
        near = spots.photos_at(store, spots.spots_like(store, spot))
        rulings.apply_decisions(store, photos.checksums_of(store, near))
    return number


def _outlined(reviewer: Reviewer, photo: int) -> int:
    seen = survey.detections_of(reviewer.store, photo)
    return sum(one["review"] not in (None, rulings.NOT_A_SEAL) for one in seen)


def _unconfirmed(reviewer: Reviewer, detection: int) -> Row:
    seal = found(review.get_seal(reviewer.store, detection), "detection")
    if seal["individual_id"]:
        raise ConflictError(
            "Not saved, since this seal is confirmed as an individual. Undo that first"
        )
    return seal


def _analysed(reviewer: Reviewer, photo: int) -> Row:
    row = found(review.get_photo(reviewer.store, photo), "photo")
    if row["status"] not in ("done", "unusable"):
        raise EdgeError(f"{_name(row)} is not analysed")
    return row


def _region(photo: Row, frame: int, outline: Floats) -> Row:
    return {"sha256": photo["sha256"], "frame": frame, "outline": outline_json(outline)}


def _name(photo: Row) -> str:
    return PurePath(photo["source_path"]).name
