"""What the segment stage gives, and every later stage takes."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats
from edge.vocabulary import SEAL

Box = tuple[int, int, int, int]  # x, y, width, height


@dataclass(frozen=True, eq=False)
class Signature:
    """A thing's appearance as a judge has learned to see it, whatever the light."""

    judge: bytes  # the start of its checksum. Signatures of different judges are never compared
    vector: Floats  # of unit length
    least_cosine: float  # with another view of the same thing

    def is_like(self, other: "Signature") -> bool:
        return self.judge == other.judge and float(self.vector @ other.vector) >= self.least_cosine


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a judge's last step took in and gave out, as the mean of all its looks at a thing."""

    embedding: Floats
    logits: Floats  # for each class, and last for anything else


@dataclass(frozen=True, eq=False)
class Detection:
    label: str
    score: float
    outline: Floats  # N x 2: x, y in px of the upright, full-size photo
    signature: Signature | None = None
    evidence: Evidence | None = None

    @property
    def bbox(self) -> Box:
        return box_of(self.outline)

    @property
    def area(self) -> float:
        return cv2.contourArea(self.outline.astype(np.float32))


def box_of(outline: Floats) -> Box:
    left, top = np.floor(outline.min(0)).astype(int).tolist()
    right, bottom = np.ceil(outline.max(0)).astype(int).tolist()
    return left, top, right - left, bottom - top


def count_seals(detections: Iterable[Detection]) -> int:
    return sum(detection.label == SEAL for detection in detections)


def corner_overlaps(box: Floats, others: Floats) -> Floats:
    """Intersection over union with each of N x 4. These boxes are left, top, right, bottom."""
    common = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    shared = common.clip(0).prod(1)
    areas = (box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(1)
    return np.asarray(shared / np.maximum(areas - shared, 1e-6))


def box_overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    across = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    down = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    common = max(0, across) * max(0, down)
    return common / max(1, one[2] * one[3] + other[2] * other[3] - common)
