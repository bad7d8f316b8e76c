"""Follow a resting seal through a run, so that only its sharpest frame need be described.

Frames share a pose only when the fur itself lies the same in them. Place and shape are not
enough, since another seal may have taken the same stone.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.media.pixels import Picture
from edge.segment.detection import Box, Detection, box_overlap
from edge.segment.looks import look_of
from edge.segment.prepare import resized

Key = TypeVar("Key", bound=Hashable)
_LENGTH = 160  # px of the thumbnail in which fur is compared
_SAME_PLACE = 0.7
_SAME_FUR = 0.75
_SWAY = 3  # px of the thumbnail by which a seal may breathe, or a camera shake


@dataclass
class Pose(Generic[Key]):
    box: Box
    fur: Floats
    mask: Mask
    best: Key
    sharpness: float


class Poses(Generic[Key]):
    def __init__(self) -> None:
        self._recent: list[Pose[Key]] = []
        self._of: dict[Key, Pose[Key]] = {}

    def see(self, picture: Picture, seals: dict[Key, Detection]) -> None:
        """Frames come in order, but for a few steps back."""
        free = self._recent[::-1]
        for key, seal in seals.items():
            pose = next((one for one in free if _carries_on(one, picture, seal, key)), None)
            if pose is None:
                fur, mask = _fur(picture, seal.bbox), _inner_mask(seal)
                pose = Pose(seal.bbox, fur, mask, key, _sharpness(fur, mask))
            free = [one for one in free if one is not pose]
            self._recent = [*(one for one in self._recent if one is not pose), pose][
                -2 * len(seals) - 2 :
            ]
            self._of[key] = pose

    def best_of(self, key: Key) -> Key | None:
        return self._of[key].best if key in self._of else None

    def look_of(self, key: Key) -> bytes | None:
        """Only for the best of a pose."""
        pose = self._of.get(key)
        return look_of(pose.fur, pose.mask) if pose and pose.best == key else None


def _carries_on(pose: Pose[Key], picture: Picture, seal: Detection, key: Key) -> bool:
    if box_overlap(pose.box, seal.bbox) < _SAME_PLACE or pose.mask.sum() < 200:
        return False
    fur = _fur(picture, pose.box)
    weight = pose.mask.astype(np.float32)
    padded = np.pad(fur, _SWAY)
    common = cv2.matchTemplate(padded, pose.fur * weight, cv2.TM_CCORR).max()
    if common <= _SAME_FUR * np.linalg.norm(pose.fur * weight) * np.linalg.norm(fur * weight):
        return False
    if (sharpness := _sharpness(fur, pose.mask)) > 1.1 * pose.sharpness:
        pose.best, pose.sharpness = key, sharpness
    return True


def _size_of(box: Box) -> tuple[int, int]:
    scale = _LENGTH / max(box[2], box[3], 1)
    return max(1, round(box[2] * scale)), max(1, round(box[3] * scale))


def _fur(picture: Picture, box: Box) -> Floats:
    x, y, width, height = (np.array(box) * np.tile(picture.reduction, 2)).astype(int).clip(0)
    crop = picture.pixels[y : y + height + 1, x : x + width + 1]
    grey = cv2.cvtColor(resized(crop, _size_of(box)), cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.5)
    # One bright edge or fold must not speak for the whole pelt.
    limit = 2 * np.median(np.abs(detail)) + 1e-3
    return np.asarray(detail.clip(-limit, limit))


def _inner_mask(seal: Detection) -> Mask:
    x, y, width, height = seal.bbox
    size = _size_of(seal.bbox)
    inside = np.zeros(size[::-1], np.uint8)
    corners = (seal.outline - (x, y)) * size / np.maximum((width, height), 1)
    cv2.fillPoly(inside, [corners.round().astype(np.int32)], (1,))
    return cv2.erode(inside, np.ones((9, 9), np.uint8), borderValue=(0,)) > 0


def _sharpness(fur: Floats, mask: Mask) -> float:
    return float(np.abs(fur[mask]).sum() / max(1, mask.sum()))
