"""Which files a folder holds, and of what kind."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG
from typing import Literal

from edge.errors import EdgeError

Kind = Literal["photo", "video", "other", "litter"]
DEEPEST_FOLDER = 64
DATA_MARKS = frozenset({".seal-edge-archive", ".seal-edge-backup", "edge.db"})
_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".png", ".tif", ".tiff"}
_VIDEO_SUFFIXES = {".avi", ".mp4", ".mov", ".m4v", ".tls", ".mkv", ".asf", ".wmv", ".mts"}
_LITTER = {
    *(".ds_store", "thumbs.db", "desktop.ini", ".fseventsd", ".spotlight-v100", ".temporaryitems"),
    *(".trashes", "system volume information", "$recycle.bin", "lost+found", "__macosx", "@eadir"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    size: int
    modified_ns: int
    changed_ns: int
    kind: Kind


@dataclass
class Listing:
    refused: frozenset[str]  # a folder that holds one of these names is not entered
    entries: list[Entry] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # each names a path that could not be listed


def kind_of(name: str) -> Kind:
    name = name.lower()
    if name in _LITTER or name.startswith(("._", ".trash-")):
        return "litter"
    suffix = name[name.rfind(".") :]
    return (
        "photo" if suffix in _PHOTO_SUFFIXES else "video" if suffix in _VIDEO_SUFFIXES else "other"
    )


def list_files(
    root: Path, leave_out: Iterable[Path] = (), refused: frozenset[str] = DATA_MARKS
) -> Listing:
    """Every file under `root`, in order of name. Linked folders are entered once."""
    listing = Listing(refused)
    seen = {(stat.st_dev, stat.st_ino) for stat in (p.stat() for p in leave_out if p.exists())}
    _visit(str(root), 0, seen, listing)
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


def _visit(path: str, depth: int, seen: set[tuple[int, int]], listing: Listing) -> None:
    kind = kind_of(path.rpartition(os.sep)[2])
    try:
        stat = os.stat(path)  # noqa: PTH116 - Path objects triple the time of a large listing
        if S_ISREG(stat.st_mode):
            entry = Entry(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, kind)
            listing.entries.append(entry)
        elif (kind != "litter" or not depth) and os.path.isdir(path):  # noqa: PTH112
            if depth > DEEPEST_FOLDER:
                listing.errors.append(f"{path}: over the limit of {DEEPEST_FOLDER} nested folders")
            elif (stat.st_dev, stat.st_ino) not in seen:
                seen.add((stat.st_dev, stat.st_ino))
                names = sorted(os.listdir(path))  # noqa: PTH208
                if listing.refused.intersection(names):
                    listing.errors.append(f"{path}: it is seal-edge's own data. See `edge merge`")
                    return
                for name in names:
                    _visit(f"{path.rstrip(os.sep)}{os.sep}{name}", depth + 1, seen, listing)
    except OSError as error:
        listing.errors.append(f"{path}: {error.strerror}")
