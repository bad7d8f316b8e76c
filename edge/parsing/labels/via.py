"""The VGG Image Annotator's files: versions 1 and 2, as exports or projects, in JSON or CSV."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import cv2
import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.media.masks import fill_polygons
from edge.parsing.documents import check
from edge.parsing.labels.photo import Instance, LabelledPhoto, PhotoFinder, class_named, size_of
from edge.parsing.tables import read_table
from edge.parsing.typed import Coordinate
from edge.vocabulary import SEAL

_CLASS_KEYS = ("class", "label", "type", "category", "species", "object", "name")
_OTHER_CLASSES = ("person", "boat", "other_animal", "stone", "rock", "bird")
_COLUMNS = {"filename": (), "region_shape_attributes": (), "region_attributes": ()}
_FromText = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
# Version 1 numbers its regions in a mapping.
_AsList = BeforeValidator(lambda value: list(value.values()) if isinstance(value, dict) else value)


class _Shape(BaseModel):
    name: Literal["polygon", "polyline", "rect", "circle", "ellipse", "point", "none"] = "none"
    all_points_x: list[Coordinate] = []
    all_points_y: list[Coordinate] = []
    x: Coordinate = 0
    y: Coordinate = 0
    width: Coordinate = 0
    height: Coordinate = 0
    cx: Coordinate = 0
    cy: Coordinate = 0
    r: Coordinate = 0
    rx: Coordinate = 0
    ry: Coordinate = 0
    theta: float = Field(0, ge=-360, le=360)

    @model_validator(mode="after")
    def _pairs_up(self) -> Self:
        if len(self.all_points_x) != len(self.all_points_y):
            raise ValueError("all_points_x and all_points_y differ in length")
        return self

    def outline(self) -> Floats:
        if self.name == "rect":
            right, bottom = self.x + self.width, self.y + self.height
            return np.array([(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)])
        if self.name in ("circle", "ellipse"):
            axes = round(self.rx or self.r), round(self.ry or self.r)
            centre, angle = (round(self.cx), round(self.cy)), round(np.degrees(self.theta))
            return np.asarray(cv2.ellipse2Poly(centre, axes, angle, 0, 360, 5))
        return np.array(list(zip(self.all_points_x, self.all_points_y, strict=True)))


class _Region(BaseModel):
    shape_attributes: Annotated[_Shape, _FromText] = _Shape()
    region_attributes: Annotated[dict[str, Any], _FromText] = {}

    def label(self) -> str:
        """A lab that outlines only seals seldom says so, and may use `name` for the individual."""
        classes = (
            class_named(str(choice))
            for key, value in self.region_attributes.items()
            if key.strip().lower() in _CLASS_KEYS
            # Tick boxes are saved as {"boat": true}.
            for choice in (filter(value.get, value) if isinstance(value, dict) else [value])
        )
        return next((name for name in classes if name in _OTHER_CLASSES), SEAL)


class _Photo(BaseModel):
    filename: str
    regions: Annotated[list[_Region], _AsList]


def read_via_json(path: Path, content: Any, photos: Path | None) -> list[LabelledPhoto]:
    entries = content.get("_via_img_metadata", content)
    if not isinstance(entries, dict):
        raise EdgeError(f"{path}: _via_img_metadata lists no photos")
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
    for name, shapes in regions.items():
        photo = find(name)
        size, instances = size_of(photo), []
        for region in shapes:
            if len(outline := region.shape_attributes.outline()) > 2:
                instances.append(Instance(region.label(), fill_polygons([outline], *size)))
        labelled.append(LabelledPhoto(photo, instances))
    return labelled
