"""Which folders are cards, and which station each comes from."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from edge.intake.inventory import Inventory, take_inventory
from edge.media.listing import DATA_MARKS, DEEPEST_FOLDER, kind_of
from edge.text import name_key, tidy_name

STATION_FILES = ("station.txt", "station.txt.txt")  # Windows hides the ending that it adds
INSERTION_MARK = "@"  # deploy/ mounts a card as LABEL@insertion
_GENERIC = re.compile(
    r"""
    (no.?name | untitled | unnamed | new.?(volume|folder) | volume | disk | drive
     | usb.?(disk|drive)?
     | (micro.?)?sd(hc|xc)?.?(card)? | (memory.?)?cards? | media | mnt | data | home | tmp | temp
     | copy | misc | private | photos? | pictures? | images? | videos? | files | raw | originals?
     | inbox | incoming | in | watch(ed)? | drop | uploads? | downloads | desktop | unassigned
     | reconyx | bushnell | browning | cuddeback | moultrie | scoutguard | spypoint | canon.?dc
     | eos.?digital | nikon.* | lumix | sandisk | kingston | lexar | transcend
     | kuvat | kortti | uusi.kansio | nimetön | фото | новая.папка
    )[\s_()-]*\d*\)?
    | (trail.?)?cam(era)?s?                         # with a number, it does name one
    | sd[a-z]\d* | mmcblk\d+(p\d+)? | loop\d+(p\d+)?  # a device
    | [0-9a-f]{4}-[0-9a-f]{4} | [0-9a-f-]{16,}      # a volume's serial number
    | (19|20)\d\d([-_.]?\d\d){0,5} | \d\d?\.\d\d?\.\d{4} | \W*
    """,
    re.VERBOSE,
)
_MARKER_KEY = re.compile(r"(?i)^station\s*[:=]\s*")
_CAMERA_FOLDER = re.compile(r"dcim|[1-9]\d\d(?=.*[a-z_])[a-z0-9_]{5}")  # such as 100MEDIA


@dataclass(frozen=True)
class Card:
    """A memory card, or a folder or file that is imported as one."""

    root: Path
    station: str | None
    survey: bool = False
    inner: tuple[Path, ...] = ()  # folders inside it that are not its own
    told_station: bool = False  # by an option, rather than by the card
    told_survey: bool = False

    def take_inventory(self) -> Inventory:
        return take_inventory(self.root, self.inner)


@dataclass(frozen=True)
class CardFinder:
    stations: Mapping[str, str]  # each known station's name, by its `name_key`
    leave_out: tuple[Path, ...] = ()

    def find(self, path: Path, watched: bool = False) -> list[Card]:
        """The cards in `path`. The last is `path` itself, for the files that belong to no other."""
        folder = card_folder(path if path.is_dir() else path.parent)
        whole = self._card(folder, None)
        declared = bool(_marker(folder)) or name_key(folder.name) in self.stations
        owner = whole if declared else None
        taken = declared or (_looks_like_card(folder) and not watched)
        is_plain_folder = path.is_dir() and DATA_MARKS.isdisjoint(_names(path))
        inner = list(self._inside(path, owner, taken, 0)) if is_plain_folder else []
        return [*inner, replace(whole, root=path, inner=self._holes(inner))]

    def _inside(self, parent: Path, owner: Card | None, taken: bool, depth: int) -> Iterator[Card]:
        """Short of a surer sign, the outermost folder with a name of its own is taken as a card.

        `owner` is the nearest folder above that a person tied to a station.
        """
        for folder in _folders(parent) if depth < DEEPEST_FOLDER else ():
            key = name_key(folder.name)
            if folder in self.leave_out or key == "dcim":
                continue
            if DATA_MARKS.intersection(_names(folder)):
                yield Card(folder, None)  # so that its listing says why it is not imported
                continue
            card = self._card(folder, owner)
            declared = key in self.stations or bool(_marker(folder))
            sure = declared or _looks_like_card(folder)
            mounted = os.path.ismount(folder)
            named = not taken and card.station is not None
            outermost = not (taken or depth or _CAMERA_FOLDER.fullmatch(key))
            still_taken = sure or named or (taken and not mounted)
            inner = list(self._inside(folder, card if declared else owner, still_taken, depth + 1))
            yield from inner
            if sure or mounted or named or outermost:
                yield replace(card, inner=self._holes(inner))

    def _card(self, folder: Path, owner: Card | None) -> Card:
        lines = _marker(folder)
        survey = "survey" in map(str.lower, lines)
        if names := [line for line in lines if line.lower() != "survey"]:
            return Card(folder, self.stations.get(name_key(names[0]), names[0]), survey)
        name = (
            folder.name.rpartition(INSERTION_MARK)[0]
            if INSERTION_MARK in folder.name
            else folder.name
        )
        key = name_key(name)
        if key in self.stations:
            return Card(folder, self.stations[key], survey)
        if owner:
            return Card(folder, owner.station, survey or owner.survey)
        generic = _GENERIC.fullmatch(key) or _CAMERA_FOLDER.fullmatch(key)
        return Card(folder, None if generic else tidy_name(name), survey)

    def _holes(self, inner: list[Card]) -> tuple[Path, ...]:
        return (*self.leave_out, *(card.root for card in inner))


def card_folder(folder: Path) -> Path:
    """The nearest at or above it that the camera did not make."""
    while _CAMERA_FOLDER.fullmatch(name_key(folder.name)):
        folder = folder.parent
    return folder


def _looks_like_card(folder: Path) -> bool:
    return any(name.lower() == "dcim" for name in _names(folder))


def _marker(folder: Path) -> list[str]:
    for name in _names(folder):
        if name.lower() in STATION_FILES and os.path.isfile(folder / name):  # noqa: PTH113
            try:
                with (folder / name).open("rb") as file:
                    content = file.read(4096)
            except OSError:
                return []  # it fails again when it is archived, and is reported then
            text = content.decode(json.detect_encoding(content), errors="backslashreplace")
            lines = (_MARKER_KEY.sub("", tidy_name(line)) for line in text.splitlines())
            return [line for line in lines if line and not line.startswith("#")]
    return []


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
