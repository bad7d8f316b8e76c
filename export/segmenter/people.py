"""Photos of people: half for the training to rehearse on, and the rest to check it by.

A network that is shown only seals forgets within a few dozen steps what a person is. So the
segmenter in use outlines some people, and the training mixes those photos in with the lab's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.config import Config
from edge.durable import replacing
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.photo import LabelledPhoto
from edge.progress import tracked
from edge.reports.coco_file import OutlinedPhoto, write_coco
from edge.review.workspace import open_workspace_unchanged
from edge.store import season

from ..splitting import Split, checksum_of, hold_out, score_on
from .frame import CLASSES
from .mining import Warn, mine_photos
from .recipe import Collection, Source, SourcePhoto

REHEARSAL_FILE = "rehearsal.json"
_MOST_PEOPLE = 200  # photos
_REHEARSED = 0.25  # share of the photos that a training draws


def photos_of_people(config: Config) -> list[LabelledPhoto]:
    """Those of the data folder in which a person was found or marked, spread over all stations."""
    with open_workspace_unchanged(config) as workspace:
        photos = season.photos_in(workspace.store, season.Selection(people=True), detected=False)
        shown = [photo for photo in photos if photo.has_person and photo.kind == "photo"]
        located = (
            LabelledPhoto(workspace.location_of(photo.sha256), [], photo.station, photo.taken_at)
            for photo in sorted(shown, key=lambda photo: photo.sha256)[:_MOST_PEOPLE]
        )
        return [photo for photo in located if photo.path.is_file()]


def to_rehearse(people: Sequence[LabelledPhoto], split: Split) -> list[LabelledPhoto]:
    """At most half, in whole blocks, and none from a block that seals are scored on."""
    unlearnt = _distinct(people, split.training)
    half = hold_out(unlearnt, [True] * len(unlearnt), 0.5).held_out
    return score_on(split.held_out, half).held_out


def to_check(
    people: Sequence[LabelledPhoto], split: Split, rehearsed: Sequence[LabelledPhoto]
) -> list[Path]:
    """None that the training has seen, and none from a block that it has rehearsed on."""
    outlined = [
        photo
        for photo in split.held_out
        if any(instance.label == "person" for instance in photo.instances)
    ]
    unlearnt = _distinct([*outlined, *people], split.training)
    return [photo.path for photo in score_on(rehearsed, unlearnt).held_out]


def write_rehearsal(
    config: Config, photos: Sequence[LabelledPhoto], path: Path, warn: Warn
) -> None:
    """Leaves no file if the segmenter in use is sure of no person."""
    path.unlink(missing_ok=True)
    if photos and (outlined := list(_outlined(config, photos, warn))):
        with replacing(path) as unfinished:
            write_coco(unfinished, outlined)


def read_rehearsal(path: Path) -> list[LabelledPhoto]:
    return read_labels(path) if path.exists() else []


def with_rehearsal(collection: Collection, rehearsed: Sequence[LabelledPhoto]) -> Collection:
    sources = collection.recipe.sources
    weight = sum(source.weight for source in sources) * _REHEARSED / (1 - _REHEARSED)
    sources = [*sources, Source(path=Path(REHEARSAL_FILE), weight=weight)]
    return replace(
        collection,
        recipe=collection.recipe.model_copy(update={"sources": sources}),
        training=[*collection.training, [SourcePhoto(photo, CLASSES[1:]) for photo in rehearsed]],
    )


def _outlined(
    config: Config, photos: Sequence[LabelledPhoto], warn: Warn
) -> Iterator[OutlinedPhoto]:
    paths = [photo.path for photo in photos]
    with Workers.of(config) as workers:
        mined = mine_photos(workers, Models.of(config), paths, "person", Path("/"), warn)
        for photo, found in zip(photos, tracked(mined, "People", len(paths)), strict=True):
            if found:
                block = {"location": photo.station, "date_captured": photo.taken_at}
                yield replace(found, file_name=f"/{found.file_name}", more=block)


def _distinct(
    photos: Sequence[LabelledPhoto], without: Sequence[LabelledPhoto]
) -> list[LabelledPhoto]:
    unwanted = {checksum_of(photo.path) for photo in without}
    distinct = {checksum_of(photo.path): photo for photo in photos}
    return [photo for checksum, photo in distinct.items() if checksum not in unwanted]
