"""Read labels in whichever format they are."""

from pathlib import Path

from edge.errors import EdgeError
from edge.media.listing import find_photos
from edge.parsing.documents import parse_json
from edge.parsing.labels import sealid
from edge.parsing.labels.coco import read_coco
from edge.parsing.labels.mask_images import read_mask_folder, with_mask
from edge.parsing.labels.photo import LabelledPhoto, PathFinder, files_like
from edge.parsing.labels.via import read_via_csv, read_via_json
from edge.parsing.labels.yolo import label_files, read_yolo
from edge.parsing.tables import WORKBOOK_SUFFIXES


def read_labels(
    path: Path, photos: Path | None = None, split: str = "testing"
) -> list[LabelledPhoto]:
    """A folder of photos without labels has no seals in it. `split` is for SealID alone."""
    labelled = _from_folder(path, photos, split) if path.is_dir() else _from_file(path, photos)
    if not labelled:
        raise EdgeError(f"{path} names no photos")
    return labelled


def _from_file(path: Path, photos: Path | None) -> list[LabelledPhoto]:
    if path.suffix.lower() in (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES):
        return read_via_csv(path, photos)
    if path.suffix.lower() != ".json":
        raise EdgeError(
            f"{path}: labels are a JSON or CSV file, or a folder. For YOLO, name the folder of"
            " images"
        )
    content = parse_json(path)
    if not isinstance(content, dict) or "annotations" in content:
        return read_coco(path, photos)
    return read_via_json(path, content, photos)


def _from_folder(folder: Path, photos: Path | None, split: str) -> list[LabelledPhoto]:
    if part := sealid.find_part(folder, "full images"):
        listed = (photo for photo in sealid.read_full_images(part) if photo.split == split)
        return [with_mask(photo.source, photo.segmented) for photo in listed]
    if photos:
        return read_mask_folder(folder, list(find_photos([photos], leave_out=[folder])))
    find = PathFinder()
    if (masks := find(folder / "masks")) and masks.is_dir():
        return read_mask_folder(masks, list(find_photos([folder], leave_out=[masks])))
    paths = list(find_photos([folder]))
    if texts := label_files(paths):
        return read_yolo(folder, paths, texts)
    files = files_like(folder, r".*\.json|via.*\.csv")
    if beside := find(folder.parent / f"{folder.name}.json"):
        files.append(beside)
    if len(files) > 1:
        raise EdgeError(f"{folder} has several label files. Name one, such as {files[0]}")
    return _from_file(files[0], None) if files else [LabelledPhoto(path) for path in paths]
