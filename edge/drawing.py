"""Pictures for people: outlines on a photo, and the matched keypoints between two."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from edge.arrays import Floats
from edge.errors import UnreadableError
from edge.media.pixels import Picture
from edge.vocabulary import SEAL

LONGEST_SIDE = 1600
_SEAL_COLOURS = ("#ffd400", "#00e5ff", "#ff6ec7", "#7cff4f", "#ff8c1a", "#b79cff")
_OTHER_COLOUR = "#ffffff"
_MATCH_HEIGHT = 520


class Pictured(ABC):
    """A result that Jupyter shows as a picture."""

    @abstractmethod
    def picture(self) -> Image.Image: ...

    def _repr_jpeg_(self) -> bytes | None:
        try:
            return as_jpeg(self.picture())
        except UnreadableError:
            return None  # Jupyter shows its fields instead


def draw_outlines(picture: Picture, shown: Sequence[tuple[str, ArrayLike, str]]) -> Image.Image:
    """Each has a label, an outline and a caption."""
    image = Image.fromarray(picture.pixels)
    scale = float(np.clip(max(image.size), 640, LONGEST_SIDE)) / max(image.size)
    image = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    pen = ImageDraw.Draw(image)
    font = ImageFont.load_default(max(13, max(image.size) // 70))
    for place, (label, outline, caption) in enumerate(shown):
        colour = _SEAL_COLOURS[place % len(_SEAL_COLOURS)] if label == SEAL else _OTHER_COLOUR
        points = np.asarray(outline) * picture.reduction * scale
        pen.line(
            [*map(tuple, points), tuple(points[0])], colour, 2 + max(image.size) // 1200, "curve"
        )
        x, y = points[points[:, 1].argmin()]
        half = pen.textlength(caption, font) / 2
        anchor = max(half, min(x, image.width - half)), max(y - 3, 22)
        pen.text(anchor, caption, colour, font, "md", stroke_width=2, stroke_fill="black")
    return image


def draw_matches(
    pictures: Sequence[Picture], outlines: Sequence[Floats], keypoints: Sequence[Floats]
) -> Image.Image:
    """Two seals side by side. Row i of both `keypoints` is one match, in px of its photo."""
    panels, placed, left = [], [], 0
    for picture, outline, points in zip(pictures, outlines, keypoints, strict=True):
        start, end = outline.min(0), np.maximum(outline.max(0), outline.min(0) + 1)
        scale = _MATCH_HEIGHT * min(2 / (end - start)[0], 1 / (end - start)[1])
        window = (np.array([start, end]) * picture.reduction).ravel()
        size = np.maximum(1, (end - start) * scale).astype(int).tolist()
        panels.append((Image.fromarray(picture.pixels).crop(tuple(window)).resize(size), left))
        placed.append((points - start) * scale + (left, 0))
        left += size[0] + 8
    image = Image.new("RGB", (left - 8, max(panel.height for panel, _ in panels)))
    for panel, x in panels:
        image.paste(panel, (x, 0))
    pen = ImageDraw.Draw(image, "RGBA")
    for place, pair in enumerate(zip(*placed, strict=True)):
        colour = _SEAL_COLOURS[place % len(_SEAL_COLOURS)]
        pen.line([tuple(point) for point in pair], colour + "50")
        for point in pair:
            pen.circle(tuple(point), 6, outline=colour, width=2)
    return image


def as_jpeg(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=88)
    return content.getvalue()


def unused_name(folder: Path, stem: str, taken: set[str]) -> Path:
    """Cards repeat their file names, so a later picture gets a number."""
    name, repeat = f"{stem}.outlines.jpg", 1
    while name.casefold() in taken:
        repeat += 1
        name = f"{stem}-{repeat}.outlines.jpg"
    taken.add(name.casefold())
    return folder / name
