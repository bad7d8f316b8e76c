"""Follow a resting seal through a run, so that only its sharpest frame need be described.

Frames share a pose only when the fur itself lies the same in them. Place and shape are not
enough, since another seal may have taken the same stone.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.media.pixels import Picture
from edge.segment.appearance import thumbnail_of
from edge.segment.detection import Box, Detection, box_overlap
from edge.segment.prepare import resized

Key = TypeVar("Key", bound=Hashable)
_LENGTH = 160  # px of the thumbnail in which fur is compared
_SAME_PLACE = 0.7
_SAME_FUR = 0.75
_SWAY = 3  # px of the thumbnail by which a seal may breathe, or a camera shake


@dataclass(frozen=True, eq=False)
class Pose:
    box: Box
    fur: Floats
    mask: Mask


class Poses(Generic[Key]):
    def __init__(self) -> None:
        self._recent: list[Pose] = []
        self._seen: dict[Key, tuple[bytes, int, float]] = {}  # thumbnail, pose and sharpness
        self._numbers: dict[Pose, int] = {}
        self._unused_numbers = count()

    def see(self, picture: Picture, candidates: dict[Key, Detection]) -> None:
        """Frames come mostly in order. Which candidates are seals is settled later."""
        free = self._recent[::-1]
        for key, seal in candidates.items():
            carried_on = ((pose, _fur_if_same(pose, picture, seal)) for pose in free)
            pose, fur = next((pair for pair in carried_on if pair[1] is not None), (None, None))
            if pose is None or fur is None:
                fur = _fur(picture, seal.bbox)
                pose = Pose(seal.bbox, fur, _inner_mask(seal))
                self._numbers[pose] = next(self._unused_numbers)
            free = [other for other in free if other is not pose]
            self._recent = [*(other for other in self._recent if other is not pose), pose]
            thumbnail = thumbnail_of(fur, pose.mask)
            self._seen[key] = thumbnail, self._numbers[pose], _sharpness(fur, pose.mask)
        if candidates:
            self._recent = self._recent[-2 * len(candidates) - 2 :]
            self._numbers = {pose: self._numbers[pose] for pose in self._recent}

    def sharpest(self, seals: Collection[Key]) -> dict[Key, Key]:
        """For each of these, in order, the one of them that shows its pose best."""
        best: dict[int, Key] = {}
        for key in seals:
            _, pose, sharpness = self._seen[key]
            if pose not in best or sharpness > 1.1 * self._seen[best[pose]][2]:
                best[pose] = key
        return {key: best[self._seen[key][1]] for key in seals}

    def thumbnail(self, key: Key) -> bytes:
        return self._seen[key][0]


def _fur_if_same(pose: Pose, picture: Picture, seal: Detection) -> Floats | None:
    if box_overlap(pose.box, seal.bbox) < _SAME_PLACE or pose.mask.sum() < 200:
        return None
    fur = _fur(picture, pose.box)
    weight = pose.mask.astype(np.float32)
    common = cv2.matchTemplate(np.pad(fur, _SWAY), pose.fur * weight, cv2.TM_CCORR).max()
    lengths = np.linalg.norm(pose.fur * weight) * np.linalg.norm(fur * weight)
    return fur if common > _SAME_FUR * lengths else None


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
