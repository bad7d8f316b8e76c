"""Set up a training: from nothing by a recipe, or from an installed model on a lab's own labels."""

import hashlib
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.sealid import find_part
from edge.vocabulary import SEAL

from .frame import CLASSES
from .recipe import Collection, Recipe, Source, collect, read_recipe

_HELD_OUT = 0.2


def plan_training(
    labels: Path, photos: Path | None, validation: Path | None, **overrides: Any
) -> Collection:
    sealid = find_part(labels, "full images")
    if labels.suffix.lower() in (".yaml", ".yml") and b"sources:" in labels.read_bytes():
        recipe, root = read_recipe(labels), photos or labels.parent
    else:
        source = Source(path=labels, photos=photos, unlabelled=CLASSES[1:])
        share = 0 if validation or sealid else _HELD_OUT
        recipe, root = Recipe(sources=[source], continues=True, held_out=share), Path()
    collection = collect(recipe.model_copy(update=overrides), root)
    if validation or sealid:
        collection.held_out = read_labels(validation or labels, split="validation")
    instances = (
        one for source in collection.training for own in source for one in own.photo.instances
    )
    if not any(one.label == SEAL for one in instances):
        raise EdgeError(f"{labels} outlines no seal to learn from")
    return collection


def claim_folder(output: Path, collection: Collection) -> None:
    """A checkpoint from other labels must not be taken for this training's own."""
    own = [
        (one.photo.path.name, one.photo.instances)
        for photos in collection.training
        for one in photos
    ]
    fingerprint = hashlib.sha256(repr(own).encode()).hexdigest()
    mark = output / "labels.sha256"
    if mark.exists() and mark.read_text() != fingerprint:
        raise EdgeError(f"{output} holds a training on other labels. Choose another --output")
    output.mkdir(parents=True, exist_ok=True)
    mark.write_text(fingerprint)
