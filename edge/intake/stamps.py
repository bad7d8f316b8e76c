"""Tell, without reading it, that a file is the one seen before."""

import os
from contextlib import suppress
from pathlib import Path

from edge.media.listing import Entry, Listing
from edge.store.imports import FileRecord


def medium_of(root: Path) -> str:
    """Differs for each insertion of a removable disk, and is empty for a fixed one.

    FAT has no change time of its own, and a camera with a reset clock repeats its dates.
    """
    with suppress(OSError):
        number = root.stat().st_dev
        device = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
        disk = device.parent if (device / "partition").exists() else device
        if (
            disk.name.startswith(("mmcblk", "loop"))
            or (disk / "removable").read_text().strip() == "1"
        ):
            if number == Path("/").stat().st_dev:  # a small computer runs from its own card
                return ""
            boot = Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
            return f"{boot}.{(disk / 'diskseq').read_text().strip()}"
    return ""


def stamp_of(size: int, modified_ns: int, changed_ns: int, medium: str) -> str:
    return f"{size} {modified_ns} {changed_ns} {medium}"


def current_stamp(path: Path, medium: str) -> str:
    status = path.stat()
    return stamp_of(status.st_size, status.st_mtime_ns, status.st_ctime_ns, medium)


def records_of(root: Path, listing: Listing) -> dict[str, FileRecord]:
    medium = medium_of(root)
    start = len(str(root).rstrip(os.sep)) + 1

    def record(entry: Entry) -> FileRecord:
        stamp = stamp_of(entry.size, entry.modified_ns, entry.changed_ns, medium)
        return FileRecord(entry.path[start:], entry.kind, entry.size, stamp)

    return {one.path: one for one in map(record, listing.entries)}
