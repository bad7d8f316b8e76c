"""What the networks should say about one training frame."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from edge.arrays import Pixels

from .frame import CLASSES, IGNORED, MOST_INSTANCES, STRIDE, Frame

_SMALLEST_AREA = 24  # px; anything less is a scrap left by cropping


class Example(NamedTuple):
    """In a batch, each has a first axis more."""

    pixels: Tensor  # height x width x 3 bytes
    owners: Tensor  # height x width, as in a Frame
    doubts: Tensor  # rows x columns, as in a Frame
    scores: Tensor  # classes x rows x columns, highest in the thick of each body
    weights: Tensor  # the same shape
    cell_owners: Tensor  # rows x columns: the instance that each cell answers for, or 0
    pull: Tensor  # rows x columns: a cell's share in its instance's box, summing to 1 for each
    boxes: Tensor  # by instance: left, top, right, bottom
    areas: Tensor  # by instance; 0 where there is none
    classes: Tensor  # by instance


def example_of(frame: Frame, pixels: Pixels) -> Example:
    at_cells = np.s_[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    owners, doubts = frame.owners[at_cells].astype(np.int64), frame.doubts[at_cells].copy()
    doubted = doubts >> np.arange(len(CLASSES))[:, None, None] & 1
    weights = np.where(doubted, 0.15, 1).astype(np.float32)
    weights[0, doubted[0] > 0] = 0
    weights[:, owners == IGNORED] = 0
    owners[owners == IGNORED] = 0
    scores = np.zeros_like(weights)
    pull = np.zeros(owners.shape, np.float32)
    boxes = np.zeros((1 + MOST_INSTANCES, 4), np.float32)
    areas = np.zeros(1 + MOST_INSTANCES, np.float32)
    classes = np.full(1 + MOST_INSTANCES, len(CLASSES))

    for owner, label in enumerate(frame.classes, 1):
        inside = (frame.owners == owner).view(np.uint8)
        if (area := cv2.countNonZero(inside)) < _SMALLEST_AREA:
            weights[:, owners == owner] = 0
            continue
        x, y, width, height = cv2.boundingRect(inside)
        boxes[owner], areas[owner], classes[owner] = (x, y, x + width, y + height), area, label
        padded = np.pad(inside[y : y + height, x : x + width], 1)
        depth = cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]
        rows, columns = np.nonzero(owners == owner)
        cell_depth = depth[rows * STRIDE + STRIDE // 2 - y, columns * STRIDE + STRIDE // 2 - x]
        if not len(rows):  # it falls between the cells' centres
            row, column = np.unravel_index(depth.argmax(), depth.shape)
            rows, columns = np.array([(row + y) // STRIDE]), np.array([(column + x) // STRIDE])
            cell_depth = np.ones(1)
        centrality = cell_depth / cell_depth.max()
        owners[rows, columns] = owner
        scores[:, rows, columns] = 0
        scores[label, rows, columns] = centrality
        # A large seal must not outweigh a small one by its area.
        weights[:, rows, columns] = np.clip(10 / len(rows) ** 0.7, 0.08, 4)
        pull[rows, columns] = centrality**2 / (centrality**2).sum()
    arrays = pixels, frame.owners, doubts, scores, weights, owners, pull, boxes, areas, classes
    return Example(*map(torch.from_numpy, arrays))
