"""Outlines and boxes as the database holds them."""

import json

import numpy as np

from edge.arrays import Floats
from edge.segment.detection import Box, box_of
from edge.store.database import Row

BOX_COLUMNS = ("x", "y", "width", "height")


def outline_json(outline: Floats) -> str:
    return json.dumps(outline.astype(float).round(1).tolist(), separators=(",", ":"))


def outline_in(row: Row) -> Floats:
    return np.array(json.loads(row["outline"]))


def box_in(row: Row) -> Box:
    return (
        (row["x"], row["y"], row["width"], row["height"]) if "x" in row else box_of(outline_in(row))
    )


def shape_columns(outline: Floats) -> Row:
    return dict(zip(BOX_COLUMNS, box_of(outline), strict=True)) | {"outline": outline_json(outline)}
