"""Train the posture network on cut-outs that are bent, turned, relit and cut short."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from edge.arrays import Floats, Pixels
from edge.describe.cutout import cut_out
from edge.describe.posture import HEIGHT, WIDTH, thumbnail
from edge.inference.manifest import TRAINABLE_FILE, Origin, PostureManifest
from edge.media.cut_outs import outline_on_black
from edge.render.noise import smooth_noise
from edge.render.portrait import render_portrait
from edge.render.seal import TRAINING_INDIVIDUALS

from ..folder import staged, write_model, write_trainable
from ..graphs import trace
from ..trainer import Trainer
from .network import PostureNet

_BATCH = 48
_SIDE = 160  # px of the square in which a body is changed
_CUT_SHARE = 0.25


@dataclass(frozen=True)
class Example:
    layers: Floats  # _SIDE x _SIDE x 2: grey, and the mask
    faces_left: bool | None  # None for a head, a scrap or a seal seen end-on

    @staticmethod
    def of(pixels: Pixels, faces_left: bool | None) -> "Example":
        body = cut_out(pixels, outline_on_black(pixels))
        scale = 0.75 * _SIDE / max(body.mask.shape)
        layers: Floats = np.dstack([body.grey, body.mask]).astype(np.float32)
        layers = cv2.resize(layers, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        margins = [((_SIDE - side) // 2, (_SIDE - side + 1) // 2) for side in layers.shape[:2]]
        return Example(np.pad(layers, (*margins, (0, 0))), faces_left)


def render_examples() -> list[Example]:
    return [
        Example.of(render_portrait(individual, True, 0, np.random.default_rng(individual)), True)
        for individual in TRAINING_INDIVIDUALS[:30]
    ]


def fit_posture(
    trainer: Trainer[PostureNet], examples: Sequence[Example]
) -> Iterator[dict[str, float]]:
    """Yields the losses of each step."""
    while trainer.step < trainer.steps:
        rng = np.random.default_rng(trainer.step)
        batch = [
            _varied(examples[index], rng) for index in rng.integers(len(examples), size=_BATCH)
        ]
        thumbnails, targets = (
            torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True)
        )
        logits = trainer.network(thumbnails.contiguous(memory_format=torch.channels_last))
        side, whole = functional.binary_cross_entropy_with_logits(
            logits, 0.02 + 0.96 * targets, reduction="none"
        ).mean(0)
        trainer.descend(side + whole)
        yield {"side": side.item(), "whole": whole.item()}


def write_posture(network: PostureNet, output: Path) -> None:
    origin = Origin(architecture="seal-edge posture network", checkpoint=TRAINABLE_FILE)
    manifest, example = PostureManifest(origin=origin), torch.zeros(2, 2, HEIGHT, WIDTH)
    graph = trace(network, example, manifest.inputs[0], {0: "count"}, manifest.outputs)
    with staged(output) as folder:
        write_model(folder, manifest, graph)
        write_trainable(folder, network.state_dict())


def _varied(example: Example, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A thumbnail, with the chances that it faces left and that it is whole."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, _SIDE, dtype=np.float32)] * 2)
    mirror, tilt = rng.choice([-1, 1]).item(), rng.normal(0, 0.16)
    columns = mirror * (x + tilt * y + rng.normal(0, 0.12) * y) + rng.normal(0, 0.08) * x * x
    rows = (y - tilt * x + rng.normal(0, 0.15) * x * x) * float(np.exp(rng.normal(0, 0.17)))
    columns, rows = (_SIDE / 2 * (1 + axis) for axis in (columns, rows))
    grey, inside = cv2.split(cv2.remap(example.layers, columns, rows, cv2.INTER_LINEAR))
    mask = cv2.GaussianBlur(inside, (0, 0), rng.uniform(0.3, 1.6)) > rng.uniform(0.3, 0.6)
    mask = mask if mask.any() else inside >= inside.max()
    whole = example.faces_left is not None
    faces_left = 0.5 if not whole else float(example.faces_left == (mirror > 0))
    cut = whole and rng.random() < _CUT_SHARE
    if cut or rng.random() < 0.2:  # the tip of a nose or a flipper may be missing from a whole seal
        along = rng.choice([-1, 1]) * x + rng.normal(0, 0.2) * y
        mask &= along <= np.quantile(along[mask], rng.uniform(0.15, 0.7) if cut else 0.97)
    grey = 255 * (grey / 255) ** np.float32(np.exp(rng.normal(0, 0.4)))
    grey *= np.exp(rng.uniform(0, 0.3) * smooth_noise(rng, mask.shape, rng.uniform(5, 40)))
    grey = (grey * np.float32(np.exp(rng.normal(0, 0.5)))).clip(0, 255)
    return thumbnail(grey, mask), np.array([faces_left, whole and not cut], np.float32)
