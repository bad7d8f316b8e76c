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
from edge.errors import EdgeError, UnreadableError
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
    database, queries = ([one for one in read_entries(path) if one.file] for path in paths)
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
    elif (found := _the_seal(models, picture, entry)) is not None:
        outline = found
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
    database, queries = (
        [one for one in patches if one.role == role] for role in ("database", "query")
    )
    if not (database and queries):
        raise EdgeError(f"{folder} has no test patches")
    known, asked = (
        embed(
            network, np.array([_patch(one.segmented if extracted else one.source) for one in part])
        )
        for part in (database, queries)
    )
    nearest = np.argsort(-(asked @ known.T), 1)
    rankings = [
        list(dict.fromkeys(database[place].individual for place in row))[:5] for row in nearest
    ]
    return [one.individual for one in queries], rankings


def _patch(path: Path) -> Floats:
    try:
        grey = cv2.cvtColor(read_picture(path).pixels, cv2.COLOR_RGB2GRAY)
    except UnreadableError as error:
        raise EdgeError(f"{path}: {error}") from None
    return cv2.resize(grey, (PATCH_SIZE, PATCH_SIZE), interpolation=cv2.INTER_AREA)[None].astype(
        np.float32
    )


def _sealid_sets(photos: list[sealid.SealIdPhoto]) -> list[ReidSet]:
    def entries(role: str, kind: str) -> list[Entry]:
        return [
            Entry(individual=one.individual, file=getattr(one, kind))
            for one in photos
            if one.role == role
        ]

    kinds = {"raw": "source", "preprocessed": "segmented"}
    sets = [
        ReidSet(name, "whole", entries("database", kind), entries("query", kind))
        for name, kind in kinds.items()
    ]
    return [one for one in sets if any(entry.file and entry.file.exists() for entry in one.queries)]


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
