"""What is on a card just now, with a stamp that tells whether each file is the one read before."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edge.intake.medium import StaleMountError, insertion_of
from edge.media.listing import kind_of, list_files
from edge.store.imports import FileRecord

Files = dict[str, FileRecord]  # by path within the card
# What rsync, browsers, Syncthing, WinSCP and file managers call a file while they write it.
_TEMPORARY = re.compile(r"(?i)(.*/)?(\.[^/]*|[^/]*\.(part|partial|filepart|crdownload|tmp))")


class Stamper:
    """Sizes and dates prove nothing, since cameras pad their files and restart their clocks.

    So on a card a stamp names the insertion, and every file is read again after each. On a fixed
    disk it names the inode and its change time, which no program can set.
    """

    def __init__(self) -> None:
        self._insertions: dict[int, tuple[Path, str]] = {}  # by device, with a file on it

    def stamp(self, path: str | Path, stat: os.stat_result) -> str:
        if stat.st_dev not in self._insertions:
            self._insertions[stat.st_dev] = Path(path), insertion_of(Path(path))
        proof = self._insertions[stat.st_dev][1] or f"#{stat.st_ino}"
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {proof}"

    def require_same_insertion(self) -> None:
        """What was read since the first stamp counts only if no card was swapped meanwhile."""
        for path, insertion in self._insertions.values():
            if insertion_of(path) != insertion:
                raise StaleMountError(path.parent)


@dataclass(frozen=True)
class Inventory:
    files: Files
    changed_ns: dict[str, int]  # by the same paths
    errors: list[str]  # each names a path that could not be listed
    insertion: str  # empty on a fixed disk

    @property
    def to_archive(self) -> list[FileRecord]:
        return [file for file in self.files.values() if file.kind != "litter"]

    def unread(self, ledger: Files) -> list[FileRecord]:
        """The files whose present content the ledger does not vouch for."""
        return [
            file
            for file in self.files.values()
            if not (is_untouched(ledger.get(file.path), file) and ledger[file.path].accounted_for)
        ]


def take_inventory(root: Path, leave_out: Iterable[Path] = ()) -> Inventory:
    """It raises a StaleMountError rather than list a card that has left the reader."""
    insertion, stamper = insertion_of(root), Stamper()
    listing = list_files(root, leave_out)
    start = len(str(root).rstrip(os.sep)) + 1
    files, changed_ns = {}, {}
    for entry in listing.entries:
        path, stat = entry.path[start:], entry.stat
        files[path] = FileRecord(path, entry.kind, stat.st_size, stamper.stamp(entry.path, stat))
        changed_ns[path] = stat.st_ctime_ns
    # A card that went before the listing started leaves no insertion to compare.
    if insertion_of(root) != insertion or not os.path.lexists(root):
        raise StaleMountError(root)
    return Inventory(files, changed_ns, listing.errors, insertion)


def is_untouched(recorded: FileRecord | None, listed: FileRecord | None) -> bool:
    if recorded is None or listed is None:
        return False
    return recorded.stamp in (listed.stamp, listed.stamp.partition("#")[0])  # schema 1 has no inode


def is_same_size_and_date(recorded: FileRecord | None, listed: FileRecord) -> bool:
    """It proves nothing about the content."""
    return recorded is not None and recorded.stamp.split()[:2] == listed.stamp.split()[:2]


def is_temporary(file: FileRecord) -> bool:
    return file.kind == "other" and bool(_TEMPORARY.fullmatch(file.path))


def is_unfinished_photo(file: FileRecord) -> bool:
    """Such as IMG_0001.JPG.part. It may be a video."""
    return is_temporary(file) and any(
        kind_of(suffix) in ("photo", "video") for suffix in Path(file.path).suffixes[:-1]
    )
