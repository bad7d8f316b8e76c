"""Read known seals from a folder, a table or a COCO file, and account for all that is there."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from edge.catalogue.entries import NOT_TAKEN, PASSED_OVER, READ, Entry, Hints, Reading
from edge.catalogue.folders import read_photos
from edge.catalogue.rows import read_rows
from edge.errors import EdgeError
from edge.media.keywords import sidecars_of
from edge.media.listing import list_files
from edge.parsing.documents import check
from edge.parsing.labels.coco import read_coco
from edge.parsing.labels.photo import files_like, size_of
from edge.text import name_key

CATALOGUE_FILE = "catalogue.csv"
_PICTURE = re.compile(r"\.(hei[cf]|avif|webp|bmp|gif|psd|jxl|dng|cr[23w]|nef|arw|orf|rw2|raf|pef)")
_TABLE = re.compile(r"\.(csv|tsv|xlsx?|ods)")


def read_source(source: Path, hints: Hints, known: Collection[str] = ()) -> Reading:
    """`known` has the `name_key` of each name in the catalogue."""
    reading = Reading()
    if source.is_dir():
        _read_folder(source, hints, known, reading)
    elif source.suffix.lower() == ".json":
        reading.entries += _from_coco(source)
    else:
        read_rows(source, hints.columns, reading)
    if not reading.entries and not any(line.kind in ("file", "row") for line in reading.ledger):
        example = source / "Pullervo" / "photo.jpg"
        raise EdgeError(
            f"{source} has no photos, such as {example}"
            if source.is_dir()
            else f"{source} has no rows"
        )
    return reading


def read_entries(source: Path) -> list[Entry]:
    """For a job that needs all of a catalogue: it stops at the first thing that it cannot read."""
    reading = read_source(source, Hints())
    for line in (line for line in reading.ledger if line.outcome == NOT_TAKEN):
        raise EdgeError(f"{line.what}: {line.note}")
    return reading.entries


def _read_folder(root: Path, hints: Hints, known: Collection[str], reading: Reading) -> None:
    tables = files_like(root, r"catalog(ue)?\.(csv|xlsx)")
    for table in tables:
        read_rows(table, hints.columns, reading)
        reading.note("file", table, READ, "")
    listing = list_files(root, refused=frozenset())
    for error in listing.errors:
        where, _, cause = error.rpartition(": ")
        reading.note("file", where, NOT_TAKEN, cause)
    listed = {*tables, *(entry.file for entry in reading.entries)}
    unnamed = {name_key(str(root / file)) for file in reading.unnamed_files}
    files = {Path(path): kind for path, kind, _ in listing.entries if Path(path) not in listed}
    photos = [path for path, kind in files.items() if kind in ("photo", "video")]
    sidecars = {sidecar for path in photos for sidecar in sidecars_of(path)}
    for path, kind in files.items():
        if name_key(str(path)) in unnamed or name_key(str(root / path.name)) in unnamed:
            reading.note("file", path, PASSED_OVER, "its row names no individual")
            files[path] = "other"
        elif path in sidecars:
            reading.note("file", path, READ, "keywords")
        elif kind in ("other", "litter"):
            reading.note("file", path, *_why_left(path, kind))
    names = {name_key(name) for row in reading.entries for name in (row.individual, *row.aliases)}
    photos = [path for path in photos if files[path] != "other"]
    read_photos(root, photos, hints, {*known, *names}, reading)


def _why_left(path: Path, kind: str) -> tuple[str, str]:
    if kind == "other" and _PICTURE.fullmatch(path.suffix.lower()):
        return NOT_TAKEN, f"{path.suffix[1:].upper()} cannot be read. Save it as a JPEG"
    if kind == "other" and _TABLE.fullmatch(path.suffix.lower()):
        return PASSED_OVER, "a table. To read it, enrol it by itself, or name it catalogue.xlsx"
    return PASSED_OVER, "not a photo"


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
