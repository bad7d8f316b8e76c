"""Where stations stood, how far apart, and their coordinates in metres."""

from datetime import date
from math import asin, atan2, atanh, cos, cosh, hypot, radians, sin, sinh, sqrt
from typing import NamedTuple

from edge.parsing.stations import Deployment
from edge.store.stations import Stations

_MEAN_RADIUS_KM = 6371.0088
_EQUATOR_METRES, _FLATTENING = 6378137, 1 / 298.257223563  # WGS 84


class Position(NamedTuple):
    latitude: float
    longitude: float


def deployment_on(stations: Stations, station: str | None, day: str) -> Deployment | None:
    """The later, if the camera was moved on that day. Without a day, its last."""
    for deployment in reversed(stations.deployments.get(station or "", [])):
        if not day or deployment.first.date() <= date.fromisoformat(day) <= deployment.last.date():
            return deployment
    return None


def position_of(deployment: Deployment | None) -> Position | None:
    if deployment is None or deployment.latitude is None or deployment.longitude is None:
        return None
    return Position(deployment.latitude, deployment.longitude)


def kilometres(start: Position, end: Position) -> float:
    north, east = (radians(to - origin) for origin, to in zip(start, end, strict=True))
    squeeze = cos(radians(start.latitude)) * cos(radians(end.latitude))
    return 2 * _MEAN_RADIUS_KM * asin(sqrt(sin(north / 2) ** 2 + squeeze * sin(east / 2) ** 2))


class UtmZone(NamedTuple):
    zone: int
    south: bool

    @staticmethod
    def at(position: Position) -> "UtmZone":
        return UtmZone(int((position.longitude + 180) // 6) % 60 + 1, position.latitude < 0)

    @property
    def epsg(self) -> int:
        return (32700 if self.south else 32600) + self.zone

    def metres(self, position: Position) -> tuple[float, float]:
        """Easting and northing by Krüger's series, which is right to a millimetre."""
        n = _FLATTENING / (2 - _FLATTENING)
        scale = 0.9996 * _EQUATOR_METRES / (1 + n) * (1 + n**2 / 4 + n**4 / 64)
        terms = n / 2 - 2 * n**2 / 3 + 5 * n**3 / 16, 13 * n**2 / 48 - 3 * n**3 / 5, 61 * n**3 / 240
        eccentricity, sine = 2 * sqrt(n) / (1 + n), sin(radians(position.latitude))
        tangent = sinh(atanh(sine) - eccentricity * atanh(eccentricity * sine))
        across = radians(position.longitude - (self.zone * 6 - 183))
        xi, eta = atan2(tangent, cos(across)), atanh(sin(across) / hypot(1, tangent))
        waves = list(zip(terms, (2, 4, 6), strict=True))
        east = eta + sum(term * cos(k * xi) * sinh(k * eta) for term, k in waves)
        north = xi + sum(term * sin(k * xi) * cosh(k * eta) for term, k in waves)
        return 500_000 + scale * east, 10_000_000 * self.south + scale * north
