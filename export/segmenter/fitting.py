"""Set up a training: from nothing by a recipe, or from an installed model on a lab's own labels."""

from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.photo import LabelledPhoto
from edge.parsing.labels.sealid import find_part
from edge.vocabulary import SEAL

from ..splitting import Split, hold_out, score_on
from .frame import CLASSES
from .recipe import Collection, Recipe, Source, SourcePhoto, collect, read_recipe

_HELD_OUT = 0.2


def plan_training(
    labels: Path, photos: Path | None, validation: Path | None, **overrides: Any
) -> tuple[Collection, Split]:
    validation = validation or (labels if find_part(labels, "full images") else None)
    given = read_labels(validation, split="validation") if validation else None
    if labels.suffix.lower() in (".yaml", ".yml") and b"sources:" in labels.read_bytes():
        recipe = read_recipe(labels).model_copy(update=overrides)
        collection = collect(recipe, photos or labels.parent)
        training = [entry.photo for source in collection.training for entry in source]
        split = score_on(training, given or collection.held_out)
    else:
        labelled = read_labels(labels, photos, "training")
        with_seals = list(map(has_seal, labelled))
        split = score_on(labelled, given) if given else hold_out(labelled, with_seals, _HELD_OUT)
        recipe = Recipe(sources=[Source(path=labels, photos=photos)], continues=True, **overrides)
        source = [SourcePhoto(photo, CLASSES[1:]) for photo in split.training]
        collection = Collection(recipe, Path(), [source], split.held_out)
    if not any(map(has_seal, split.training)):
        raise EdgeError(f"{labels} outlines no seal to learn from")
    return collection, split


def has_seal(photo: LabelledPhoto) -> bool:
    return any(instance.label == SEAL and not instance.ignored for instance in photo.instances)
