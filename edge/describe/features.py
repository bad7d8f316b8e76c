"""What the describe stage gives for one seal, and its compact stored form."""

import struct
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Integers
from edge.vocabulary import View

_HEADER = struct.Struct("<HH5f?")
_CLIPPED = 0.005  # share of the values at each end, which would otherwise coarsen 16 levels


@dataclass(frozen=True, eq=False)
class Features:
    points: Floats  # N x 2: x, y in px of the standard cut-out, strongest first
    codes: Integers  # N rows of bytes
    levels: tuple[float, float]  # the value of code 0, and the step to the next
    scale: float  # cut-out px for each px of the photo
    origin: tuple[float, float]  # the cut-out's corner, in px of the photo
    compact: bool = True  # each byte holds two values, not one

    @staticmethod
    def of(
        points: Floats,
        descriptors: Floats,
        scale: float,
        origin: tuple[float, float],
        compact: bool = True,
    ) -> "Features":
        clipped, top = (_CLIPPED, 15) if compact else (0, 255)
        lowest, highest = np.quantile(descriptors[::4], (clipped, 1 - clipped)).tolist()
        step = max(highest - lowest, 1e-6) / top
        codes = ((descriptors - lowest) / step).round().clip(0, top).astype(np.uint8)
        if compact:
            first, second = np.split(codes, 2, axis=1)
            codes = first * np.uint8(16) + second
        rounded = points.round().astype(np.float32)
        return Features(rounded, codes, (lowest, step), scale, origin, compact)

    @property
    def descriptors(self) -> Floats:
        """N x D, of unit length."""
        lowest, step = self.levels
        codes = np.hstack([self.codes >> 4, self.codes & 15]) if self.compact else self.codes
        values = codes * np.float32(step) + lowest
        lengths = np.sqrt(np.einsum("nd,nd->n", values, values))
        return np.asarray(values / lengths.clip(1e-6)[:, None])

    @property
    def photo_points(self) -> Floats:
        return self.points / self.scale + self.origin

    def to_bytes(self) -> bytes:
        place = self.scale, *self.origin
        header = _HEADER.pack(*self.codes.shape, *self.levels, *place, self.compact)
        return header + self.points.astype("<i2").tobytes() + self.codes.tobytes()

    @staticmethod
    def from_bytes(stored: bytes) -> "Features":
        count, length, lowest, step, scale, x, y, compact = _HEADER.unpack_from(stored)
        points = np.frombuffer(stored, "<i2", 2 * count, _HEADER.size).reshape(count, 2)
        codes = np.frombuffer(stored, np.uint8, offset=_HEADER.size + points.nbytes)
        rows = codes.reshape(count, length)
        return Features(points.astype(np.float32), rows, (lowest, step), scale, (x, y), compact)


NO_FEATURES = Features(np.zeros((0, 2), np.float32), np.zeros((0, 1), np.uint8), (0, 1), 1, (0, 0))


@dataclass(frozen=True)
class Description:
    features: Features | None = None  # None for a seal that cannot be identified
    flaw: str | None = None  # what lowers the grade most, unless the grade is good
    grade: float | None = None  # None if the photo could not be read
    view: View = "unknown"  # judging by the body

    @property
    def as_queries(self) -> list[Features]:
        return [self.features] if self.features else []

    @property
    def declined(self) -> str | None:
        """Why there are no features."""
        return None if self.features else self.flaw
