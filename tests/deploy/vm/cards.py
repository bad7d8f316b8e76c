"""Card images that differ in nothing but their photos and where on the card those lie.

The label, the volume serial and the files' names, sizes and dates are the same on every card, as
they are with cameras that pad their files and restart their clocks.
"""

import hashlib
import mmap
import random
import shutil
import subprocess
import zlib
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from edge.render.card import save_photo
from tests.kit import START, ground, program

SHORT = (24_000,) * 3  # the sizes of a card's photos
# The large photo is none of those that are sampled to name a card, so only copying reads it.
LONG = (*(24_000,) * 5, 3_000_000, 24_000, 24_000)
_CARD_BYTES = 64 << 20
_FIRST_SECTOR = 8192
_PARTITION_TYPES = {"vfat": "c", "exfat": "7", "ext4": "83"}
_PROGRAMS = ("mkfs.vfat", "mkfs.exfat", "mkfs.ext4", "tune.exfat", "sfdisk")


@dataclass(frozen=True)
class Layout:
    file_system: str
    partitioned: bool
    label: str = "KIVI"
    partition_type: str = ""  # by default the usual one


LAYOUTS = [Layout(name, table) for name in ("vfat", "exfat") for table in (True, False)]


@dataclass(frozen=True)
class Card:
    image: Path
    checksums: frozenset[str]
    fingerprint: int

    def with_first_photo_unreadable(self):
        """For FAT32: its directory entry points outside the card."""
        with self.image.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            high_half_of_cluster = content.find(b"IMG_0001JPG") + 20
            content[high_half_of_cluster : high_half_of_cluster + 2] = b"\xf0\x0f"
            return replace(self, fingerprint=zlib.crc32(content))

    def is_unchanged(self):
        return zlib.crc32(self.image.read_bytes()) == self.fingerprint


class CardMaker:
    """Only the guest's kernel can write exFAT, and slowly. So it fills a few templates with
    placeholders, and each card is a template with photos written over those."""

    def __init__(self, machine):
        self._machine = machine
        self._numbers = count()
        self._templates = {}
        self._programs = {name: program(name) for name in _PROGRAMS}

    def make(self, layout, sizes=SHORT, shifted=False):
        """On a `shifted` card the photos lie elsewhere, so another's file table gives garbage."""
        key = layout, sizes, shifted
        if key not in self._templates:
            self._templates[key] = self._template(*key)
        number = next(self._numbers)
        image = self._machine.folder / f"card-{number}.img"
        subprocess.run(["cp", "--sparse=always", self._templates[key], image], check=True)
        checksums = set()
        with image.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            for index, size in enumerate(sizes):
                path = self._machine.folder / "photo.jpg"
                save_photo(path, ground([number, index]), START)
                photo = path.read_bytes().ljust(size, b"\0")
                placeholder = _placeholder(index, size)
                start = content.find(placeholder[:64])
                assert content[start : start + size] == placeholder
                content[start : start + size] = photo
                checksums.add(hashlib.sha256(photo).hexdigest())
            return Card(image, frozenset(checksums), zlib.crc32(content))

    def _template(self, layout, sizes, shifted):
        image = self._machine.folder / f"template-{len(self._templates)}.img"
        offset = _FIRST_SECTOR * 512 * layout.partitioned
        self._format(image, layout, offset)
        photos = self._machine.folder / "DCIM/100MEDIA"
        shutil.rmtree(photos, ignore_errors=True)
        photos.mkdir(parents=True)
        for index, size in enumerate(sizes):
            (photos / f"IMG_{index + 1:04}.JPG").write_bytes(_placeholder(index, size))
        self._machine.shell(f"""
            mount -m -t {layout.file_system} -o loop,offset={offset} /mnt/host/{image.name} /mnt/new
            head -c {9000 * shifted} /dev/zero >/mnt/new/gap
            cp -r /mnt/host/DCIM /mnt/new
            touch -d '{START}' /mnt/new/DCIM/*/*
            rm /mnt/new/gap
            umount /mnt/new
        """)
        return image

    def _format(self, image, layout, offset):
        def run(name, *arguments, **options):
            command = [self._programs[name], *arguments]
            subprocess.run(command, check=True, capture_output=True, text=True, **options)

        volume = image.with_suffix(".volume")
        with volume.open("wb") as file:
            file.truncate(_CARD_BYTES - offset)
        if layout.file_system == "vfat":
            run("mkfs.vfat", "-F", "32", "-n", layout.label, "-i", "5EA15EA1", volume)
        else:
            run(f"mkfs.{layout.file_system}", "-L", layout.label, volume)
        if layout.file_system == "exfat":
            run("tune.exfat", "-I", "0x5EA15EA1", volume)
        image.write_bytes(bytes(offset) + volume.read_bytes())
        volume.unlink()
        if layout.partitioned:
            kind = layout.partition_type or _PARTITION_TYPES[layout.file_system]
            run("sfdisk", image, input=f"label: dos\nlabel-id: 0\n{_FIRST_SECTOR},,{kind}\n")


def _placeholder(index, size):
    return random.Random(index).randbytes(size)
