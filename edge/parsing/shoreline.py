"""A shoreline, from GeoJSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.parsing.documents import parse_json

MOST_BYTES = 50 * 10**6
_MEMBERS = {"FeatureCollection": "features", "GeometryCollection": "geometries"}


class Shape(NamedTuple):
    lines: list[Floats]  # each n x 2: longitude and latitude
    filled: bool  # a polygon, whose further lines are its holes


def read_shoreline(path: Path) -> list[Shape]:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise EdgeError(
            f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Clip or simplify it"
        )
    content = parse_json(path)
    try:
        shapes = list(_shapes(content))
    except (AttributeError, KeyError, TypeError, ValueError, IndexError, RecursionError):
        raise EdgeError(f"{path} is not GeoJSON. Export the shoreline in that format") from None
    if not shapes:
        raise EdgeError(f"{path} has no line or polygon")
    if not all((np.abs(line) <= (360, 90)).all() for shape in shapes for line in shape.lines):
        raise EdgeError(f"{path} is not in degrees. Export it in WGS 84 (EPSG:4326)")
    return shapes


def _shapes(node: Any) -> Iterator[Shape]:
    kind = node["type"]
    if kind in _MEMBERS:
        for member in node[_MEMBERS[kind]]:
            yield from _shapes(member)
    elif kind == "Feature":
        yield from _shapes(node["geometry"]) if node["geometry"] else ()
    elif kind not in ("Point", "MultiPoint"):
        filled = {"Polygon": True, "LineString": False}[kind.removeprefix("Multi")]
        for part in node["coordinates"] if kind.startswith("Multi") else [node["coordinates"]]:
            lines = [line for line in (part if filled else [part]) if line]
            if lines:
                yield Shape(
                    [np.array([(at[0], at[1]) for at in line], float) for line in lines], filled
                )
