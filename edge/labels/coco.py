"""COCO instance files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pycocotools import mask as coco_mask
from pydantic import BaseModel

from edge.documents import read_json
from edge.errors import EdgeError
from edge.labels.masks import Rle, fill_polygons
from edge.labels.photo import Instance, LabelledPhoto, PhotoFinder, class_named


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
