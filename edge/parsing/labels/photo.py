"""A photo with its outlines, whichever format they came in."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from edge.arrays import Mask
from edge.errors import EdgeError, stopping_at
from edge.media.listing import find_photos
from edge.media.masks import Rle, decode_mask
from edge.media.pixels import read_picture
from edge.text import name_key
from edge.vocabulary import SEAL


@dataclass(frozen=True)
class Instance:
    label: str
    rle: Rle
    ignored: bool = False  # a region that nobody has parted or decided on: COCO's `iscrowd`
    individual: str | None = None
    accepted: bool = False  # a model drew it, so it cannot show how well a model draws

    @property
    def mask(self) -> Mask:
        return decode_mask(self.rle)


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    instances: list[Instance] = field(default_factory=list)
    station: str | None = None
    taken_at: str | None = None
    sightings: tuple[str, ...] = ()


def class_named(name: str) -> str:
    """Labs call a seal many things: 'Ringed seal', 'ladoga_seal', 'norppa'."""
    plain = "_".join(re.findall(r"[^\W_]+", name_key(name)))
    is_seal = re.search(r"(^|_)(seals?|pups?|pinnipeds?|pusa|phoca)($|_)|norppa|hylje|нерпа", plain)
    return SEAL if is_seal else {"human": "person", "people": "person"}.get(plain, plain)


def size_of(path: Path) -> tuple[int, int]:
    with stopping_at(path):
        picture = read_picture(path, scale=0)
    return picture.width, picture.height


def files_like(folder: Path, pattern: str) -> list[Path]:
    """In any letter case. Hidden files, such as macOS's ._labels.json, are left out."""
    paths = sorted(folder.glob("[!.]*"))
    return [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]


def _by_name(paths: Iterable[Path]) -> defaultdict[str, list[Path]]:
    namesakes = defaultdict(list)
    with suppress(OSError):  # a folder that cannot be listed holds nothing for us
        for path in paths:
            namesakes[name_key(path.name)].append(path)
    return namesakes


class PathFinder:
    """Finds a path as Windows and macOS would: in any letter case, and either spelling of ä."""

    def __init__(self) -> None:
        self._listing = cache(lambda folder: _by_name(folder.glob("*")))

    def __call__(self, path: Path) -> Path | None:
        if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            return path
        reached = Path()
        for part in path.parts:
            if os.path.exists(reached / part):  # noqa: PTH110
                reached /= part
            elif len(namesakes := self._listing(reached)[name_key(part)]) == 1:
                reached = namesakes[0]
            else:
                return None
        return reached


class PhotoFinder:
    """Finds the photo that a label file names: by its path, or else by its name alone."""

    def __init__(self, labels: Path, folder: Path | None) -> None:
        self._labels = labels
        self._folder = folder or labels.parent
        self._find = PathFinder()
        self._photos = cache(lambda: _by_name(find_photos([self._folder])))

    def __call__(self, name: str) -> Path:
        path = self._folder / name.replace("\\", "/")
        # COCO's habit is a folder with the label file's name.
        for place in map(self._find, (path, self._folder / self._labels.stem / path.name)):
            if place and place.is_file():
                return place
        namesakes = self._photos()[name_key(path.name)]
        if len(namesakes) != 1:
            problem = "several photos" if namesakes else "no photo"
            raise EdgeError(
                f"{self._labels}: {self._folder} holds {problem} named {name}. Give their folder as"
                " --photos"
            )
        return namesakes[0]
