"""What the segment stage gives, and every later stage takes."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats

SEAL = "seal"


@dataclass(frozen=True, eq=False)
class Detection:
    label: str
    score: float
    outline: Floats  # N x 2: x, y in px of the upright, full-size photo

    @property
    def bbox(self) -> tuple[int, int, int, int]:
        """x, y, width, height."""
        left, top = np.floor(self.outline.min(0)).astype(int).tolist()
        right, bottom = np.ceil(self.outline.max(0)).astype(int).tolist()
        return left, top, right - left, bottom - top


def count_seals(detections: list[Detection]) -> int:
    return sum(detection.label == SEAL for detection in detections)
