"""How a thing looks, to know a stone again on another day.

A seal that lies down on the stone may have its outline, but not its surface.

Appearances are stored end to end, in databases and in people's decisions. Each is a thumbnail,
which may have a judge's signature before it. A thumbnail alone is what schema 1 stored, and
still serves when the judge has been replaced.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.segment.detection import Box, Signature, box_overlap

_SIZE = (40, 24)
_BYTES = _SIZE[0] * _SIZE[1]
_SIGNED = -128  # no thumbnail holds this value
_HEADER = struct.Struct("<b6sfH")  # _SIGNED, the judge, the least cosine, and the vector's length
_MOST = 12  # of one stone: wet, dry, in infrared, and in the sun of different hours
_NEAR = 0.5  # overlap of boxes, for signatures
_SAME_PLACE = 0.7  # and for thumbnails
_SAME_SURFACE = 0.45
_SAME_LIGHT = 0.7
# A stone that was taken for a seal looks like one, and two seals in one place reach a cosine of
# 0.86. So below this cosine the surfaces must agree a little too.
_UNMISTAKABLE, _LIKE_SURFACE = 0.88, 0.28


@dataclass(frozen=True)
class Appearance:
    thumbnail: bytes
    signature: Signature | None = None

    def to_bytes(self) -> bytes:
        if not (signature := self.signature):
            return self.thumbnail
        header = _HEADER.pack(
            _SIGNED, signature.judge, signature.least_cosine, len(signature.vector)
        )
        return header + bytes((127 * signature.vector).round().astype(np.int8)) + self.thumbnail


def thumbnail_of(surface: Floats, mask: Mask) -> bytes:
    """`surface` has the lighting taken out already."""
    small = cv2.resize(surface * mask, _SIZE, interpolation=cv2.INTER_AREA)
    return bytes((small * (127 / (np.abs(small).max() + 1e-6))).astype(np.int8))


def is_same_thing(box: Box, stored: bytes, known_box: Box, known: bytes) -> bool:
    if (overlap := box_overlap(box, known_box)) < _NEAR:
        return False
    seen = next(_parsed(stored))
    return any(
        _same_signature(seen, other)
        or (overlap >= _SAME_PLACE and _correlation(seen, other) >= _SAME_SURFACE)
        for other in _parsed(known)
    )


def with_appearance(known: bytes, stored: bytes) -> bytes:
    """It is added if it shows the thing in a new light, or to a new judge."""
    seen = next(_parsed(stored))
    others = [other for other in _parsed(known) if _judge_of(other) == _judge_of(seen)]
    is_new = all(_correlation(seen, other) < _SAME_LIGHT for other in others)
    return known + stored if is_new and len(others) < _MOST else known


def _parsed(stored: bytes) -> Iterator[Appearance]:
    start = 0
    while start + _BYTES <= len(stored):
        mark, judge, least_cosine, length = _HEADER.unpack_from(stored, start)
        signature = None
        if mark == _SIGNED:
            vector = np.frombuffer(stored, np.int8, length, start + _HEADER.size) / 127
            signature, start = Signature(judge, vector, least_cosine), start + _HEADER.size + length
        yield Appearance(stored[start : start + _BYTES], signature)
        start += _BYTES


def _judge_of(appearance: Appearance) -> bytes | None:
    return appearance.signature.judge if appearance.signature else None


def _same_signature(seen: Appearance, known: Appearance) -> bool:
    first, second = seen.signature, known.signature
    if not (first and second and first.judge == second.judge):
        return False
    cosine = float(first.vector @ second.vector)
    return cosine >= _UNMISTAKABLE or (
        cosine >= first.least_cosine and _correlation(seen, known) >= _LIKE_SURFACE
    )


def _correlation(seen: Appearance, known: Appearance) -> float:
    """The best, allowing for outlines that differ by a pixel."""
    first, second = (
        np.frombuffer(appearance.thumbnail, np.int8).reshape(_SIZE[::-1]).astype(np.float32)
        for appearance in (seen, known)
    )
    return float(cv2.matchTemplate(np.pad(first, 1), second, cv2.TM_CCORR_NORMED).max())
