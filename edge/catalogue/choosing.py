"""Settle the named photos that wait, and hold back those that would pool two animals."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import groupby

from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.catalogue.doubts import is_unlike
from edge.catalogue.likeness import Likeness
from edge.catalogue.placing import place_named_photos
from edge.catalogue.subject import Group, choose_seals, describe_seals
from edge.errors import UnreadableError
from edge.intake.workspace import Workspace
from edge.match.ranking import KNOWN_SCORE
from edge.progress import tracked
from edge.segment.detection import box_of, box_overlap
from edge.store import catalogue, named_photos
from edge.store.catalogue import CataloguePhoto
from edge.store.checks import Check
from edge.store.database import Store
from edge.store.named_photos import NamedPhoto
from edge.store.records import outline_json

_SAME_OUTLINE = 0.8  # overlap of boxes
_AT_ONCE = 200  # photos of one name, whose descriptors are all in memory


def choose_for_waiting(
    workspace: Workspace, workers: Workers, individual_ids: Collection[int]
) -> None:
    store = workspace.store
    waiting = {
        photo.id: photo
        for photo in named_photos.waiting(store)
        if photo.known_id in individual_ids and photo.outlines
    }
    if not waiting:
        return
    likeness = Likeness(workspace)
    groups = tracked(_groups(workspace, workers, waiting), "Choosing seals", len(waiting))
    batches = groupby(enumerate(groups), lambda pair: (pair[1][0].known_id, pair[0] // _AT_ONCE))
    for (known_id, _), batch in batches:
        photos = {group: photo for _, (photo, group) in batch}
        references = list(filter(None, map(likeness.features_of, likeness.photos_of[known_id])))
        compare = partial(likeness.resemblances, individual=known_id)
        for group, place in choose_seals(list(photos), references, compare).items():
            photo = photos[group]
            x, y, width, height = box = box_of(photo.outlines[place])
            if not holder_of(store, photo.sha256, box):
                photo.chosen = outline_json(photo.outlines[place])
                count, size = len(group.outlines), f"{width} x {height} px at {x}, {y}"
                photo.reason = f"of its {count} seals, took that of {size}" if count > 1 else None
                save_and_place(workspace, photo)


def holder_of(store: Store, sha256: str, box: tuple[int, int, int, int]) -> CataloguePhoto | None:
    """The catalogue photo that this very seal already is."""
    same_file = catalogue.from_file(store, sha256)
    holders = (photo for photo in same_file if box_overlap(box, photo.box) > _SAME_OUTLINE)
    return next(holders, None)


def save_and_place(workspace: Workspace, photo: NamedPhoto) -> None:
    with workspace.store.writing():
        named_photos.save_named(workspace.store, photo)
        place_named_photos(workspace.store, [photo.sha256])
        workspace.apply_decisions(workspace.store, [photo.sha256])


def hold_back_if_strange(workspace: Workspace, check: Check, batch: int) -> None:
    """A new photo under an old name waits for a person if it shows another known seal, or does not
    match although the catalogue has that very view."""
    store = workspace.store
    named = named_photos.behind(store, check.photo_id)
    if not (named and named.batch == batch and check.added_later) or check.own_score >= KNOWN_SCORE:
        return
    other = catalogue.get_photo(store, check.other_photo_id or 0)
    batches = named_photos.batches_of(store, check.individual_id)
    views = {
        photo.view
        for photo in catalogue.photos_of(store, named.known_id)
        if batches.get(photo.id, batch) < batch
    }
    if other and check.other_score >= KNOWN_SCORE:
        named.reason = f"it matches {other.individual}, and no earlier photo of {named.individual}"
    elif is_unlike(check) and named.view in views - {"unknown"}:
        named.reason = f"it does not match the {named.view} view of {named.individual}"
    else:
        return
    named.chosen = None
    save_and_place(workspace, named)


def _groups(
    workspace: Workspace, workers: Workers, waiting: dict[int, NamedPhoto]
) -> Iterator[tuple[NamedPhoto, Group]]:
    jobs = (
        (photo.id, workspace.location_of(photo.sha256), photo.frame, photo.outlines)
        for photo in waiting.values()
    )
    describe = partial(describe_seals, Models.of(workspace.config))
    for (named_id, _, _, outlines), features in workers.each(describe, jobs):
        if not isinstance(features, UnreadableError):
            photo = waiting[named_id]
            shared = len(named_photos.from_file(workspace.store, photo.sha256)) > 1
            day = photo.taken_at and photo.taken_at[:10]
            yield photo, Group(outlines, features, day, shared or len(outlines) == 1)
