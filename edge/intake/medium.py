"""Which insertion of a card a folder lies on, and whether its mount still belongs to that card.

Linux keeps a file system mounted when the card in a USB reader is swapped. It then shows the old
card's files from memory, or reads the new card through the old card's file table. Two facts give
that away. Every read from the reader fails from the swap until the kernel notices the swap, and
the kernel then raises the reader's `diskseq`. So a mount is sound if the reader answers, and if
the mount was made under the present `diskseq`.
"""

import errno
import mmap
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from edge.errors import EdgeError

_BLOCK_DEVICES = Path("/sys/dev/block")
_CARD_FILE_SYSTEMS = {"vfat", "exfat", "msdos", "ntfs", "ntfs3", "fuseblk"}
_DISKSEQ_IN_NAME = re.compile(r"@\w+-\d{8}-\d{6}-seq(\d+)$")  # as deploy/udev/card names a mount
_PROBE_BYTES = 4096
_PROBED_FILES = 64  # at most, so that a few bad sectors are not taken for a pulled card

_sound_mounts: set[tuple[str, int]] = set()  # the device and the diskseq


class StaleMountError(EdgeError):
    """What is mounted is not the card that is now in the reader."""

    def __init__(self, root: Path) -> None:
        super().__init__(
            f"{root} shows a card that has been pulled out or swapped. Do not wipe the card that is"
            " in the reader now. Unmount or eject this folder, then insert the card again"
        )


def insertion_of(root: Path) -> str:
    """Differs for each insertion of a removable medium and each boot.

    It is empty for a fixed disk, and for a path that does not exist. What was read between two
    calls that give the same token came from that one insertion.
    """
    try:
        device_number = root.stat().st_dev
    except OSError as error:
        if error.errno == errno.EIO:
            raise StaleMountError(root) from error
        return ""
    device = _device_name(device_number)
    if not os.major(device_number) or not _BLOCK_DEVICES.is_dir():
        return ""
    disk = _disk_of(device)
    if disk == _disk_of(_device_name(Path("/").stat().st_dev)):
        return ""  # a small computer runs from its own card
    mounts = _mounts_of(device)
    swappable = _attribute(disk, "removable") == "1"
    if not (
        swappable
        or disk.name.startswith(("mmcblk", "loop"))
        or _CARD_FILE_SYSTEMS.intersection(mounts.values())
    ):
        return ""
    # The order matters: a swap that the read got past has already raised the diskseq.
    if not _reader_answers([root, *map(Path, mounts)]) or _attribute(disk, "size") in ("", "0"):
        raise StaleMountError(root)
    if not (written := _attribute(disk, "diskseq")):
        raise EdgeError(f"{root} is a card, and telling cards apart needs Linux 5.15 or later")
    diskseq = int(written)
    if swappable and not _was_mounted_under(diskseq, root, device, disk, list(mounts)):
        raise StaleMountError(root)
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text()[:8]}.{diskseq}"


def _was_mounted_under(
    diskseq: int, root: Path, device: str, disk: Path, places: list[str]
) -> bool:
    """The kernel does not record it, so we ask whoever saw the mounting."""
    if named := [int(match[1]) for match in map(_DISKSEQ_IN_NAME.search, places) if match]:
        return min(named) == diskseq
    if (device, diskseq) in _sound_mounts:
        return True
    in_order = _inserted_before_mounted(diskseq, disk, places)
    if in_order is False or not _memory_matches_card(root):
        return False
    if in_order:
        _sound_mounts.add((device, diskseq))
    return True


def _inserted_before_mounted(diskseq: int, disk: Path, places: list[str]) -> bool | None:
    """By systemd, which from version 251 times every insertion. None if it cannot say."""
    try:
        if b"by-diskseq" not in Path(f"/run/udev/data/b{_attribute(disk, 'dev')}").read_bytes():
            return None
        question = ["systemctl", "show", "--value", "--property=ActiveEnterTimestampMonotonic"]
        units = [f"/dev/disk/by-diskseq/{diskseq}", *places]
        answer = subprocess.run([*question, *units], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    inserted, *mounted = map(int, answer.split())  # 0 for what systemd has not seen yet
    return 0 < inserted <= min(filter(None, mounted)) if any(mounted) else None


def _reader_answers(places: list[Path]) -> bool:
    """One readable file anywhere on the card is enough. A card with nothing to read passes."""
    answers = True
    for path in islice(chain.from_iterable(map(_files_in, places)), _PROBED_FILES):
        try:
            if _start_on_card(path):
                return True
        except OSError as error:
            answers = answers and error.errno != errno.EIO
    return answers


def _memory_matches_card(root: Path) -> bool:
    for path in islice(_files_in(root), _PROBED_FILES):
        with suppress(OSError), path.open("rb", buffering=0) as file:
            remembered = file.read(_PROBE_BYTES)
            if not _start_on_card(path).startswith(remembered):
                return False
    return True


def _start_on_card(path: Path) -> bytes:
    """Read past the kernel's cache. That needs an aligned buffer, which mmap gives."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECT)
    try:
        with mmap.mmap(-1, _PROBE_BYTES) as buffer:
            return buffer[: os.readv(descriptor, [buffer])]
    finally:
        os.close(descriptor)


def _files_in(root: Path) -> Iterator[Path]:
    """Lazily, since a camera's folder holds thousands and the first is mostly enough."""
    with suppress(OSError):
        if root.is_file():
            yield root
    folders = [root]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                elif entry.is_file(follow_symlinks=False):
                    yield Path(entry)


def _mounts_of(device: str) -> dict[str, str]:
    """Each place where the device is mounted, with the type of its file system."""
    lines = os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).split("\n")
    return {
        re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), row[4]): row[row.index("-") + 1]
        for row in (line.split(" ") for line in lines if f" {device} " in line)
    }


def _device_name(device_number: int) -> str:
    return f"{os.major(device_number)}:{os.minor(device_number)}"


def _disk_of(device: str) -> Path:
    folder = (_BLOCK_DEVICES / device).resolve()
    return folder.parent if (folder / "partition").exists() else folder


def _attribute(disk: Path, name: str) -> str:
    """Empty once the disk is unplugged."""
    try:
        return (disk / name).read_text().strip()
    except OSError:
        return ""
