"""Write outlines as a COCO instance file."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from edge.segment.detection import Detection
from edge.vocabulary import SEAL


@dataclass(frozen=True)
class OutlinedPhoto:
    file_name: str
    width: int
    height: int
    outlines: list[tuple[Detection, dict[str, Any]]]  # each with further fields
    more: dict[str, Any] = field(default_factory=dict)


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
            for detection, more in photo.outlines:
                annotation = {
                    "id": next(annotation_ids),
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
            {"id": class_id, "name": name} for name, class_id in (classes or {SEAL: 1}).items()
        ]
        file.write(f'], "categories": {json.dumps(categories)}}}\n')
    return image
