"""The map of stations and sightings. It is drawn from the places alone, so even its frame tells
no more than their rounded positions do."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, radians, sqrt
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.parsing.shoreline import Shape
from edge.reports.account import Account, Place
from edge.reports.plots import round_step

SIZE = np.array([1200, 900])  # of the drawing, whose points are whole numbers
MOST_ROUTES = 15  # the commonest
_KM_A_DEGREE = 111.2


class Marker(NamedTuple):
    place: Place
    x: float  # per cent
    y: float
    radius: float  # px


@dataclass
class StationMap:
    markers: list[Marker]
    routes: list[tuple[Marker, Marker]]
    paths: list[tuple[str, bool]]  # SVG paths, and whether each is filled
    scale_km: float
    scale_percent: float


def draw_map(account: Account, shoreline: Sequence[Shape]) -> StationMap:
    places, exact = account.places, account.request.exact_positions
    points = np.array([(place.longitude, place.latitude) for place in places])
    centre = (points.min(0) + points.max(0)) / 2
    km_a_degree = _KM_A_DEGREE * np.array([cos(radians(centre[1])), -1])
    span_km = np.maximum(1.25 * np.ptp(points, axis=0) * abs(km_a_degree), 2 if exact else 30)
    dots_a_km = float(min(SIZE / span_km))

    def projected(line: Floats) -> Floats:
        return np.asarray((line - centre) * km_a_degree * dots_a_km + SIZE / 2)

    most = max(1, *(place.sightings for place in places))
    markers = [
        Marker(place, round(x, 2), round(y, 2), round(max(3, 18 * sqrt(place.sightings / most)), 1))
        for place, (x, y) in zip(places, (100 * projected(points) / SIZE).tolist(), strict=True)
    ]
    paths = [
        (path, shape.filled)
        for shape in shoreline
        if (path := "".join(_path(projected(line), shape.filled) for line in shape.lines))
    ]
    scale_km = round_step(SIZE[0] / dots_a_km / 8)
    scale_percent = round(100 * scale_km * dots_a_km / SIZE[0], 2)
    return StationMap(markers, _routes(account, markers), paths, scale_km, scale_percent)


def _routes(account: Account, markers: list[Marker]) -> list[tuple[Marker, Marker]]:
    at_point: dict[object, Marker] = {
        (marker.place.latitude, marker.place.longitude): marker for marker in markers
    }
    at = {row.station: at_point.get((row.latitude, row.longitude)) for row in account.stations}
    ends = ((at.get(move.from_station), at.get(move.to_station)) for move in account.movements)
    return [(start, end) for start, end in ends if start and end and start != end][:MOST_ROUTES]


def _path(line: Floats, closed: bool) -> str:
    """Without the points that fall on one dot, or that lie amid others beyond one edge."""
    beyond = np.hstack([line < 0, line > SIZE])
    if beyond.all(0).any():
        return ""
    sector = beyond @ (1, 2, 4, 8)
    needed = (sector == 0) | (sector != np.roll(sector, 1)) | (sector != np.roll(sector, -1))
    needed[[0, -1]] = True
    dots = line[needed].round().astype(int)
    dots = dots[np.r_[True, np.diff(dots, axis=0).any(1)]]
    return "M" + " ".join(map(str, dots.ravel())) + "Z" * closed if len(dots) > 1 else ""
