"""Decisions on individuals: rename, merge, keep apart and split."""

from collections.abc import Collection

from edge.catalogue.names import add_individual, current_individual, require_free
from edge.errors import EdgeError
from edge.review.reviewer import ConflictError, Reviewer, anchor_on, found
from edge.review.sightings import with_exemplars
from edge.store import catalogue, detections, review
from edge.store.decisions import Statement
from edge.text import counted, tidy_name


def rename(reviewer: Reviewer, individual_id: int, name: str, seen: str) -> int:
    with reviewer.store.writing():
        old, new = _name_of(reviewer, individual_id), tidy_name(name)
        if old != seen:
            raise ConflictError(f"Not saved, since it has just been renamed to {old}")
        require_free(reviewer.store, new, except_for=individual_id)
        return reviewer.decide(
            Statement("rename", f"{old} is renamed {new}", individual_id, value=new)
        )


def merge(reviewer: Reviewer, individual_id: int, into_id: int) -> int:
    with reviewer.store.writing():
        summary = (
            f"{_name_of(reviewer, individual_id)} is merged into {_name_of(reviewer, into_id)}"
        )
        if individual_id == into_id:
            raise EdgeError("choose another individual to merge it into")
        return reviewer.decide(Statement("merge", summary, individual_id, into_id))


def keep_apart(reviewer: Reviewer, individual_id: int, other_id: int) -> int:
    """Takes the two off the list of likely duplicates."""
    with reviewer.store.writing():
        names = " and ".join(_name_of(reviewer, known_id) for known_id in (individual_id, other_id))
        if individual_id == other_id:
            raise EdgeError("both names are of one individual")
        return reviewer.decide(
            Statement("distinct", f"{names} are two seals", individual_id, other_id)
        )


def split(
    reviewer: Reviewer,
    individual_id: int,
    name: str,
    sighting_ids: Collection[int],
    photo_ids: Collection[int],
) -> int:
    """These sightings and enrolled photos become a new individual."""
    store = reviewer.store
    with store.writing():
        old = _name_of(reviewer, individual_id)
        confirmed = {sighting.id for sighting in review.sightings_of(store, individual_id)}
        photos = catalogue.photos_of(store, individual_id)
        anchors = [
            anchor_on(photo) for photo in photos if photo.id in photo_ids and photo.enrolled_as
        ]
        if not confirmed.issuperset(sighting_ids) or len(anchors) < len(set(photo_ids)):
            raise ConflictError(f"Not saved, since some of these are no longer {old}'s")
        for sighting_id in sighting_ids:
            seals = detections.in_sighting(store, sighting_id)
            anchors += with_exemplars([seal for seal in seals if seal.individual_id])
        if not anchors:
            raise EdgeError("tick the sightings and photos that show another seal")
        summary = f"{tidy_name(name)} is split from {old}, with {counted(len(anchors), 'photo')}"
        return reviewer.decide(
            Statement("identity", summary, add_individual(store, name).id), anchors
        )


def _name_of(reviewer: Reviewer, individual_id: int) -> str:
    known = current_individual(reviewer.store, individual_id)
    return found(known if known and not known.provisional else None, "individual").name
