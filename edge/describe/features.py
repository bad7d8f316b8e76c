"""What the describe stage gives for one seal, and its compact stored form."""

import struct
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Integers

_HEADER = struct.Struct("<HHfff")
_STEPS = 320  # stored levels for a value of 1. Unit vectors this long seldom hold one above 0.4


@dataclass(frozen=True, eq=False)
class Features:
    points: Floats  # N x 2: x, y in px of the standard cut-out, strongest first
    codes: Integers  # N x D signed bytes
    scale: float  # cut-out px for each px of the photo
    origin: tuple[float, float]  # the cut-out's corner, in px of the photo

    @staticmethod
    def of(
        points: Floats, descriptors: Floats, scale: float, origin: tuple[float, float]
    ) -> "Features":
        codes = (descriptors * _STEPS).round().clip(-127, 127).astype(np.int8)
        return Features(points.round().astype(np.float32), codes, scale, origin)

    @property
    def descriptors(self) -> Floats:
        return self.codes * np.float32(1 / _STEPS)

    @property
    def photo_points(self) -> Floats:
        return self.points / self.scale + self.origin

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(*self.codes.shape, self.scale, *self.origin)
        return header + self.points.astype("<i2").tobytes() + self.codes.tobytes()

    @staticmethod
    def from_bytes(stored: bytes) -> "Features":
        count, length, scale, x, y = _HEADER.unpack_from(stored)
        points = np.frombuffer(stored, "<i2", 2 * count, _HEADER.size)
        codes = np.frombuffer(stored, np.int8, count * length, _HEADER.size + points.nbytes)
        return Features(
            points.reshape(count, 2).astype(np.float32), codes.reshape(count, length), scale, (x, y)
        )


@dataclass(frozen=True)
class Description:
    features: Features | None = None
    declined: str | None = None  # why there are none
