"""Set up a training: from nothing by a recipe, or from an installed model on a lab's own labels."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch

from edge.errors import EdgeError
from edge.inference.manifest import TRAINABLE_FILE
from edge.labels.formats import read_labels
from edge.labels.sealid import find_part
from edge.segment.detection import SEAL

from ..convert.checkpoint import load_into, read_weights
from .frame import CLASSES
from .heads import Heads
from .manifest import ARCHITECTURE
from .recipe import Collection, Recipe, Source, collect, read_recipe

_HELD_OUT = 0.2


@dataclass(frozen=True)
class Plan:
    collection: Collection
    heads: Heads
    frames: int
    steps: int
    rate: float


def plan_training(labels: Path, photos: Path | None, validation: Path | None, start: Path) -> Plan:
    torch.manual_seed(0)
    heads = Heads(len(CLASSES))
    if labels.suffix.lower() in (".yaml", ".yml") and b"sources:" in labels.read_bytes():
        return Plan(collect(read_recipe(labels), photos or labels.parent), heads, 6000, 7000, 3e-3)
    if not (start / TRAINABLE_FILE).is_file():
        raise EdgeError(
            f"{start} has no {TRAINABLE_FILE}. Only our own segmenter can be trained further"
        )
    load_into(heads, read_weights(start / TRAINABLE_FILE), ARCHITECTURE)
    sealid = find_part(labels, "full images")
    source = Source(path=labels, photos=photos, unlabelled=CLASSES[1:])
    collection = collect(
        Recipe(sources=[source], held_out=0 if validation or sealid else _HELD_OUT), Path()
    )
    if validation or sealid:
        collection.held_out = read_labels(validation or labels, split="validation")
    if not any(one.label == SEAL for own in collection.training[0] for one in own.photo.instances):
        raise EdgeError(f"{labels} outlines no seal to learn from")
    return Plan(collection, heads, 1200, 1800, 1.5e-3)


def claim_folder(output: Path, plan: Plan) -> None:
    """Frames and a checkpoint from other labels must not be taken for this training's own."""
    own = [
        (one.photo.path.name, one.photo.instances)
        for photos in plan.collection.training
        for one in photos
    ]
    fingerprint = hashlib.sha256(repr(own).encode()).hexdigest()
    mark = output / "labels.sha256"
    if mark.exists() and mark.read_text() != fingerprint:
        raise EdgeError(f"{output} holds a training on other labels. Choose another --output")
    output.mkdir(parents=True, exist_ok=True)
    mark.write_text(fingerprint)
