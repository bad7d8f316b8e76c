"""The layout of the SealID data set (Nepovinnykh et al., 2022)."""

from dataclasses import dataclass
from pathlib import Path

from edge.errors import EdgeError
from edge.parsing.labels.photo import PathFinder
from edge.parsing.tables import read_table

_TABLE = "annotation.csv"


@dataclass(frozen=True)
class SealIdPhoto:
    individual: str  # for a patch, one place on one individual
    source: Path
    segmented: Path  # the seal on black; for a patch, its extracted pattern
    role: str  # database or query
    split: str  # training, validation or testing


def find_part(root: Path, part: str) -> Path | None:
    """`part` is 'full images' or 'patches'. Unzipping often doubles its folder."""
    places = [
        root / part,
        root / part / part,
        root / "SealID" / part,
        *([root] if root.name == part else []),
    ]
    tables = map(PathFinder(), (place / _TABLE for place in places))
    return next((table.parent for table in tables if table), None)


def read_full_images(folder: Path) -> list[SealIdPhoto]:
    find = PathFinder()
    return [
        SealIdPhoto(
            name,
            _file(find, folder / f"source_{role}" / file),
            _file(find, folder / f"segmented_{role}" / file),
            role,
            split,
        )
        for name, file, role, split in _rows(folder, "reid_split", "segmentation_split")
    ]


def read_patches(folder: Path) -> list[SealIdPhoto]:
    find = PathFinder()
    return [
        SealIdPhoto(
            name,
            _file(find, folder / "source" / file),
            _file(find, folder / "segmented" / file),
            role,
            split,
        )
        for name, file, role, split in _rows(folder, "testing_split", "split")
    ]


def _rows(folder: Path, role: str, split: str) -> list[tuple[str, str, str, str]]:
    names = ["class_id", "file", role, split]
    rows = []
    table = PathFinder()(folder / _TABLE) or folder / _TABLE
    for origin, row in read_table(table, dict.fromkeys(names, ()), names):
        if "class_id" not in row or "file" not in row:
            raise EdgeError(f"{origin}: needs both a class_id and a file")
        rows.append(
            (row["class_id"], row["file"], row.get(role, "").lower(), row.get(split, "").lower())
        )
    return rows


def _file(find: PathFinder, path: Path) -> Path:
    return find(path) or find(path.parent / f"{path.stem}.png") or path
