"""The photos of an identification test, and the ways of preparing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from edge.analysis.jobs import loaded_describer, loaded_segmenter
from edge.analysis.models import Models
from edge.arrays import Floats
from edge.catalogue.entries import Entry
from edge.catalogue.sources import read_entries
from edge.catalogue.subject import seals_by_size
from edge.describe.describer import embed
from edge.describe.features import Description
from edge.describe.patches import PATCH_SIZE
from edge.errors import EdgeError, stopping_at
from edge.inference.manifest import HardNetManifest
from edge.inference.model import Model
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import Picture, read_picture
from edge.parsing.labels import sealid
from edge.segment.detection import box_of

# The whole photo, less any black surround; or the seal that the segmenter finds in it.
Preparation = Literal["whole", "segmented"]


@dataclass(frozen=True)
class ReidSet:
    name: str
    preparation: Preparation
    database: list[Entry]
    queries: list[Entry]


def read_sets(paths: Sequence[Path], cut_outs: bool) -> list[ReidSet]:
    if len(paths) == 1 and (folder := sealid.find_part(paths[0], "full images")):
        return _sealid_sets(sealid.read_full_images(folder))
    if len(paths) == 1:
        paths = [paths[0] / "database", paths[0] / "query"]
    if len(paths) != 2 or not all(path.exists() for path in paths):
        raise EdgeError(
            "name a database and its queries, a folder that holds `database` and `query`, or"
            " SealID's folder"
        )
    database, queries = ([entry for entry in read_entries(path) if entry.file] for path in paths)
    if not (database and queries):
        raise EdgeError(f"{paths[bool(database)]} names no photos")
    if cut_outs:
        return [ReidSet("cut-outs", "whole", database, queries)]
    return [
        ReidSet("raw", "whole", database, queries),
        ReidSet("preprocessed", "segmented", database, queries),
    ]


def describe_entry(
    models: Models, preparation: Preparation, turn: float, scale: float, entry: Entry
) -> Description:
    picture = read_picture(entry.file or Path())
    if preparation == "whole":
        outline = outline_on_black(picture.pixels)
    elif (segmented := _the_seal(models, picture, entry)) is not None:
        outline = segmented
    else:
        return Description(flaw="found no seal")
    if turn or scale != 1:
        picture, outline = _disturbed(picture, outline, turn, scale)
    return loaded_describer(models)(picture, outline)


def rank_patches(
    models: Models, folder: Path, extracted: bool
) -> tuple[list[str], list[list[str]]]:
    """SealID's test patches by HardNet alone: each query's class, and the nearest classes."""
    network = Model(models.hardnet, HardNetManifest)
    patches = sealid.read_patches(folder)
    parts = [[patch for patch in patches if patch.role == role] for role in ("database", "query")]
    database, queries = parts
    if not (database and queries):
        raise EdgeError(f"{folder} has no test patches")
    files = ([seen.segmented if extracted else seen.source for seen in part] for part in parts)
    known, asked = (embed(network, np.array(list(map(_patch, paths)))) for paths in files)
    nearest = np.argsort(-(asked @ known.T), 1)
    rankings = [
        list(dict.fromkeys(database[place].individual for place in row))[:5] for row in nearest
    ]
    return [patch.individual for patch in queries], rankings


def _patch(path: Path) -> Floats:
    with stopping_at(path):
        grey = cv2.cvtColor(read_picture(path).pixels, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (PATCH_SIZE, PATCH_SIZE), interpolation=cv2.INTER_AREA)
    return small[None].astype(np.float32)


def _sealid_sets(photos: list[sealid.SealIdPhoto]) -> list[ReidSet]:
    def entries(role: str, kind: str) -> list[Entry]:
        return [
            Entry(individual=photo.individual, file=getattr(photo, kind))
            for photo in photos
            if photo.role == role
        ]

    kinds = {"raw": "source", "preprocessed": "segmented"}
    sets = [
        ReidSet(name, "whole", entries("database", kind), entries("query", kind))
        for name, kind in kinds.items()
    ]
    return [test for test in sets if any(row.file and row.file.exists() for row in test.queries)]


def _the_seal(models: Models, picture: Picture, entry: Entry) -> Floats | None:
    """The detection at the labelled place, or the largest where no place is given."""
    place = box_of(np.array(entry.outline)) if entry.outline else None
    seals = seals_by_size(loaded_segmenter(models)(picture), place)
    return seals[0].outline if seals else None


def _disturbed(
    picture: Picture, outline: Floats, turn: float, scale: float
) -> tuple[Picture, Floats]:
    pixels = cv2.resize(picture.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    move = cv2.getRotationMatrix2D((0, 0), turn, 1)
    outline = outline * scale @ move[:, :2].T
    move[:, 2] = -outline.min(0)
    size = (np.ptp(outline, axis=0) + 1).astype(int).tolist()
    return Picture.of(cv2.warpAffine(pixels, move, size)), outline + move[:, 2]
