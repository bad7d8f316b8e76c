"""A training frame: pixels, and who owns each of them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels
from edge.media.pixels import read_picture

from .recipe import TrainingPhoto

CLASSES = ("seal", "person", "boat", "other_animal")
FRAME_SIZE = (728, 560)
IGNORED = 255


@dataclass
class Frame:
    colour: Floats  # height x width x 3, RGB from 0 to 1
    owners: Pixels  # 0 for background, IGNORED, or 1 + a place in `classes`
    doubts: Pixels  # bit i is set where class i may be present without an outline
    classes: list[int] = field(default_factory=list)

    @staticmethod
    def blank(width: int, height: int) -> "Frame":
        nobody = np.zeros((height, width), np.uint8)
        return Frame(np.zeros((height, width, 3), np.float32), nobody, nobody.copy())

    def claim(self, mask: Mask, label: str | None) -> None:
        """Give these pixels to a new instance, or to the background."""
        if label is None or len(self.classes) == IGNORED - 1:
            self.owners[mask] = IGNORED if label else 0
        else:
            self.classes.append(CLASSES.index(label))
            self.owners[mask] = len(self.classes)

    def insert(self, tile: "Frame", x: int, y: int) -> None:
        height, width = tile.owners.shape
        area = np.s_[y : y + height, x : x + width]
        numbers = np.minimum(np.arange(256) + len(self.classes), IGNORED).astype(np.uint8)
        numbers[0] = 0
        self.colour[area], self.doubts[area] = tile.colour, tile.doubts
        self.owners[area] = numbers[tile.owners]
        self.classes = (self.classes + tile.classes)[: IGNORED - 1]


def crop_of(source: TrainingPhoto, size: tuple[int, int], rng: np.random.Generator) -> Frame:
    """A random view of a photo that fills `size`: moved, zoomed, tilted and perhaps mirrored."""
    picture = read_picture(source.photo.path, 2 * max(size))
    whole = Frame.blank(picture.width, picture.height)
    for instance in sorted(source.photo.instances, key=lambda one: -one.mask.sum()):
        if instance.ignored:
            whole.owners[instance.mask & (whole.owners == 0)] = IGNORED
        elif instance.label in CLASSES:
            whole.claim(instance.mask, instance.label)

    extent = np.array([picture.width, picture.height])
    zoom = max(size / extent) * (1 + rng.exponential(0.25) * (rng.random() < 0.6))
    stretch = np.exp(rng.normal(0, 0.06))
    resized = np.maximum(size, np.round(extent * zoom * (stretch, 1 / stretch))).astype(int)
    centre = np.array(size) / 2 + rng.random(2) * (resized - size)
    move = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 5) * (rng.random() < 0.5), 1)
    move[:, 2] += np.array(size) / 2 - centre
    if rng.random() < 0.5:
        move[0] = (0, 0, size[0] - 1) - move[0]

    def viewed(layer: Pixels, resizing: int, warping: int) -> Pixels:
        layer = cv2.resize(layer, resized.tolist(), interpolation=resizing)
        return cv2.warpAffine(layer, move, size, flags=warping, borderMode=cv2.BORDER_REPLICATE)

    shrinking = resized[0] < picture.pixels.shape[1]
    pixels = viewed(
        picture.pixels, cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC, cv2.INTER_LINEAR
    )
    owners = viewed(whole.owners, cv2.INTER_NEAREST_EXACT, cv2.INTER_NEAREST)
    doubts = sum(1 << CLASSES.index(label) for label in source.unlabelled)
    colour = pixels.astype(np.float32) / 255
    return Frame(colour, cv2.medianBlur(owners, 3), np.full_like(owners, doubts), whole.classes)
