"""The grade: how likely a seal would be to match, if it were in the catalogue.

Each flaw that a photo can have leaves some chance of a match, and the grade is their product.
tests/benchmarks/grades.py fits the curves to real pairs of photos.
"""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.vocabulary import GOOD_GRADE, Quality

LEAST = 0.1  # below this a seal is not worth describing
_GRAVE = 0.4  # the chance that a flaw leaves
_BLOWN_OUT = 248
_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Curve(NamedTuple):
    """A logistic curve from a measure to the chance of a match."""

    midpoint: float
    slope: float
    floor: float = 0

    def __call__(self, measure: float) -> float:
        rise = 0.5 + 0.5 * float(np.tanh(self.slope * (measure - self.midpoint) / 2))
        return self.floor + (1 - self.floor) * rise


TOO_SMALL, NO_PATTERN = "too small", "too little pattern shows"
CURVES = {
    TOO_SMALL: Curve(4.09, 6.05, 0.04),
    # Stricter than fitted, since the pairs hold cut bodies but no heads or seals seen end-on.
    "too little of its side shows": Curve(-0.5, 1.2, 0.45),
    "overexposed": Curve(0.03, 12.38, 0.05),
    # Stricter too, since a darkened photo has less noise than one taken at night.
    "too dark": Curve(2.4, 5.0, 0.02),
    "too blurred": Curve(-1.37, 4.34, 0.05),
    NO_PATTERN: Curve(-4.66, 4.13, 0.06),
}


class Grade(NamedTuple):
    chance: float
    flaw: str | None  # the worst, unless the grade is good


def quality_of(grade: float) -> Quality:
    return "good" if grade >= GOOD_GRADE else "fair" if grade >= LEAST else "unidentifiable"


def grade_of(measures: dict[str, float]) -> Grade:
    """With only some of the measures, it is the best grade that the seal can still get."""
    chances = {flaw: CURVES[flaw](measure) for flaw, measure in measures.items()}
    chance = round(float(np.prod(list(chances.values()))), 3)
    # Causes come before their effects: a small or blurred seal shows little pattern too.
    worst = min(chances, key=lambda flaw: max(chances[flaw], _GRAVE))
    return Grade(chance, None if chance >= GOOD_GRADE else worst)


def measure_size(size: float) -> dict[str, float]:
    """`size` is the square root of the body's area, in px of the photo."""
    return {TOO_SMALL: float(np.log(max(size, 1)))}


def measure_fur(grey: Floats, mask: Mask, whole: float) -> dict[str, float]:
    """Of a cut-out at half of the standard size. More is better for each."""
    inner = cv2.erode(mask.view(np.uint8), np.ones((13, 13), np.uint8), borderValue=(0,)) > 0
    sampled = np.flatnonzero(inner if inner.any() else mask)[::7]
    levels = np.sort(grey.ravel()[sampled])
    log = np.log(grey + 12)
    fine, coarse = (cv2.GaussianBlur(log, (0, 0), sigma).ravel() for sigma in (0.8, 2.4))

    def curvature(image: Floats, reach: int) -> Floats:
        """In each direction, since a moving seal or camera smears only some."""
        steps = np.array([reach * (down * grey.shape[1] + across) for down, across in _STEPS])
        before, after = (
            image.take(sampled + side * steps[:, None], mode="clip") for side in (-1, 1)
        )
        bends = np.abs(before + after - 2 * image[sampled]) / [[1], [1], [1.7], [1.7]]
        return np.asarray(np.log(np.median(bends, axis=1) + 1e-4))

    lines, patches = curvature(fine, 2), curvature(coarse, 5)
    return {
        "too little of its side shows": whole,
        "overexposed": float(np.mean(levels < _BLOWN_OUT)),
        "too dark": float(np.log(levels[len(levels) // 2] + 1)),
        "too blurred": float(lines.min() - patches.mean()),
        NO_PATTERN: float(lines.min()),
    }
