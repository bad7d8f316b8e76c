"""Seals and decoys to paste into frames: cut from labelled photos, from sheets, or rendered."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels
from edge.render.pelt import pelt
from edge.render.scene import render_stone
from edge.render.seal import TRAINING_INDIVIDUALS, Pose, Sprite, render_seal
from edge.vocabulary import SEAL

from .frame import STONE, Shelf, TrainingPhoto

_LONGEST = 360
_DECOYS = {STONE: 0.42, "other_animal": 0.33, "person": 0.21, "boat": 0.04}


class SpriteBank:
    def __init__(self, shelves: Sequence[Shelf], ringed_seals: Sequence[Sprite]) -> None:
        self._decoys: dict[str, list[Sprite]] = {}
        with ThreadPoolExecutor() as pool:
            photos = (photo for shelf in shelves for photo in shelf.photos)
            for things in pool.map(lambda photo: list(_whole_things(photo)), photos):
                for label, sprite in things:
                    self._decoys.setdefault(label, []).append(sprite)
            self._rendered = list(pool.map(_rendered_seal, TRAINING_INDIVIDUALS))
        self._cut = self._decoys.pop(SEAL, [])
        self._lying = [seal for seal in self._cut if seal.alpha.shape[1] > 1.7 * len(seal.alpha)]
        self._ringed = ringed_seals

    def decoy(self, rng: np.random.Generator) -> tuple[str, Sprite]:
        """Something that is no seal, with its label."""
        label = str(rng.choice(list(_DECOYS), p=list(_DECOYS.values())))
        if bank := self._decoys.get(label):
            return label, bank[int(rng.integers(len(bank)))]
        return STONE, render_stone(rng, 120)

    def seal(self, rng: np.random.Generator) -> Sprite:
        banks = (self._ringed, self._lying, self._cut, self._rendered)
        bank = banks[int(rng.choice(4, p=(0.25, 0.47, 0.22, 0.06)))] or self._rendered
        sprite = bank[int(rng.integers(len(bank)))]
        if bank is self._ringed or bank is self._rendered or rng.random() < 0.65:
            return sprite
        return _with_rings(sprite, rng)


def posed(sprite: Sprite, length: float, rng: np.random.Generator, tilt: float = 9) -> Sprite:
    """Turned, mirrored, bent and stretched at random, and about `length` px long."""
    scale = length / max(sprite.alpha.shape)
    stretch = np.exp(rng.normal(0, 0.1))
    layers = cv2.merge([sprite.colour, sprite.alpha])
    while scale < 0.5 and min(layers.shape[:2]) > 8:
        layers, scale = cv2.resize(layers, None, fx=0.5, fy=0.5), 2 * scale
    height, width = layers.shape[:2]
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, tilt), scale)[:, :2]
    turn = turn @ [[stretch * rng.choice([-1, 1]), rng.normal(0, 0.1)], [0, 1 / stretch]]
    size = (np.abs(turn) @ (width, height)).astype(int) + 3
    move = np.column_stack([turn, size / 2 - turn @ (width / 2, height / 2)])
    layers = cv2.warpAffine(layers, move, size.tolist())
    x, y, width, height = cv2.boundingRect((layers[..., 3] > 0.02).view(np.uint8))
    layers = layers[y : y + max(2, height), x : x + max(2, width)]
    return Sprite(np.ascontiguousarray(layers[..., :3]), np.ascontiguousarray(layers[..., 3]))


def coarsened(sprite: Sprite, length: float) -> Sprite:
    """As if it had been photographed only `length` px long."""
    scale = length / max(sprite.alpha.shape)
    if scale >= 1 or scale * min(sprite.alpha.shape) < 3:
        return sprite
    colour, alpha = (
        cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for layer in (sprite.colour, sprite.alpha)
    )
    return Sprite(colour, alpha)


def cut_sprite(pixels: Pixels, mask: Mask, longest: int = _LONGEST) -> Sprite:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    window = np.s_[max(0, y - 2) : y + height + 2, max(0, x - 2) : x + width + 2]
    weight = mask[window].astype(np.float32)
    colour = pixels[window].astype(np.float32) / 255
    # Colour is spread past the outline, or blending would show a halo of the old background.
    spread = cv2.blur(colour * weight[..., None], (7, 7))
    spread = spread / (cv2.blur(weight, (7, 7)) + 1e-4)[..., None]
    colour = np.where(mask[window][..., None], colour, spread).clip(0, 1)
    return coarsened(Sprite(colour, cv2.blur(weight, (3, 3)).clip(0, 1)), longest)


def _rendered_seal(individual: int) -> Sprite:
    rng = np.random.default_rng(individual)
    return render_seal(individual, Pose.random(rng), _LONGEST, rng)


def _with_rings(sprite: Sprite, rng: np.random.Generator) -> Sprite:
    """A real body's shape and shading in a dark, ringed pelt: few real photos show one."""
    height, width = sprite.alpha.shape
    side = int(max(height, width) * rng.uniform(1.05, 1.8))
    fur = cv2.resize(pelt(int(rng.choice(TRAINING_INDIVIDUALS)))[::2, ::2], (side, side))
    top = (side - height) // 2
    fur = fur[top : top + height, :width]
    depth = cv2.distanceTransform(np.pad(sprite.alpha > 0.5, 1).astype(np.uint8), cv2.DIST_L2, 3)
    strength = np.minimum(1, 4 * depth[1:-1, 1:-1] / (depth.max() + 1e-3)) * rng.uniform(0.1, 1)
    grey = cv2.cvtColor(sprite.colour, cv2.COLOR_RGB2GRAY) + 1e-3
    shading = (grey / np.average(grey, weights=sprite.alpha)) ** rng.uniform(0.6, 1.3)
    body: Floats = shading * (1 + strength * (fur / fur.mean() - 1)) * rng.uniform(0.1, 0.4)
    warmth = rng.uniform(-0.1, 0.25)
    colour = cv2.merge([body * (1 + warmth), body, body * (1 - warmth)])
    return Sprite(colour.clip(0, 1).astype(np.float32), sprite.alpha)


def _whole_things(photo: TrainingPhoto) -> Iterator[tuple[str, Sprite]]:
    """Those that neither the frame's edge nor a neighbour cuts much."""
    if not photo.labels:
        return
    pixels, owners = photo.pixels, photo.owners
    taken = owners > 0
    taken[:2] = taken[-2:] = taken[:, :2] = taken[:, -2:] = True
    for number, label in enumerate(photo.labels, 1):
        mask = owners == number
        mask[:2] = mask[-2:] = mask[:, :2] = mask[:, -2:] = False
        area = np.count_nonzero(mask)
        if area < (1500 if label == SEAL else 120 if label == STONE else 500):
            continue
        near = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        touching = np.count_nonzero(taken & near & ~mask)
        if touching < (0.5 if label == SEAL else 2) * np.sqrt(area):
            yield label, cut_sprite(pixels, mask)
