"""Labels as pictures: a mask for each photo, or the photo itself with its background black."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Mask, Pixels
from edge.errors import EdgeError, stopping_at
from edge.media.cut_outs import outline_on_black
from edge.media.listing import find_photos
from edge.media.masks import encode_mask, fill_polygons
from edge.media.pixels import read_picture
from edge.parsing.labels.photo import Instance, LabelledPhoto, size_of
from edge.text import name_key
from edge.vocabulary import SEAL

_MOST_COLOURS = 64  # a picture with more is a cut-out, not a mask
_FEWEST_PIXELS = 16


def read_mask_folder(masks: Path, photos: list[Path]) -> list[LabelledPhoto]:
    by_stem = {name_key(path.stem).removesuffix("_mask"): path for path in find_photos([masks])}
    if bare := next((photo for photo in photos if name_key(photo.stem) not in by_stem), None):
        raise EdgeError(f"{masks} holds no mask for {bare.name}")
    return [with_mask(photo, by_stem[name_key(photo.stem)]) for photo in photos]


def with_mask(photo: Path, mask: Path) -> LabelledPhoto:
    with stopping_at(mask):
        pixels = read_picture(mask).pixels
    size = size_of(photo)
    if pixels.shape[1::-1] != size:
        raise EdgeError(f"{mask} is not the size of its photo, {size[0]} x {size[1]} px")
    colours = np.unique(pixels[::3, ::3] @ (65536, 256, 1))
    if len(colours) <= _MOST_COLOURS and mask.suffix.lower() not in (".jpg", ".jpeg"):
        rles = list(map(encode_mask, _seals(pixels, colours[colours > 0])))
    elif np.mean((pixels > 40) & (pixels < 215)) < 0.2 * np.mean(pixels >= 215):
        rles = list(map(encode_mask, _parts(pixels[..., 0] > 127)))
    else:
        rles = [fill_polygons([outline_on_black(pixels)], *size)] if pixels.max() > 20 else []
    return LabelledPhoto(photo, [Instance(SEAL, rle) for rle in rles])


def _seals(pixels: Pixels, colours: Pixels) -> list[Mask]:
    """Each colour is one seal. With only one colour, each patch of it is."""
    coded = pixels @ (65536, 256, 1)
    return _parts(coded > 0) if len(colours) < 2 else [coded == colour for colour in colours]


def _parts(mask: Mask) -> list[Mask]:
    count, owners, sizes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = sizes[:, cv2.CC_STAT_AREA]
    return [owners == part for part in range(1, count) if areas[part] >= _FEWEST_PIXELS]
