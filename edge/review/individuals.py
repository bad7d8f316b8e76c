"""Decisions on individuals: rename, merge and split."""

from collections.abc import Collection

from edge.errors import EdgeError
from edge.review.reviewer import ConflictError, Reviewer, found
from edge.review.sightings import with_exemplars
from edge.store import individuals, review
from edge.store.database import Row
from edge.text import counted, tidy_name


def rename(reviewer: Reviewer, individual: int, name: str, seen: str) -> int:
    with reviewer.store.writing():
        old = _known(reviewer, individual)["name"]
        if old != seen:
            raise ConflictError(f"Not saved, since it has just been renamed to {old}")
        individuals.require_free(reviewer.store, name, individual)
        return reviewer.decide(
            "rename",
            f"{old} is renamed {tidy_name(name)}",
            individual_id=individual,
            value=tidy_name(name),
        )


def merge(reviewer: Reviewer, individual: int, into: int) -> int:
    with reviewer.store.writing():
        one, other = _known(reviewer, individual), _known(reviewer, into)
        if individual == into:
            raise EdgeError("choose another individual to merge it into")
        return reviewer.decide(
            "merge",
            f"{one['name']} is merged into {other['name']}",
            individual_id=individual,
            into_id=into,
        )


def split(
    reviewer: Reviewer,
    individual: int,
    name: str,
    sightings: Collection[int],
    photos: Collection[int],
) -> int:
    """These sightings and enrolled photos become a new individual."""
    store = reviewer.store
    with store.writing():
        old = _known(reviewer, individual)["name"]
        own = {one["id"] for one in review.sightings_of(store, individual)}
        regions = [
            one
            for one in review.catalogue_photos_of(store, individual)
            if one["id"] in photos and one["enrolled"]
        ]
        if not own.issuperset(sightings) or len(regions) < len(set(photos)):
            raise ConflictError(f"Not saved, since some of these are no longer {old}'s")
        for sighting in sightings:
            regions += with_exemplars(
                [one for one in review.seals_of(store, sighting) if one["individual_id"]]
            )
        if not regions:
            raise EdgeError("tick the sightings and photos that show another seal")
        summary = f"{tidy_name(name)} is split from {old}, with {counted(len(regions), 'photo')}"
        return reviewer.decide(
            "identity", summary, regions, individual_id=individuals.add_individual(store, name)
        )


def _known(reviewer: Reviewer, individual: int) -> Row:
    row = individuals.get_individual(reviewer.store, individual)
    return found(row if row and not row["provisional"] else None, "individual")
