"""Write outlines as a COCO instance file."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.arrays import Mask
from edge.media.masks import encode_mask
from edge.segment.detection import Detection
from edge.vocabulary import SEAL


@dataclass(frozen=True)
class OutlinedPhoto:
    file_name: str
    width: int
    height: int
    outlines: list[tuple[Detection, dict[str, Any]]]  # each with further fields
    more: dict[str, Any] = field(default_factory=dict)
    ignored: Mask | None = None  # where there may be seals without an outline


def write_coco(path: Path, photos: Iterable[OutlinedPhoto]) -> int:
    """Returns the number of photos. It is written as it goes, so a season need not fit in
    memory."""
    classes: dict[str, int] = {}
    annotation_ids = count(1)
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
            for label, shape in _shapes(photo):
                annotation = {
                    "id": next(annotation_ids),
                    "image_id": image,
                    "category_id": classes.setdefault(label, len(classes) + 1),
                }
                annotations.write(",\n"[annotation["id"] == 1 :] + json.dumps(annotation | shape))
        file.write('], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        categories = [
            {"id": class_id, "name": name} for name, class_id in (classes or {SEAL: 1}).items()
        ]
        file.write(f'], "categories": {json.dumps(categories)}}}\n')
    return image


def _shapes(photo: OutlinedPhoto) -> Iterator[tuple[str, dict[str, Any]]]:
    for detection, more in photo.outlines:
        polygons = [detection.outline.astype(float).round(1).ravel().tolist()]
        shape = {"segmentation": polygons, "bbox": detection.bbox, "area": detection.area}
        yield detection.label, shape | {"iscrowd": 0} | more
    if photo.ignored is not None and (area := int(np.count_nonzero(photo.ignored))):
        rle, box = encode_mask(photo.ignored), cv2.boundingRect(photo.ignored.view(np.uint8))
        runs = {"size": rle["size"], "counts": rle["counts"].decode()}
        yield SEAL, {"segmentation": runs, "bbox": box, "area": area, "iscrowd": 1}
