"""Photos as they leave the machine: pixels alone, upright, with no GPS, serial number or
thumbnail."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

from edge.arrays import Floats
from edge.errors import UnreadableError
from edge.media.video import read_frames
from edge.segment.detection import Box

_BLUR_CELLS = 12  # along the photo's longer side. No face shows in so few


class Crop(NamedTuple):
    image: Image.Image
    corner: tuple[int, int]


def crop_of(
    original: Path, frame: int, box: Box | None, shown: Sequence[Floats] | None, longest: int | None
) -> Crop:
    """Only the `shown` outlines stay sharp, or everything for None. A box is made no longer than
    `longest`."""
    scale = min(1, longest / max(1, *box[2:])) if longest and box else 1
    try:
        picture = next(read_frames(original, scale=scale, only={frame}))[1]
    except UnreadableError as error:
        raise UnreadableError(f"{original}: {error}. `edge verify` checks the archive") from None
    whole = Image.fromarray(picture.pixels)
    x, y, width, height = (
        (round(length * picture.reduction[0]) for length in box) if box else (0, 0, *whole.size)
    )
    margin = max(width, height) // 12
    left, top = max(0, x - margin), max(0, y - margin)
    window = left, top, min(whole.width, x + width + margin), min(whole.height, y + height + margin)
    image = whole.crop(window)
    if shown is not None:
        sharp = Image.new("L", image.size)
        for outline in shown:
            points = outline * picture.reduction - (left, top)
            ImageDraw.Draw(sharp).polygon(points.ravel().tolist(), 255)
        image = Image.composite(image, _blurred(whole).crop(window), sharp)
    if longest:
        image.thumbnail((longest, longest))
    return Crop(image, (left, top))


def _blurred(image: Image.Image) -> Image.Image:
    """The detail is averaged away, so no sharpening brings it back."""
    return image.reduce(max(1, max(image.size) // _BLUR_CELLS)).resize(image.size)
