"""Read a recipe's photos into memory, in the form that frames are composed from."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Pixels
from edge.errors import EdgeError, UnreadableError
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import read_picture
from edge.render.seal import Sprite
from edge.segment.prepare import resized

from .compose import Composer
from .frame import CLASSES, IGNORED, STONE, Shelf, TrainingPhoto
from .recipe import Collection, Sheet, SourcePhoto
from .sprites import cut_sprite

_LONGEST = 1024  # px: twice a frame, for views that zoom in


def composer_for(collection: Collection) -> Composer:
    recipe = collection.recipe
    shelves = [
        Shelf([shelved(photo) for photo in photos], source.weight, source.backdrop)
        for source, photos in zip(recipe.sources, collection.training, strict=True)
    ]
    return Composer(shelves, ringed_seals(collection), recipe.pasted, recipe.rendered)


def shelved(source: SourcePhoto) -> TrainingPhoto:
    try:
        picture = read_picture(source.photo.path, _LONGEST)
    except UnreadableError as error:
        raise EdgeError(f"{source.photo.path}: {error}") from None
    scale = min(1, _LONGEST / max(picture.width, picture.height))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    owners = np.zeros(size[::-1], np.uint8)
    labels: list[str] = []
    masks = [
        (resized(instance.mask * np.uint8(255), size) > 127, instance)
        for instance in source.photo.instances
        if instance.ignored or instance.label in (*CLASSES, STONE)
    ]
    for mask, instance in sorted(masks, key=lambda pair: -np.count_nonzero(pair[0])):
        if instance.ignored or len(labels) == IGNORED - 1:
            owners[mask & (owners == 0)] = IGNORED
        else:
            labels.append(instance.label)
            owners[mask] = len(labels)
    blue_first = cv2.cvtColor(resized(picture.pixels, size), cv2.COLOR_RGB2BGR)
    return TrainingPhoto(
        cv2.imencode(".jpg", blue_first)[1].tobytes(),
        cv2.imencode(".png", owners)[1].tobytes() if masks else b"",
        tuple(labels),
        source.unlabelled,
    )


def ringed_seals(collection: Collection) -> list[Sprite]:
    return [
        sprite
        for sheet in collection.recipe.sheets
        for sprite in sheet_seals(read_picture(collection.root / sheet.path).pixels, sheet)
    ]


def sheet_seals(pixels: Pixels, sheet: Sheet) -> Iterator[Sprite]:
    x, y, width, height = cv2.boundingRect((pixels.max(2) < 5).astype(np.uint8))
    for row in np.array_split(pixels[y + 1 : y + height - 1, x + 1 : x + width - 1], sheet.rows):
        for cell in np.array_split(row, sheet.columns, axis=1):
            inside = np.zeros(cell.shape[:2], np.uint8)
            cv2.fillPoly(inside, [outline_on_black(cell.copy()).astype(np.int32)], (1,))
            yield cut_sprite(cell, cv2.erode(inside, np.ones((3, 3), np.uint8)) > 0)
