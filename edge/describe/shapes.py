"""Affine shapes, which make a patch look the same from any side."""

import numpy as np

from edge.arrays import Floats
from edge.describe.patches import GRID, PATCH_SIZE, sample_patches

_ROUNDS = 3
_MOST_ELONGATION = 4
_WINDOW = np.exp(-(GRID**2).sum(0) / (2 * 0.45**2)).reshape(PATCH_SIZE, PATCH_SIZE)


def second_moment_shapes(image: Floats, centres: Floats, radii: Floats) -> Floats:
    """N x 2 x 2, each of which evens out the gradients round its keypoint (Baumberg, 2000)."""
    shapes = np.tile(np.eye(2, dtype=np.float32), (len(centres), 1, 1))
    for _ in range(_ROUNDS):
        patches = sample_patches(image, centres, radii[:, None, None] * shapes)[:, 0]
        gradients = np.stack([np.gradient(patches, axis=axis) for axis in (2, 1)], 1).reshape(
            len(centres), 2, -1
        )
        moments = (gradients * _WINDOW.ravel()) @ gradients.transpose(0, 2, 1)
        strengths, axes = np.linalg.eigh(moments + 1e-6 * np.eye(2))
        step = (axes * strengths[:, None] ** -0.25) @ axes.transpose(0, 2, 1)
        shapes = upright(shapes @ step)
    return shapes


def upright(shapes: Floats) -> Floats:
    """The same ellipses with unit area and bounded elongation, sampled so that up stays up."""
    squares, axes = np.linalg.eigh(shapes @ shapes.transpose(0, 2, 1))
    elongation = np.sqrt(squares[:, 1] / squares[:, 0].clip(1e-12)).clip(1, _MOST_ELONGATION)
    squares = np.stack([1 / elongation, elongation], 1)
    return np.linalg.cholesky((axes * squares[:, None]) @ axes.transpose(0, 2, 1)).astype(
        np.float32
    )
