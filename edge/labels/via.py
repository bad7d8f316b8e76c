"""The VGG Image Annotator's files: versions 1 and 2, as exports or projects, in JSON or CSV."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import BaseModel, BeforeValidator

from edge.arrays import Floats
from edge.documents import check
from edge.errors import EdgeError
from edge.labels.photo import Instance, LabelledPhoto, PhotoFinder, class_named, size_of
from edge.segment.detection import SEAL
from edge.segment.masks import fill_polygons
from edge.tables import read_table

_CLASS_KEYS = ("class", "label", "type", "category", "species", "object", "name")
_OTHER_CLASSES = ("person", "boat", "other_animal", "stone", "rock", "bird")
_COLUMNS = {"filename": (), "region_shape_attributes": (), "region_attributes": ()}
_FromText = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)


class _Shape(BaseModel):
    name: str = ""
    all_points_x: list[float] = []
    all_points_y: list[float] = []
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    cx: float = 0
    cy: float = 0
    r: float = 0
    rx: float = 0
    ry: float = 0
    theta: float = 0

    def outline(self) -> Floats:
        if self.name == "rect":
            right, bottom = self.x + self.width, self.y + self.height
            return np.array([(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)])
        if self.name in ("circle", "ellipse"):
            axes = round(self.rx or self.r), round(self.ry or self.r)
            return np.asarray(
                cv2.ellipse2Poly(
                    (round(self.cx), round(self.cy)), axes, round(np.degrees(self.theta)), 0, 360, 5
                )
            )
        return np.array(list(zip(self.all_points_x, self.all_points_y, strict=False)))


class _Region(BaseModel):
    shape_attributes: Annotated[_Shape, _FromText] = _Shape()
    region_attributes: Annotated[dict[str, Any], _FromText] = {}

    def label(self) -> str:
        """A lab that outlines only seals seldom says so, and may use `name` for the individual."""
        attributes = {
            key.lower(): class_named(str(value)) for key, value in self.region_attributes.items()
        }
        return next(
            (attributes[key] for key in _CLASS_KEYS if attributes.get(key) in _OTHER_CLASSES), SEAL
        )


class _Photo(BaseModel):
    filename: str
    # Version 1 numbers its regions in a mapping.
    regions: Annotated[
        list[_Region],
        BeforeValidator(lambda one: list(one.values()) if isinstance(one, dict) else one),
    ]


def read_via_json(path: Path, content: Any, photos: Path | None) -> list[LabelledPhoto]:
    entries = content.get("_via_img_metadata", content)
    regions: dict[str, list[_Region]] = defaultdict(list)
    for key, entry in entries.items():
        photo = check(entry, _Photo, f"{path} is neither COCO nor VIA: '{key}'")
        regions[photo.filename] += photo.regions
    return _labelled(path, regions, photos)


def read_via_csv(path: Path, photos: Path | None) -> list[LabelledPhoto]:
    regions: dict[str, list[_Region]] = defaultdict(list)
    for origin, row in read_table(path, _COLUMNS, ["filename", "region_shape_attributes"]):
        if "filename" not in row:
            raise EdgeError(f"{origin}: no file name")
        row["shape_attributes"] = row.get("region_shape_attributes", "{}")
        regions[row["filename"]].append(check(row, _Region, origin))
    return _labelled(path, regions, photos)


def _labelled(
    path: Path, regions: dict[str, list[_Region]], photos: Path | None
) -> list[LabelledPhoto]:
    find = PhotoFinder(path, photos)
    labelled = []
    for name, own in regions.items():
        photo = find(name)
        size = size_of(photo)
        outlines = [(one.label(), one.shape_attributes.outline()) for one in own]
        instances = [
            Instance(label, fill_polygons([outline], *size))
            for label, outline in outlines
            if len(outline) > 2
        ]
        labelled.append(LabelledPhoto(photo, instances))
    return labelled
