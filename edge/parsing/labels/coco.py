"""COCO instance files."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

from pycocotools import mask as coco_mask
from pydantic import BaseModel, Field

from edge.errors import EdgeError
from edge.media.masks import Rle, fill_polygons
from edge.parsing.documents import read_json
from edge.parsing.labels.photo import Instance, LabelledPhoto, PhotoFinder, class_named
from edge.parsing.typed import Coordinate

_Side = Annotated[int, Field(gt=0, le=30_000)]


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: _Side
    height: _Side
    # COCO does not fix what these hold, so no value is refused.
    location: Any = None
    date_captured: Any = None
    sightings: tuple[str, ...] = ()


class _Category(BaseModel):
    id: int | str
    name: str


class _RunLengths(BaseModel):
    size: tuple[int, int]
    counts: str | list[int]


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: int | str
    category_id: int | str
    segmentation: list[list[Coordinate]] | _RunLengths
    iscrowd: bool = False
    individual: str | None = None
    outlined_by: str | None = None


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path, photos: Path | None = None) -> list[LabelledPhoto]:
    coco = read_json(path, _Coco)
    images = {image.id: image for image in coco.images}
    names = {category.id: class_named(category.name) for category in coco.categories}
    if len(images) < len(coco.images) or len(names) < len(coco.categories):
        raise EdgeError(f"{path}: two images, or two categories, have the same id")
    instances = defaultdict(list)
    for place, annotation in enumerate(coco.annotations, 1):
        origin = f"{path}: annotation {place}"
        if annotation.image_id not in images or annotation.category_id not in names:
            raise EdgeError(f"{origin} names an unlisted image or category")
        rle = _rle(annotation.segmentation, images[annotation.image_id], origin)
        label, ignored = names[annotation.category_id], annotation.iscrowd
        instances[annotation.image_id].append(
            Instance(label, rle, ignored, annotation.individual, annotation.outlined_by == "model")
        )
    find = PhotoFinder(path, photos)
    return [_labelled(image, find(image.file_name), instances[image.id]) for image in coco.images]


def _labelled(image: _Image, path: Path, instances: list[Instance]) -> LabelledPhoto:
    station = None if image.location in (None, "") else str(image.location)
    # Labelling tools, which name no place, put the day of their export into `date_captured`.
    dated = image.date_captured and "location" in image.model_fields_set
    taken_at = str(image.date_captured) if dated else None
    return LabelledPhoto(path, instances, station, taken_at, image.sightings)


def _rle(segmentation: list[list[float]] | _RunLengths, image: _Image, origin: str) -> Rle:
    if isinstance(segmentation, list):
        if not any(segmentation):
            raise EdgeError(f"{origin} is a box, not an outline")
        if any(len(polygon) % 2 for polygon in segmentation):
            raise EdgeError(f"{origin} has a polygon that is not x, y pairs")
        return fill_polygons(segmentation, image.width, image.height)
    size, counts = (image.height, image.width), segmentation.counts
    runs = _unpacked(counts) if isinstance(counts, str) else counts
    # pycocotools trusts the runs, and hangs or reads stray memory if they are wrong.
    if segmentation.size != size or sum(runs) != image.height * image.width or min(runs) < 0:
        raise EdgeError(f"{origin} has a mask that is damaged, or not the size of its image")
    rle: Any = {"size": list(size), "counts": runs}
    return coco_mask.frPyObjects(rle, *size)


def _unpacked(counts: str) -> list[int]:
    """Each run is signed, 5 bits a character; from the fourth on, it adds to the last but one."""
    runs: list[int] = []
    for word in re.findall("[P-o]{0,6}[0-O]", counts):
        run = sum((ord(letter) - 48 & 31) << 5 * place for place, letter in enumerate(word))
        run -= (word[-1] >= "@") << 5 * len(word)
        runs.append(run + runs[-2] if len(runs) > 2 else run)
    return runs
