"""A photo with its outlines, whichever format they came in."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from edge.arrays import Mask
from edge.errors import EdgeError, UnreadableError
from edge.media.listing import find_photos
from edge.media.masks import Rle, decode_mask
from edge.media.pixels import read_picture
from edge.text import name_key
from edge.vocabulary import SEAL


@dataclass(frozen=True)
class Instance:
    label: str
    rle: Rle
    ignored: bool = False  # a region whose animals nobody could part: COCO's `iscrowd`
    individual: str | None = None

    @property
    def mask(self) -> Mask:
        return decode_mask(self.rle)


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    instances: list[Instance] = field(default_factory=list)


def class_named(name: str) -> str:
    """Labs call a seal many things: 'Ringed seal', 'ladoga_seal', 'norppa'."""
    plain = "_".join(re.findall(r"[^\W_]+", name_key(name)))
    is_seal = re.search(r"(^|_)(seals?|pups?|pinnipeds?|pusa|phoca)($|_)|norppa|hylje|нерпа", plain)
    return SEAL if is_seal else {"human": "person", "people": "person"}.get(plain, plain)


def size_of(path: Path) -> tuple[int, int]:
    try:
        picture = read_picture(path, scale=0)
    except UnreadableError as error:
        raise EdgeError(f"{path}: {error}") from None
    return picture.width, picture.height


def files_like(folder: Path, pattern: str) -> list[Path]:
    """In any letter case. Hidden files, such as macOS's ._labels.json, are left out."""
    paths = sorted(folder.glob("[!.]*"))
    return [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]


class PathFinder:
    """Finds a path as Windows and macOS would: in any letter case, and either spelling of ä."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def __call__(self, path: Path) -> Path | None:
        if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            return path
        found = Path()
        for part in path.parts:
            if os.path.exists(found / part):  # noqa: PTH110
                found /= part
            elif len(names := self._listing(found).get(name_key(part), [])) == 1:
                found /= names[0]
            else:
                return None
        return found

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = self._listings[folder] = {}
            with suppress(OSError):
                for path in folder.iterdir():
                    names.setdefault(name_key(path.name), []).append(path.name)
        return self._listings[folder]


class PhotoFinder:
    """Finds the photo that a label file names: by its path, or else by its name alone."""

    def __init__(self, labels: Path, folder: Path | None) -> None:
        self._labels = labels
        self._folder = folder or labels.parent
        self._find = PathFinder()

    def __call__(self, name: str) -> Path:
        path = self._folder / name.replace("\\", "/")
        # COCO's habit is a folder with the label file's name.
        for place in map(self._find, (path, self._folder / self._labels.stem / path.name)):
            if place and place.is_file():
                return place
        found = self._by_name.get(name_key(path.name), [])
        if len(found) != 1:
            problem = "several photos" if found else "no photo"
            raise EdgeError(
                f"{self._labels}: {self._folder} holds {problem} named {name}. Give their folder as"
                " --photos"
            )
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths: dict[str, list[Path]] = {}
        for path in find_photos([self._folder]):
            paths.setdefault(name_key(path.name), []).append(path)
        return paths
