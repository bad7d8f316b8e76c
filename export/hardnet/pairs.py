"""Pairs of patches that show the same piece of fur under different conditions."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Integers, Mask
from edge.describe.cutout import pattern
from edge.describe.patches import GRID, sample_patches, upright_frames
from edge.render.noise import ramp, smooth_noise


@dataclass(frozen=True)
class View:
    grey: Floats
    mask: Mask
    centres: Floats  # N x 2
    frames: Floats  # N x 2 x 2

    def only(self, rows: Integers) -> "View":
        return replace(self, centres=self.centres[rows], frames=self.frames[rows])

    @staticmethod
    def at(grey: Floats, mask: Mask, keypoints: Floats) -> "View":
        return View(grey.astype(np.uint8), mask, keypoints[:, :2], upright_frames(keypoints))


# Row i of both views is the same spot. A photo paired with itself relies on the warps alone.
Correspondence = tuple[View, View]


class Pairs(NamedTuple):
    patches: Floats  # N x 2 x 1 x 32 x 32: an anchor and its positive
    angles: Floats  # N x 2: how far the sampling frame of each was turned
    centres: Floats  # N x 2: where the anchor lies


def patch_pairs(
    correspondence: Correspondence, most: int, disguise: int, rng: np.random.Generator
) -> Pairs:
    """`disguise` seeds the choice of keypoints and their mirroring, so that twins share them."""
    first, second = correspondence
    alike = np.random.default_rng(disguise)
    chosen = alike.permutation(len(first.centres))[:most]
    count = len(chosen)
    angles = rng.uniform(-np.pi, np.pi, (count, 2))
    # Mirroring or inverting both patches alike makes new fur out of old.
    shared = np.diag([alike.choice([-1, 1]), 1]) * np.exp(alike.normal(0, 0.15))
    polarity = alike.choice([-1, 1], p=[0.25, 0.75])
    strength = 1.0 if first is second else 0.4
    patches = [
        sample_patches(
            _weathered(view, strength, rng),
            view.centres[chosen] + rng.normal(0, 1.3 * strength, (count, 2)),
            view.frames[chosen] @ _viewpoints(count, strength, rng) @ shared @ _rotations(angle),
            _bent_grids(count, strength, rng),
        )
        for view, angle in zip(correspondence, angles.T, strict=True)
    ]
    return Pairs(np.stack(patches, 1) * np.float32(polarity), angles, first.centres[chosen])


def _rotations(angles: Floats) -> Floats:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], 1).reshape(-1, 2, 2)


def _viewpoints(count: int, strength: float, rng: np.random.Generator) -> Floats:
    axis = _rotations(rng.uniform(0, np.pi, count))
    stretch = np.exp(rng.normal(0, 0.2 * strength, (count, 1, 2)))
    turn = _rotations(rng.normal(0, 0.13 * strength, count))
    zoom = np.exp(rng.normal(0, 0.08 * strength, (count, 1, 1)))
    return np.asarray(zoom * turn @ (axis * stretch) @ axis.transpose(0, 2, 1))


def _bent_grids(count: int, strength: float, rng: np.random.Generator) -> Floats:
    """A body is round, so a change of view also bends the patch."""
    x, y = GRID
    bends = rng.normal(0, 0.055 * strength, (count, 2, 3)).astype(np.float32)
    return np.asarray(GRID + bends @ np.stack([x * x, x * y, y * y]))


def _weathered(view: View, strength: float, rng: np.random.Generator) -> Floats:
    """The view's pattern on another day: other light, glare, wet fur, distance and noise."""
    shape = view.mask.shape
    gamma = np.float32(np.exp(rng.normal(0, 0.3)))
    grey: Floats = 255 * (view.grey.astype(np.float32) / 255) ** gamma
    if rng.random() < 0.4 * strength:
        wet = ramp(smooth_noise(rng, shape, rng.uniform(30, 120), 2), -0.2, 0.4)
        grey += wet * rng.uniform(0.3, 0.85) * (0.7 * cv2.blur(grey, (25, 25)) - grey)
    if rng.random() < 0.4 * strength:
        glints = smooth_noise(rng, shape, rng.uniform(2, 9), rng.uniform(0.5, 4))
        grey += rng.uniform(10, 70) * ramp(glints + smooth_noise(rng, shape, 60), 1.6, 2.8)
    grey *= np.exp(rng.uniform(0, 0.2) * strength * smooth_noise(rng, shape, rng.uniform(20, 90)))
    shrink = 1 / (1 + rng.exponential(0.8) * strength)
    small: Floats = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    small += rng.exponential(2 * strength) * rng.standard_normal(small.shape, dtype=np.float32)
    grey = cv2.resize(small, shape[::-1], interpolation=cv2.INTER_CUBIC)
    # The silhouette changes with the pose, so the two views must not share it.
    depth = cv2.distanceTransform(view.mask.astype(np.uint8), cv2.DIST_L2, 3)
    mask = view.mask & (depth > 12 * strength * smooth_noise(rng, shape, 70))
    return pattern(grey.clip(0, 255), mask)
