"""A recipe: which photos the segmenter learns from, and how far their labels can be trusted."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from edge.parsing.documents import Strict, read_yaml
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.photo import LabelledPhoto

from ..splitting import blocks_of, checksum_of


class Source(Strict):
    path: Path  # a label file, or a folder of photos without seals
    photos: Path | None = None  # where its photos are, if not beside it
    weight: float = Field(1, gt=0)  # how often it is drawn, against the other sources
    unlabelled: tuple[str, ...] = ()  # classes that may be in the photos without an outline
    backdrop: float = Field(0, ge=0)  # how often seals are pasted onto it
    held_out: float | None = Field(None, ge=0, le=1)  # if not the recipe's. 1 for a whole camera


class Sheet(Strict):
    """Seals on black, in a grid."""

    path: Path
    columns: int
    rows: int


class Review(Strict):
    """Photos by the first 12 digits of their SHA-256."""

    left_out: frozenset[str] = frozenset()
    seals_missed: frozenset[str] = frozenset()


class Recipe(Strict):
    sources: list[Source]
    sheets: tuple[Sheet, ...] = ()
    review: Path | None = None  # beside the recipe
    continues: bool = False  # from the segmenter in use, rather than from nothing
    held_out: float = Field(0.1, ge=0, lt=1)
    steps: int = Field(600, ge=1)
    batch: int = Field(4, ge=4)  # frames
    rate: float = Field(3e-4, gt=0)
    seed: int = Field(0, ge=0)
    pasted: float = Field(0, ge=0, le=1)  # share of the frames with pasted seals
    rendered: float = Field(0, ge=0, le=1)  # share of the frames that are wholly rendered


@dataclass(frozen=True)
class SourcePhoto:
    photo: LabelledPhoto
    unlabelled: tuple[str, ...]


@dataclass
class Collection:
    """A recipe with its files found, and split by checksum so that the split never moves. Photos
    whose labels give one station and day, or one sighting, go with the least of their checksums."""

    recipe: Recipe
    root: Path
    training: list[list[SourcePhoto]] = field(default_factory=list)  # by source
    held_out: list[LabelledPhoto] = field(default_factory=list)


def read_recipe(path: Path) -> Recipe:
    recipe = read_yaml(path, Recipe)
    return recipe.model_copy(update={"review": recipe.review and path.parent / recipe.review})


def collect(recipe: Recipe, root: Path) -> Collection:
    review = read_yaml(recipe.review, Review) if recipe.review else Review()
    collection = Collection(recipe, root)
    for source in recipe.sources:
        path = root / source.path
        photos = read_labels(path, source.photos and root / source.photos, "training")
        training = []
        share = recipe.held_out if source.held_out is None else source.held_out
        checksums = [checksum_of(photo.path) for photo in photos]
        for photo, checksum, block in zip(
            photos, checksums, blocks_of(photos, checksums), strict=True
        ):
            if checksum in review.left_out:
                continue
            if checksum in review.seals_missed:
                training.append(SourcePhoto(photo, ("seal", *source.unlabelled)))
            elif int(block, 16) / 16**12 < share:
                collection.held_out.append(photo)
            else:
                training.append(SourcePhoto(photo, source.unlabelled))
        collection.training.append(training)
    return collection
