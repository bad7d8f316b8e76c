"""COCO instance files."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from pycocotools import mask as coco_mask
from pydantic import BaseModel

from edge.documents import read_json
from edge.errors import EdgeError
from edge.labels.photo import Instance, LabelledPhoto, PhotoFinder, class_named
from edge.segment.detection import SEAL, Detection
from edge.segment.masks import Rle, fill_polygons


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int
    height: int


class _Category(BaseModel):
    id: int | str
    name: str


class _RunLengths(BaseModel):
    size: tuple[int, int]
    counts: str | list[int]


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: int | str
    category_id: int | str
    segmentation: list[list[float]] | _RunLengths
    iscrowd: bool = False
    individual: str | None = None


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


@dataclass(frozen=True)
class OutlinedPhoto:
    file_name: str
    width: int
    height: int
    outlines: list[tuple[Detection, dict[str, Any]]]  # each with further fields
    more: dict[str, Any] = field(default_factory=dict)


def read_coco(path: Path, photos: Path | None = None) -> list[LabelledPhoto]:
    coco = read_json(path, _Coco)
    images = {image.id: image for image in coco.images}
    names = {category.id: class_named(category.name) for category in coco.categories}
    instances = defaultdict(list)
    for number, annotation in enumerate(coco.annotations, 1):
        if annotation.image_id not in images or annotation.category_id not in names:
            raise EdgeError(f"{path}: annotation {number} names an unlisted image or category")
        instances[annotation.image_id].append(
            Instance(
                names[annotation.category_id],
                _rle(annotation.segmentation, images[annotation.image_id]),
                annotation.iscrowd,
                annotation.individual,
            )
        )
    find = PhotoFinder(path, photos)
    return [LabelledPhoto(find(image.file_name), instances[image.id]) for image in coco.images]


def _rle(segmentation: list[list[float]] | _RunLengths, image: _Image) -> Rle:
    if isinstance(segmentation, list):
        return fill_polygons(segmentation, image.width, image.height)
    rle: Any = {"size": list(segmentation.size), "counts": segmentation.counts}
    if isinstance(segmentation.counts, str):
        return rle
    return coco_mask.frPyObjects(rle, *segmentation.size)


def write_coco(path: Path, photos: Iterable[OutlinedPhoto]) -> int:
    """Returns the number of photos. It is written as it goes, so a season need not fit in
    memory."""
    classes: dict[str, int] = {}
    numbers = count(1)
    image = 0
    with (
        path.open("w", encoding="utf-8") as file,
        tempfile.TemporaryFile("w+", encoding="utf-8") as annotations,
    ):
        file.write('{"info": {"description": "Written by seal-edge"}, "images": [')
        for image, photo in enumerate(photos, 1):
            entry = {
                "id": image,
                "file_name": photo.file_name,
                "width": photo.width,
                "height": photo.height,
            }
            file.write(",\n"[image == 1 :] + json.dumps(entry | photo.more))
            for detection, more in photo.outlines:
                annotation = {
                    "id": next(numbers),
                    "image_id": image,
                    "category_id": classes.setdefault(detection.label, len(classes) + 1),
                    "segmentation": [detection.outline.astype(float).round(1).ravel().tolist()],
                    "bbox": detection.bbox,
                    "area": detection.area,
                    "iscrowd": 0,
                }
                annotations.write(",\n"[annotation["id"] == 1 :] + json.dumps(annotation | more))
        file.write('], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        categories = [
            {"id": number, "name": name} for name, number in (classes or {SEAL: 1}).items()
        ]
        file.write(f'], "categories": {json.dumps(categories)}}}\n')
    return image
