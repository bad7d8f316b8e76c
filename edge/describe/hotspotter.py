"""HotSpotter's features (Crall et al., 2013): RootSIFT on upright Hessian-affine regions."""

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.cutout import CutOut
from edge.describe.keypoints import find_keypoints
from edge.describe.patches import PATCH_SIZE, sample_patches
from edge.describe.shapes import second_moment_shapes

KEYPOINTS = 1500
_SIGMAS = 2.0 * 2 ** (np.arange(8) / 2.5)
_REACH = 6.5  # sigmas: the usual 3 x sqrt(3), and the half cell that SIFT reads beyond it
_SIFT_SIZE = PATCH_SIZE / 7.5  # OpenCV reads a square of 7.5 times a keypoint's size


def root_sift(body: CutOut) -> tuple[Floats, Floats]:
    """Points and descriptors."""
    grey = np.where(body.mask, body.grey, body.grey[body.mask].mean()) / np.float32(64)
    keypoints = find_keypoints(grey, body.mask, KEYPOINTS, _SIGMAS)
    if not len(keypoints):
        return keypoints[:, :2], np.zeros((0, 128), np.float32)
    centres, radii = keypoints[:, :2], _REACH * keypoints[:, 2]
    frames = radii[:, None, None] * second_moment_shapes(grey, centres, 0.6 * radii)
    patches = sample_patches(grey, centres, frames)
    patches -= patches.min((1, 2, 3), keepdims=True)
    patches *= 255 / (patches.max((1, 2, 3), keepdims=True) + 1e-6)
    middle = (PATCH_SIZE - 1) / 2
    places = [
        cv2.KeyPoint(middle, middle + n * PATCH_SIZE, _SIFT_SIZE, 0) for n in range(len(patches))
    ]
    column = patches.reshape(-1, PATCH_SIZE).astype(np.uint8)
    histograms = np.asarray(cv2.SIFT.create(sigma=0.8).compute(column, places)[1])
    return centres, np.sqrt(histograms / histograms.sum(1, keepdims=True).clip(1))
