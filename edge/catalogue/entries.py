"""Read known seals from folders, a CSV or a COCO file."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from pydantic import BeforeValidator, Field, field_validator

from edge.errors import EdgeError
from edge.media.listing import find_photos
from edge.parsing.documents import Strict, check
from edge.parsing.labels.coco import read_coco
from edge.parsing.labels.photo import PathFinder, size_of
from edge.parsing.tables import read_table
from edge.parsing.typed import Coordinate, Moment, Name, Whole
from edge.text import name_key, tidy_name
from edge.vocabulary import View

CATALOGUE_FILE = "catalogue.csv"
COLUMNS = {
    "individual": ("name", "seal", "identity", "individual id", "seal id", "class id", "nimi"),
    "file": ("photo", "path", "image", "file name", "kuva"),
    "view": ("side", "viewpoint", "flank"),
    "date": ("taken at", "encounter date", "time"),
    "place": ("location", "station", "site"),
    "aliases": ("alias", "nickname", "other names"),
    "sex": ("gender",),
    "birth_year": ("born", "year of birth"),
    "outline": (),
    "frame": (),
}
_VIEWS: dict[str, tuple[str, ...]] = {
    "left": ("l", "vasen", "левый"),
    "right": ("r", "oikea", "правый"),
    "belly": ("ventral", "vatsa", "живот"),
    "back": ("dorsal", "selkä", "спина"),
    "unknown": ("?", "any", "other"),
}
_SEXES: dict[str, tuple[str, ...]] = {
    "female": ("f", "naaras", "самка"),
    "male": ("m", "uros", "самец"),
    "unknown": ("?", "u"),
}


def _spelt(words: dict[str, tuple[str, ...]], text: str) -> str | None:
    return next((word for word, others in words.items() if name_key(text) in (word, *others)), None)


def _one_of(words: dict[str, tuple[str, ...]]) -> BeforeValidator:
    return BeforeValidator(lambda text: _spelt(words, text) or text)


class Entry(Strict):
    """An individual, and perhaps one photo of it."""

    individual: Name = Field(max_length=200)
    file: Path | None = None
    view: Annotated[View, _one_of(_VIEWS)] = "unknown"
    date: Moment | None = None
    place: Name | None = None
    aliases: tuple[str, ...] = ()
    sex: Annotated[Literal["female", "male", "unknown"], _one_of(_SEXES)] = "unknown"
    birth_year: Whole | None = Field(None, ge=1900, le=2200)
    outline: list[tuple[Coordinate, Coordinate]] | None = Field(None, min_length=3)
    frame: Whole = Field(0, ge=0)

    @field_validator("aliases", mode="before")
    @classmethod
    def _split_aliases(cls, text: str) -> list[str]:
        return [name for name in map(tidy_name, re.split("[;,|]", text)) if name]

    @field_validator("outline", mode="before")
    @classmethod
    def _parse_outline(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value


def read_entries(source: Path) -> tuple[list[Entry], list[Path]]:
    """Also returns the photos that belong to no individual."""
    if not source.is_dir():
        return list((_from_coco if source.suffix.lower() == ".json" else _from_table)(source)), []
    table = PathFinder()(source / CATALOGUE_FILE)
    entries = list(_from_table(table)) if table else []
    listed = {entry.file for entry in entries}
    paths = [path for path in find_photos([source]) if path not in listed]
    entries += [_from_place(source, path) for path in paths if path.parent != source]
    if not entries:
        example = source / "Pullervo" / "photo.jpg"
        raise EdgeError(f"{source} has no folder of photos for any individual, such as {example}")
    return entries, [path for path in paths if path.parent == source]


def _from_place(root: Path, path: Path) -> Entry:
    individual, *folders, _ = path.relative_to(root).parts
    words = [word for word in re.split(r"[\W\d_]+", path.stem) if len(word) > 1]
    in_folders, in_name = ({_spelt(_VIEWS, part) for part in parts} for parts in (folders, words))
    views = in_folders - {None} or in_name - {None}
    view = views.pop() if len(views) == 1 else "unknown"
    return check({"individual": individual, "file": path, "view": view}, Entry, str(path))


def _from_table(path: Path) -> Iterator[Entry]:
    find = PathFinder()
    for origin, row in read_table(path, COLUMNS, ["individual"]):
        file = path.parent / row["file"].replace("\\", "/") if "file" in row else None
        yield check(row | {"file": file and (find(file) or file)}, Entry, origin)


def _from_coco(path: Path) -> Iterator[Entry]:
    named = [
        (photo, seal) for photo in read_coco(path) for seal in photo.instances if seal.individual
    ]
    if not named:
        raise EdgeError(f"{path}: no annotation has an `individual`")
    for photo, instance in named:
        size = drawn = tuple(instance.rle["size"][::-1])
        with suppress(EdgeError):  # enrolling reports an unreadable photo, and goes on
            size = size_of(photo.path)
        if size != drawn:
            raise EdgeError(f"{path}: {photo.path.name} was outlined at another size or rotation")
        contours, _ = cv2.findContours(
            instance.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        body = max(contours, key=cv2.contourArea, default=None)
        outline = None if body is None else cv2.approxPolyDP(body, 0.7, closed=True)[:, 0].tolist()
        row = {"individual": instance.individual, "file": photo.path, "outline": outline}
        yield check(row, Entry, f"{path}, {photo.path.name}")
