"""YOLO's polygons: a text file for each photo, beside it or in a matching `labels` folder."""

import re
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from edge.errors import EdgeError
from edge.media.masks import fill_polygons
from edge.parsing.documents import check, parse_yaml
from edge.parsing.labels.photo import (
    Instance,
    LabelledPhoto,
    PathFinder,
    class_named,
    files_like,
    size_of,
)
from edge.parsing.tables import text_of
from edge.vocabulary import SEAL


class _DataSet(BaseModel):
    names: dict[str, str] | list[str]


def label_files(photos: list[Path]) -> dict[Path, Path]:
    """Of the photos that have one."""
    find = PathFinder()
    files = {}
    for photo in photos:
        beside = photo.absolute().with_suffix(".txt")
        parts = list(beside.parts)
        if places := [place for place, part in enumerate(parts) if part.lower() == "images"]:
            parts[places[-1]] = "labels"
        if file := find(Path(*parts)) or find(beside):
            files[photo] = file
    return files


def read_yolo(folder: Path, photos: list[Path], files: dict[Path, Path]) -> list[LabelledPhoto]:
    """A photo without a text file shows nothing, as in YOLO."""
    names = _class_names(folder)
    return [
        LabelledPhoto(photo, _instances(photo, files[photo], names) if photo in files else [])
        for photo in photos
    ]


def _class_names(folder: Path) -> dict[str, str]:
    for parent in (folder, *folder.absolute().parents[:2]):
        for path in files_like(parent, r".*\.ya?ml"):
            # Another program's file may lie here, in YAML that we need not be able to read.
            named = re.search(rb"(?i)\bnames\W*:", path.read_bytes().replace(b"\0", b""))
            content = parse_yaml(path) if named else None
            if isinstance(content, dict) and "names" in content:
                names = check(content, _DataSet, str(path)).names
                numbered = names.items() if isinstance(names, dict) else enumerate(names)
                return {str(class_id): class_named(name) for class_id, name in numbered}
    return {"0": SEAL}


def _instances(photo: Path, path: Path, names: dict[str, str]) -> list[Instance]:
    size = size_of(photo)
    instances = []
    for line_number, line in enumerate(text_of(path).splitlines(), 1):
        if not line.strip():
            continue
        origin = f"{path}, line {line_number}"
        class_id, *cells = line.split()
        try:
            values = [float(cell.replace(",", ".")) for cell in cells]
        except ValueError:
            values = []
        if len(values) == 4:
            raise EdgeError(f"{origin}: a box, not an outline")
        if len(values) < 6 or len(values) % 2 or not all(-0.5 < value < 1.5 for value in values):
            raise EdgeError(f"{origin}: not a class and x y pairs from 0 to 1")
        if class_id not in names:
            raise EdgeError(f"{origin}: class {class_id} has no name in a data.yaml")
        outline = np.reshape(values, (-1, 2)) * size
        instances.append(Instance(names[class_id], fill_polygons([outline], *size)))
    return instances
