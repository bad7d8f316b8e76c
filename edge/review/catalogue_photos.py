"""Decisions on the catalogue's photos: which seal is meant, whose it is, and whether it stays."""

from pathlib import PurePath

import numpy as np

from edge.arrays import Floats
from edge.catalogue.choosing import holder_of
from edge.catalogue.names import add_individual, individual_named
from edge.errors import EdgeError
from edge.review import sightings
from edge.review.reviewer import ConflictError, Reviewer, anchor_on, found
from edge.segment.detection import box_overlap
from edge.store import catalogue, detections, named_photos
from edge.store.catalogue import CataloguePhoto
from edge.store.database import Store
from edge.store.decisions import Anchor, Statement
from edge.store.named_photos import NamedPhoto
from edge.store.records import outline_json

_A_CORNER = "[[0,0],[640,480]]"  # an anchor for a photo in which no seal was found


def pick(
    reviewer: Reviewer, named_id: int, seal: int | Floats, name: str = "", new: bool = False
) -> int:
    """`seal` counts the photo's outlines from 1, or is an outline. With `name`, the seal is that
    individual and not the one that the photo came as."""
    store = reviewer.store
    with store.writing():
        named = found(named_photos.get_named(store, named_id), "photo")
        if isinstance(seal, int) and not 1 <= seal <= len(named.outlines):
            raise EdgeError(f"{_file(named)} has no seal {seal}: it has {len(named.outlines)}")
        outline = named.outlines[seal - 1] if isinstance(seal, int) else seal
        anchor = Anchor(named.sha256, named.frame, outline_json(outline))
        holder = holder_of(store, named.sha256, anchor.box)
        if holder and holder.id != named_photos.catalogue_photo_of(store, named):
            raise EdgeError(f"that seal is already in the catalogue as {holder.individual}")
        known_id, name = _owner(store, name or named.individual, new)
        which = f"Seal {seal}" if isinstance(seal, int) else "The marked seal"
        summary = f"{which} in {_file(named)} is {name}"
        return reviewer.decide(
            Statement("identity", summary, known_id, named.individual_id), [anchor]
        )


def leave_out(reviewer: Reviewer, named_id: int) -> int:
    """A photo that waits. Its file stays in the archive."""
    with reviewer.store.writing():
        named = found(named_photos.get_named(reviewer.store, named_id), "photo")
        if named.state != named_photos.WAITING:
            raise ConflictError(f"Not saved, since {_file(named)} no longer waits")
        summary = f"{_file(named)} is left out of {named.individual}'s photos"
        statement = Statement("removal", summary, named.known_id, named.individual_id)
        shown = outline_json(np.concatenate(named.outlines)) if named.outlines else _A_CORNER
        return reviewer.decide(statement, [Anchor(named.sha256, named.frame, shown)])


def remove(reviewer: Reviewer, photo_id: int) -> int:
    """Its file stays in the archive, and its sighting, if it has one, stays confirmed."""
    with reviewer.store.writing():
        photo, enrolled_as = _photo(reviewer.store, photo_id)
        summary = f"{_file(photo)} is removed from {photo.individual}'s photos"
        statement = Statement("removal", summary, photo.individual_id, enrolled_as)
        return reviewer.decide(statement, [anchor_on(photo)])


def move(reviewer: Reviewer, photo_id: int, name: str, new: bool = False) -> int:
    """To its own individual, this says that it is rightly filed. A frame of a confirmed sighting
    takes that sighting along."""
    store = reviewer.store
    with store.writing():
        photo, enrolled_as = _photo(store, photo_id)
        known_id, name = _owner(store, name, new)
        if not enrolled_as:
            return sightings.confirm(reviewer, _sighting_of(store, photo), known_id)
        change = f"is moved from {photo.individual} to"
        summary = (
            f"{_file(photo)} {'does show' if known_id == photo.individual_id else change} {name}"
        )
        statement = Statement("identity", summary, known_id, enrolled_as)
        return reviewer.decide(statement, [anchor_on(photo)])


def set_view(reviewer: Reviewer, photo_id: int, view: str) -> int:
    with reviewer.store.writing():
        photo, _ = _photo(reviewer.store, photo_id)
        summary = f"{_file(photo)} shows the view '{view}' of {photo.individual}"
        statement = Statement("view", summary, photo.individual_id, value=view)
        return reviewer.decide(statement, [anchor_on(photo)])


def _photo(store: Store, photo_id: int) -> tuple[CataloguePhoto, int | None]:
    """With the individual that it was enrolled as."""
    photo = found(catalogue.get_photo(store, photo_id), "catalogue photo")
    named = named_photos.behind(store, photo_id)
    return photo, named.individual_id if named else None


def _owner(store: Store, name: str, new: bool) -> tuple[int, str]:
    known = add_individual(store, name) if new else individual_named(store, name)
    return known.id, known.name


def _sighting_of(store: Store, photo: CataloguePhoto) -> sightings.Seen:
    seals = (seal for seal in detections.in_photo(store, photo.sha256) if seal.frame == photo.frame)
    seal = max(seals, key=lambda seal: box_overlap(seal.box, photo.box), default=None)
    sighting_id = found(seal.sighting_id if seal else None, "sighting")
    return sightings.Seen.of(sighting_id, detections.in_sighting(store, sighting_id))


def _file(photo: CataloguePhoto | NamedPhoto) -> str:
    return PurePath(photo.source_path).name
