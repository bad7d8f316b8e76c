"""Seals and decoys to paste into frames: cut from labelled photos, from sheets, or rendered."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import read_picture
from edge.render.pelt import pelt
from edge.render.seal import TRAINING_INDIVIDUALS, Pose, Sprite, render_seal
from edge.vocabulary import SEAL

from .recipe import Collection, Sheet, TrainingPhoto

_LONGEST = 480
_DECOYS = {"stone": 0.42, "other_animal": 0.42, "person": 0.1, "boat": 0.06}


class SpriteBank:
    def __init__(self, collection: Collection) -> None:
        photos = [photo for source in collection.training for photo in source]
        self._decoys: dict[str, list[Sprite]] = {}
        for label, sprite in (found for photo in photos for found in _whole_things(photo)):
            self._decoys.setdefault(label, []).append(sprite)
        self._cut = self._decoys.pop(SEAL, [])
        self._lying = [one for one in self._cut if one.alpha.shape[1] > 1.8 * one.alpha.shape[0]]
        self._saimaa = [
            sprite
            for sheet in collection.recipe.sheets
            for sprite in _sheet_seals(read_picture(collection.root / sheet.path).pixels, sheet)
        ]

    def decoy(self, rng: np.random.Generator) -> tuple[str, Sprite] | None:
        """Something that is no seal, with its label."""
        label = str(rng.choice(list(_DECOYS), p=list(_DECOYS.values())))
        bank = self._decoys.get(label)
        return (label, bank[int(rng.integers(len(bank)))]) if bank else None

    def draw(self, rng: np.random.Generator) -> Sprite:
        choice = rng.random()
        bank = self._saimaa if choice < 0.4 else self._lying if choice < 0.75 else self._cut
        if choice > 0.93 or not bank:
            individual = int(rng.choice(TRAINING_INDIVIDUALS))
            return render_seal(individual, Pose.random(rng), 420, rng)
        sprite = bank[rng.integers(len(bank))]
        return (
            _with_rings(sprite, rng) if bank is not self._saimaa and rng.random() < 0.4 else sprite
        )


def posed(sprite: Sprite, size: float, rng: np.random.Generator, tilt: float = 9) -> Sprite:
    """Turned, mirrored and stretched at random, and about `size` px along its longer side."""
    scale = size / max(sprite.alpha.shape)
    stretch = np.exp(rng.normal(0, 0.1))
    layers = np.dstack([sprite.colour, sprite.alpha])[:, :: rng.choice([-1, 1])]
    width, height = (
        max(3, round(side * scale * factor))
        for side, factor in zip(sprite.alpha.shape[::-1], (stretch, 1 / stretch), strict=True)
    )
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    layers = cv2.resize(layers, (width, height), interpolation=method)
    side = int(np.hypot(width, height)) + 2
    turn: Floats = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, tilt), 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    layers = cv2.warpAffine(layers, turn, (side, side))
    x, y, width, height = cv2.boundingRect((layers[..., 3] > 0).astype(np.uint8))
    layers = layers[y : y + height, x : x + width]
    return Sprite(layers[..., :3], np.ascontiguousarray(layers[..., 3]))


def coarsened(sprite: Sprite, length: float) -> Sprite:
    """As if it had been photographed only `length` px long."""
    scale = length / max(sprite.alpha.shape)
    if scale >= 1 or scale * min(sprite.alpha.shape) < 3:
        return sprite
    colour, alpha = (
        cv2.resize(one, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for one in (sprite.colour, sprite.alpha)
    )
    return Sprite(colour, alpha)


def _with_rings(sprite: Sprite, rng: np.random.Generator) -> Sprite:
    """A real body's shape and shading in a dark, ringed pelt: few real photos show one."""
    height, width = sprite.alpha.shape
    side = int(max(height, width) * rng.uniform(1.05, 1.8))
    fur = cv2.resize(
        pelt(int(rng.choice(TRAINING_INDIVIDUALS))), (side, side), interpolation=cv2.INTER_AREA
    )
    top = (side - height) // 2
    fur = fur[top : top + height, :width]
    depth = cv2.distanceTransform(np.pad(sprite.alpha > 0.5, 1).astype(np.uint8), cv2.DIST_L2, 3)
    strength = np.minimum(1, 4 * depth[1:-1, 1:-1] / depth.max()) * rng.uniform(0.3, 1)
    grey = sprite.colour.mean(2)
    shading = (grey / np.average(grey, weights=sprite.alpha)) ** rng.uniform(0.7, 1.3)
    body = shading * (1 + strength * (fur / fur.mean() - 1)) * rng.uniform(0.12, 0.4)
    warmth = rng.uniform(-0.1, 0.25)
    colour = body[..., None] * np.array([1 + warmth, 1, 1 - warmth])
    return Sprite(colour.clip(0, 1).astype(np.float32), sprite.alpha)


def _whole_things(source: TrainingPhoto) -> Iterator[tuple[str, Sprite]]:
    """Those that neither the frame's edge nor a neighbour cuts."""
    instances = source.photo.instances
    if SEAL in source.unlabelled or not instances:
        return
    pixels = read_picture(source.photo.path).pixels
    masks = [instance.mask for instance in instances]
    taken = np.asarray(np.sum(masks, 0, dtype=np.uint8))
    taken[:3] = taken[-3:] = taken[:, :3] = taken[:, -3:] = 2
    for instance, mask in zip(instances, masks, strict=True):
        near = cv2.dilate(mask.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        alone = np.count_nonzero((taken > mask) & near) < 0.25 * np.sqrt(mask.sum())
        if (
            not instance.ignored
            and alone
            and mask.sum() > (120 if instance.label == "stone" else 1500)
        ):
            yield instance.label, _sprite(pixels, mask)


def _sheet_seals(pixels: Pixels, sheet: Sheet) -> Iterator[Sprite]:
    x, y, width, height = cv2.boundingRect((pixels.max(2) < 5).astype(np.uint8))
    for row in np.array_split(pixels[y + 1 : y + height - 1, x + 1 : x + width - 1], sheet.rows):
        for cell in np.array_split(row, sheet.columns, axis=1):
            inside = np.zeros(cell.shape[:2], np.uint8)
            cv2.fillPoly(inside, [outline_on_black(cell.copy()).astype(np.int32)], (1,))
            yield _sprite(cell, cv2.erode(inside, np.ones((3, 3), np.uint8)) > 0)


def _sprite(pixels: Pixels, mask: Mask) -> Sprite:
    # Colour is spread past the outline, or blending would show a halo of the old background.
    weight = mask.astype(np.float32)
    colour = pixels.astype(np.float32) / 255
    spread = (
        cv2.blur(colour * weight[..., None], (7, 7)) / (cv2.blur(weight, (7, 7)) + 1e-4)[..., None]
    )
    layers = np.dstack([np.where(mask[..., None], colour, spread), cv2.blur(weight, (3, 3))])
    x, y, width, height = cv2.boundingRect((layers[..., 3] > 0.01).astype(np.uint8))
    scale = min(1, _LONGEST / max(width, height))
    layers = layers[y : y + height, x : x + width]
    layers = cv2.resize(layers, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Sprite(layers[..., :3].clip(0, 1), layers[..., 3].clip(0, 1))
