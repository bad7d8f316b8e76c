"""A training frame: pixels, and who owns each of them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels

CLASSES = ("seal", "person", "boat", "other_animal")
STONE = "stone"  # anything that was outlined because it is no animal
FRAME_SIZE = (512, 384)
STRIDE = 8  # px of a frame for each of the proposer's cells
IGNORED = 255
MOST_INSTANCES = 63


@dataclass(frozen=True)
class TrainingPhoto:
    """Compressed, since thousands are held in memory."""

    image: bytes
    owner_map: bytes  # a PNG: 0 for background, IGNORED, or 1 + a place in `labels`
    labels: tuple[str, ...]
    unlabelled: tuple[str, ...]  # classes that may be in the photo without an outline

    @property
    def pixels(self) -> Pixels:
        return _decoded(self.image, cv2.IMREAD_COLOR_RGB)

    @property
    def owners(self) -> Pixels:
        return _decoded(self.owner_map, cv2.IMREAD_GRAYSCALE)


def _decoded(content: bytes, colours: int) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), colours))


@dataclass(frozen=True)
class Shelf:
    """The photos of one of a recipe's sources."""

    photos: list[TrainingPhoto]
    weight: float
    backdrop: float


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

    def new_owner(self, label: str) -> int:
        """The number for a new instance's pixels. Stones are background."""
        if label not in CLASSES:
            return 0
        if len(self.classes) == MOST_INSTANCES:
            return IGNORED
        self.classes.append(CLASSES.index(label))
        return len(self.classes)

    def claim(self, mask: Mask, label: str) -> None:
        self.owners[mask] = self.new_owner(label)

    def draw(
        self, photo: TrainingPhoto, area: tuple[slice, slice], rng: np.random.Generator
    ) -> None:
        """Fills `area` with a random view of a photo: moved, zoomed, tilted, perhaps mirrored."""
        size = np.array(self.owners[area].shape[::-1])
        pixels = photo.pixels
        extent = np.array(pixels.shape[1::-1])
        zoom = max(size / extent) * (1 + rng.exponential(0.25) * (rng.random() < 0.6))
        if zoom < 1 and rng.random() < 0.35:  # the judge sees distant things in their full detail
            zoom = zoom ** rng.uniform(-0.3, 1)
        stretch = np.exp(rng.normal(0, 0.06))
        scales = np.maximum(size / extent, zoom * np.array([stretch, 1 / stretch]))
        centre = size / 2 + rng.random(2) * (extent * scales - size)
        move = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 5) * (rng.random() < 0.5), 1)
        move[:, 2] += size / 2 - centre + move[:, :2] @ (scales - 1) / 2
        move[:, :2] *= scales
        if rng.random() < 0.5:
            move[0] = (0, 0, size[0] - 1) - move[0]

        def viewed(layer: Pixels, method: int) -> Pixels:
            border = cv2.BORDER_REPLICATE
            return cv2.warpAffine(layer, move, size.tolist(), flags=method, borderMode=border)

        if zoom < 0.6:
            pixels = (
                cv2.blur(pixels, (3, 3)) if zoom < 0.4 else cv2.GaussianBlur(pixels, (3, 3), 0.7)
            )
        self.colour[area] = viewed(pixels, cv2.INTER_LINEAR) * np.float32(1 / 255)
        self.doubts[area] = sum(1 << CLASSES.index(label) for label in photo.unlabelled)
        if photo.owner_map:
            numbers = np.full(256, IGNORED, np.uint8)
            numbers[: 1 + len(photo.labels)] = [0, *map(self.new_owner, photo.labels)]
            owners = cv2.LUT(viewed(photo.owners, cv2.INTER_NEAREST), numbers)
            self.owners[area] = cv2.medianBlur(owners, 3)
