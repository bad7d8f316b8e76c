"""Which files a folder holds, and of what kind."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import Literal, NamedTuple

from edge.errors import EdgeError

Kind = Literal["photo", "video", "other", "litter"]
DEEPEST_FOLDER = 64
DATA_MARKS = frozenset({".seal-edge-archive", ".seal-edge-backup", "edge.db"})
_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".png", ".tif", ".tiff", ".heic", ".heif", ".hif"}
_VIDEO_SUFFIXES = {".avi", ".mp4", ".mov", ".m4v", ".tls", ".mkv", ".asf", ".wmv", ".mts"}
# Deleted and recovered files lie in these folders. They are archived, but not analysed.
_TRASH = re.compile(r"(?i)\.trash(es|-.*)?|\$recycle\.bin|lost\+found|\._.*")
_OF_THE_SYSTEM = re.compile(
    r"""(?ix) \.ds_store | thumbs\.db | desktop\.ini | \._.* | syno(photo|file)_.* | @eadir
    | \.fseventsd | \.spotlight-v100 | \.temporaryitems | __macosx | system.volume.information"""
)


class Entry(NamedTuple):
    path: str
    kind: Kind
    stat: os.stat_result


@dataclass
class Listing:
    refused: frozenset[str]  # a folder that holds one of these names is not entered
    left_out: frozenset[str]  # paths
    entries: list[Entry] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # each names a path that could not be listed


def kind_of(name: str) -> Kind:
    name = name.lower()
    if _OF_THE_SYSTEM.fullmatch(name) or _TRASH.fullmatch(name):
        return "litter"
    suffix = name[name.rfind(".") :]
    return (
        "photo" if suffix in _PHOTO_SUFFIXES else "video" if suffix in _VIDEO_SUFFIXES else "other"
    )


def is_discarded(path: str) -> bool:
    """Whether a path within a card leads through a trash folder or a folder of the system."""
    return any(kind_of(folder) == "litter" for folder in path.split(os.sep)[:-1])  # noqa: PTH206


def list_files(
    root: Path, leave_out: Iterable[Path] = (), refused: frozenset[str] = DATA_MARKS
) -> Listing:
    """Every file under `root`, in order of name. Linked folders are entered once."""
    listing = Listing(refused, frozenset(map(str, leave_out)))
    seen = set()
    for folder in listing.left_out:  # a link may lead there by another path
        with suppress(OSError):  # it may be a card that has just been pulled
            stat = Path(folder).stat()
            seen.add((stat.st_dev, stat.st_ino))
    _visit(str(root), 0, seen, listing, None)
    return listing


def find_photos(
    paths: Iterable[Path], videos: bool = False, leave_out: Iterable[Path] = ()
) -> Iterator[Path]:
    """The photos in these folders, and any file that is named outright."""
    kinds = ("photo", "video") if videos else ("photo",)
    for path in paths:
        listing = list_files(path, leave_out, refused=frozenset())
        if listing.errors:
            raise EdgeError(listing.errors[0])
        named = path.is_file()
        yield from (Path(entry.path) for entry in listing.entries if named or entry.kind in kinds)


def _visit(
    path: str, depth: int, seen: set[tuple[int, int]], listing: Listing, aside: str | None
) -> None:
    """`aside` names the trash or system folder that the path lies in, if any."""
    if path in listing.left_out:
        return
    name = path.rpartition(os.sep)[2]
    kind = kind_of(name)
    if depth and kind == "litter":
        aside = aside or name
    try:
        stat = os.stat(path)  # noqa: PTH116 - Path objects triple the time of a large listing
        if S_ISREG(stat.st_mode):
            if not aside or aside == name:
                listing.entries.append(Entry(path, kind, stat))
            elif kind != "litter" and (kind != "other" or _TRASH.fullmatch(aside)):
                listing.entries.append(Entry(path, "other", stat))
        elif S_ISDIR(stat.st_mode):
            if depth > DEEPEST_FOLDER:
                listing.errors.append(f"{path}: over the limit of {DEEPEST_FOLDER} nested folders")
            elif (stat.st_dev, stat.st_ino) not in seen:
                seen.add((stat.st_dev, stat.st_ino))
                names = sorted(os.listdir(path))  # noqa: PTH208
                if listing.refused.intersection(names):
                    listing.errors.append(f"{path}: it is seal-edge's own data. See `edge merge`")
                    return
                for inside in names:
                    _visit(
                        f"{path.rstrip(os.sep)}{os.sep}{inside}", depth + 1, seen, listing, aside
                    )
    except OSError as error:
        # The system keeps its own folders closed to users, and leaves dead links in them.
        if not (aside and isinstance(error, PermissionError | FileNotFoundError)):
            listing.errors.append(f"{path}: {error.strerror}")
