"""What the proposal grid should say about one training frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Integers

from .cache import Example
from .frame import CLASSES, IGNORED
from .heads import STRIDE

_SMALLEST_AREA = 40  # px; anything less is a scrap left by cropping


@dataclass(frozen=True)
class Targets:
    scores: Floats  # classes x rows x columns, highest in the thick of each body
    weights: Floats  # the same shape
    owners: Integers  # rows x columns: the instance that each cell answers for, or 0
    pull: Floats  # rows x columns: a cell's share in its instance's box, summing to 1 for each
    boxes: Floats  # 256 x 4, by instance
    areas: Floats  # 256, by instance


def targets_for(example: Example) -> Targets:
    at_cells = np.s_[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    owners = example.owners[at_cells].astype(np.int64)
    doubted = example.doubts[at_cells] >> np.arange(len(CLASSES))[:, None, None] & 1
    weights = np.where(doubted, 0.08, 1).astype(np.float32)
    weights[0, doubted[0] > 0] = 0
    weights[:, owners == IGNORED] = 0
    scores = np.zeros_like(weights)
    pull = np.zeros(owners.shape, np.float32)
    boxes = np.zeros((256, 4), np.float32)
    areas = np.bincount(example.owners.ravel(), minlength=256).astype(np.float32)

    for number in sorted(range(1, len(example.classes) + 1), key=lambda n: -areas[n]):
        if areas[number] < _SMALLEST_AREA:
            weights[:, owners == number] = 0
            continue
        inside = (example.owners == number).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(inside)
        boxes[number] = x, y, x + width, y + height
        padded = np.pad(inside[y : y + height, x : x + width], 1)
        depth = cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]
        rows, columns = np.nonzero(owners == number)
        cell_depth = depth[rows * STRIDE + STRIDE // 2 - y, columns * STRIDE + STRIDE // 2 - x]
        if not len(rows):  # it falls between the cells' centres
            row, column = np.unravel_index(depth.argmax(), depth.shape)
            rows, columns = np.array([(row + y) // STRIDE]), np.array([(column + x) // STRIDE])
            cell_depth = np.ones(1)
        centrality = cell_depth / cell_depth.max()
        owners[rows, columns] = number
        scores[:, rows, columns] = 0
        scores[example.classes[number - 1], rows, columns] = centrality
        # A large seal must not outweigh a small one by its area.
        weights[:, rows, columns] = np.clip(8 / len(rows) ** 0.7, 0.1, 4)
        pull[rows, columns] = centrality**2 / (centrality**2).sum()
    return Targets(scores, weights, owners, pull, boxes, areas)
