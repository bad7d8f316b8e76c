"""The 32 x 32 patches that HardNet describes."""

import cv2
import numpy as np

from edge.arrays import Floats

PATCH_SIZE = 32
_STEPS = np.linspace(-1, 1, PATCH_SIZE, dtype=np.float32)
GRID = np.stack(np.meshgrid(_STEPS, _STEPS)).reshape(2, -1)


def upright_frames(keypoints: Floats) -> Floats:
    """N x 2 x 2 maps from the patch's square, -1 to 1, to offsets in px from each keypoint.

    One spot looks like any other, so even the smallest keypoint takes in its neighbours.
    """
    radius = 14 + 4 * keypoints[:, 2]
    frames: Floats = radius[:, None, None] * np.eye(2, dtype=np.float32)
    return frames


def sample_patches(pattern: Floats, centres: Floats, frames: Floats, grid: Floats = GRID) -> Floats:
    """N x 1 x 32 x 32 patches, each read from a copy blurred enough not to alias."""
    points = (frames @ grid + centres[:, :, None]).astype(np.float32)
    spacing = np.sqrt(np.abs(np.linalg.det(frames))) * 2 / PATCH_SIZE
    half_octaves = np.round(2 * np.log2(spacing)).astype(int)
    patches = np.empty((len(centres), PATCH_SIZE**2), np.float32)
    for level in np.unique(half_octaves):
        chosen = half_octaves == level
        blurred = cv2.GaussianBlur(pattern, (0, 0), 0.5 * 2 ** (level / 2))
        patches[chosen] = cv2.remap(blurred, points[chosen, 0], points[chosen, 1], cv2.INTER_LINEAR)
    return patches.reshape(-1, 1, PATCH_SIZE, PATCH_SIZE)
