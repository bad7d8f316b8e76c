"""Which folders are cards, and what their names and marker files say of their stations."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from edge.intake.folder_names import is_camera_folder, is_dated, is_generic, label_of
from edge.intake.inventory import Inventory, take_inventory
from edge.media.listing import DATA_MARKS, DEEPEST_FOLDER, kind_of
from edge.store.imports import Import
from edge.text import name_key, storable, tidy_name

STATION_FILES = ("station.txt", "station.txt.txt")  # Windows hides the ending that it adds
NamedBy = Literal["--station", "station.txt", "loaded station", "folder name"]
_MARKER_KEY = re.compile(r"(?i)^station\s*[:=]\s*")
_MOST_MARKER_BYTES = 65_536


@dataclass(frozen=True)
class Card:
    """A memory card, or a folder or file that is imported as one."""

    root: Path
    station: str | None = None
    named_by: NamedBy = "--station"
    boat_survey: bool = False
    inner: tuple[Path, ...] = ()  # folders inside it that are not its own
    told_survey: bool = False  # by an option, rather than by the card
    asked_for: bool = False  # a person named its path, which brings it back if it was withdrawn
    question: str | None = None  # why it has no station, if it might have had one

    @property
    def declared(self) -> bool:
        """Whether a person gave its station. A folder's name alone is only a guess."""
        return bool(self.station) and self.named_by != "folder name"

    def overrules(self, earlier: Import) -> bool:
        """An option overrules any station. A marker or a loaded station overrules a guess."""
        return self.declared and (self.named_by == "--station" or not earlier.station_declared)

    def take_inventory(self) -> Inventory:
        return take_inventory(self.root, self.inner)


@dataclass(frozen=True)
class CardFinder:
    stations: Mapping[str, str]  # each loaded station's name, by its `name_key`
    leave_out: tuple[Path, ...] = ()
    boat_survey: bool = False
    station: str | None = None  # for every card, whatever its folders say

    def find(self, path: Path, watched: bool = False) -> list[Card]:
        """The cards in `path`. The last is `path` itself, for the files that belong to no other."""
        folder = card_folder(path if path.is_dir() else path.parent)
        above = Card(folder, boat_survey=self.boat_survey)
        for below, parent in pairwise((folder, *folder.parents)):
            if not is_generic(below.name) or os.path.ismount(below):
                break
            if declared := self._declared(parent, above):
                above = declared
                break
        whole = self._card(folder, above)
        if watched and not self._declared(folder, above):
            passed_down, undivided = above, False  # an inbox's name says nothing of its cards
        else:
            passed_down, undivided = whole, _is_undivided(whole)
        is_plain_folder = path.is_dir() and DATA_MARKS.isdisjoint(_names(path))
        inner = list(self._inside(path, passed_down, undivided, 0)) if is_plain_folder else []
        return [*inner, replace(whole, root=path, inner=self._holes(inner))]

    def _inside(self, parent: Path, above: Card, undivided: bool, depth: int) -> Iterator[Card]:
        """Any folder may hold another camera's photos, so each is a card of its own, unless it
        lies in an `undivided` card or is a dated folder of a named card."""
        for folder in _folders(parent) if depth < DEEPEST_FOLDER else ():
            if folder in self.leave_out or name_key(folder.name) == "dcim":
                continue
            if DATA_MARKS.intersection(_names(folder)):
                yield Card(folder)  # so that its listing says why it is not imported
                continue
            mounted = os.path.ismount(folder)
            starts_anew = mounted and not above.declared
            passed_down = Card(folder, boat_survey=above.boat_survey) if starts_anew else above
            card = self._card(folder, passed_down)
            part_of_above = is_camera_folder(folder.name) or (
                is_dated(folder.name) and above.station
            )
            if (
                mounted
                or self._declared(folder, above)
                or (_has_dcim(folder) and not above.boat_survey)
                or not (undivided or part_of_above)
            ):
                inner = list(self._inside(folder, card, _is_undivided(card), depth + 1))
                yield from inner
                yield replace(card, inner=self._holes(inner))
            else:
                yield from self._inside(folder, above, undivided, depth + 1)

    def _card(self, folder: Path, above: Card) -> Card:
        """The nearest station that a person declared wins, and then the nearest name."""
        declared = self._declared(folder, above)
        if self.station:
            return Card(folder, self.station, "--station", (declared or above).boat_survey)
        if declared:
            return declared
        if above.declared or above.question or is_generic(label_of(folder)):
            return replace(above, root=folder)
        return Card(folder, tidy_name(label_of(folder)), "folder name", above.boat_survey)

    def _declared(self, folder: Path, above: Card) -> Card | None:
        try:
            lines = _marker(folder)
        except ValueError as error:
            return Card(folder, boat_survey=above.boat_survey, question=storable(str(error)))
        boat_survey = self.boat_survey or "survey" in map(str.lower, lines)
        if names := [line for line in lines if line.lower() != "survey"]:
            station = self.stations.get(name_key(names[0]), names[0])
            return Card(folder, station, "station.txt", boat_survey)
        if loaded := self.stations.get(name_key(label_of(folder))):
            return Card(folder, loaded, "loaded station", boat_survey)
        if not lines:
            return None
        if above.declared or is_generic(label_of(folder)):
            return replace(above, root=folder, boat_survey=True)
        return Card(folder, tidy_name(label_of(folder)), "folder name", boat_survey=True)

    def _holes(self, inner: list[Card]) -> tuple[Path, ...]:
        return (*self.leave_out, *(card.root for card in inner))


def card_folder(folder: Path) -> Path:
    """The nearest at or above it that the camera did not make."""
    while is_camera_folder(folder.name):
        folder = folder.parent
    return folder


def _is_undivided(card: Card) -> bool:
    return bool(card.declared or card.boat_survey or card.question or _has_dcim(card.root))


def _has_dcim(folder: Path) -> bool:
    return any(name.lower() == "dcim" for name in _names(folder))


def _marker(folder: Path) -> list[str]:
    """The lines of the folder's station.txt. It raises a ValueError that names the cause."""
    paths = (folder / name for name in _names(folder) if name.lower() in STATION_FILES)
    if not (path := next(filter(os.path.isfile, paths), None)):
        return []
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_MARKER_BYTES)
        text = content.decode(json.detect_encoding(content))
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8") from None
    if text.startswith("{\\rtf") or not "".join(text.split()).isprintable():
        raise ValueError(f"{path} is not plain text. Save it as plain UTF-8 text")
    lines = (_MARKER_KEY.sub("", tidy_name(line)) for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []  # listing the card reports it


def _folders(parent: Path) -> list[Path]:
    try:
        with os.scandir(parent) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [parent / name for name in sorted(names) if kind_of(name) != "litter"]
