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
    places = [root / part, root / part / part, root / "SealID" / part]
    places += [root] if root.name == part else []
    tables = map(PathFinder(), (place / _TABLE for place in places))
    return next((table.parent for table in tables if table), None)


def read_full_images(folder: Path) -> list[SealIdPhoto]:
    return _read(folder, "reid_split", "segmentation_split", by_role=True)


def read_patches(folder: Path) -> list[SealIdPhoto]:
    return _read(folder, "testing_split", "split", by_role=False)


def _read(folder: Path, role_column: str, split_column: str, by_role: bool) -> list[SealIdPhoto]:
    """With `by_role`, the pictures lie in folders such as source_query rather than source."""
    find, photos = PathFinder(), []
    columns = ["class_id", "file", role_column, split_column]
    table = find(folder / _TABLE) or folder / _TABLE
    for origin, row in read_table(table, dict.fromkeys(columns, ()), columns):
        if "class_id" not in row or "file" not in row:
            raise EdgeError(f"{origin}: needs both a class_id and a file")
        role, split = row.get(role_column, "").lower(), row.get(split_column, "").lower()
        ending = f"_{role}" if by_role else ""
        source = _file(find, folder / f"source{ending}" / row["file"])
        segmented = _file(find, folder / f"segmented{ending}" / row["file"])
        photos.append(SealIdPhoto(row["class_id"], source, segmented, role, split))
    return photos


def _file(find: PathFinder, path: Path) -> Path:
    return find(path) or find(path.parent / f"{path.stem}.png") or path
