"""Cut-outs, sorted into the folders left, right and part: to learn from, and to score on."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from edge.arrays import Pixels
from edge.describe.cutout import cut_out
from edge.describe.posture import Posture, posture_of
from edge.errors import EdgeError, stopping_at
from edge.inference.manifest import PostureManifest
from edge.inference.model import Network
from edge.media.cut_outs import outline_on_black
from edge.media.listing import find_photos
from edge.media.pixels import read_picture

from ..gain import Gain
from .train import Example

_FACES_LEFT = {"left": True, "right": False, "part": None}


def sorted_seals(folder: Path) -> dict[Path, bool | None]:
    """Whether each faces left. None for a part of a seal."""
    sides = {
        path: faces_left
        for name, faces_left in _FACES_LEFT.items()
        if (folder / name).is_dir()
        for path in find_photos([folder / name])
    }
    if not sides:
        raise EdgeError(f"{folder} has no photo in a subfolder named left, right or part")
    return sides


def read_example(path: Path, faces_left: bool | None) -> Example:
    return Example.of(_pixels(path), faces_left)


def gain_of(
    before: Network[PostureManifest],
    after: Network[PostureManifest],
    sides: Mapping[Path, bool | None],
    blocks: Mapping[Path, str],
) -> Gain:
    changes: Counter[str] = Counter()
    for path, block in blocks.items():
        pixels = _pixels(path)
        body = cut_out(pixels, outline_on_black(pixels))
        old, new = (posture_of(network, body.grey, body.mask) for network in (before, after))
        changes[block] += _is_right(new, sides[path]) - _is_right(old, sides[path])
    return Gain.of(changes.values())


def _is_right(posture: Posture, faces_left: bool | None) -> bool:
    if faces_left is None:
        return posture.whole < 0
    return posture.whole >= 0 and posture.view == ("left" if faces_left else "right")


def _pixels(path: Path) -> Pixels:
    with stopping_at(path):
        return read_picture(path, 800).pixels
