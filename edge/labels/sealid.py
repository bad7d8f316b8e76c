"""The layout of the SealID data set (Nepovinnykh et al., 2022)."""

from dataclasses import dataclass
from pathlib import Path

from edge.errors import EdgeError
from edge.tables import read_table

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
    return next((one for one in places if (one / _TABLE).is_file()), None)


def read_full_images(folder: Path) -> list[SealIdPhoto]:
    return [
        SealIdPhoto(
            name,
            _file(folder / f"source_{role}", file),
            _file(folder / f"segmented_{role}", file),
            role,
            split,
        )
        for name, file, role, split in _rows(folder, "reid_split", "segmentation_split")
    ]


def read_patches(folder: Path) -> list[SealIdPhoto]:
    return [
        SealIdPhoto(
            name, _file(folder / "source", file), _file(folder / "segmented", file), role, split
        )
        for name, file, role, split in _rows(folder, "testing_split", "split")
    ]


def _rows(folder: Path, role: str, split: str) -> list[tuple[str, str, str, str]]:
    names = ["class_id", "file", role, split]
    rows = []
    for origin, row in read_table(folder / _TABLE, dict.fromkeys(names, ()), names):
        if "class_id" not in row or "file" not in row:
            raise EdgeError(f"{origin}: needs both a class_id and a file")
        rows.append(
            (row["class_id"], row["file"], row.get(role, "").lower(), row.get(split, "").lower())
        )
    return rows


def _file(folder: Path, name: str) -> Path:
    path = folder / name
    return (
        path.with_suffix(".png")
        if not path.exists() and path.with_suffix(".png").exists()
        else path
    )
