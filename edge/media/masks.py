"""Masks in COCO's run-length form, which is small and quick to compare."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from pycocotools import mask as coco_mask

from edge.arrays import Floats, Mask

Rle: TypeAlias = Any  # pycocotools' {"size": [height, width], "counts": bytes}


def encode_mask(mask: Mask) -> Rle:
    return coco_mask.encode(np.asfortranarray(mask, np.uint8))


def decode_mask(rle: Rle) -> Mask:
    return np.ascontiguousarray(coco_mask.decode(rle), bool)


def fill_polygons(polygons: Sequence[Floats | Sequence[float]], width: int, height: int) -> Rle:
    """Polygons, as N x 2 points or flat x, y lists, merged into one mask."""
    flat: Any = [np.ravel(polygon).tolist() for polygon in polygons if np.size(polygon) >= 6]
    if not flat:
        return encode_mask(np.zeros((height, width), bool))
    return coco_mask.merge(coco_mask.frPyObjects(flat, height, width))


def overlaps(found: Sequence[Rle], truths: Sequence[Rle], of_found: bool = False) -> Floats:
    """IoU of each found mask with each true one; or, with `of_found`, its share inside that one."""
    shares = coco_mask.iou(list(found), list(truths), [of_found] * len(truths))
    return np.reshape(shares, (len(found), len(truths)))
