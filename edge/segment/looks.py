"""A thumbnail of a thing's surface, to know a stone again on another day.

A seal that lies down on the stone may have its outline, but not its cracks and lichen.
"""

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.segment.detection import Box, box_overlap

_SIZE = (40, 24)
_BYTES = _SIZE[0] * _SIZE[1]
_MOST_LOOKS = 8  # of one stone: wet, dry, in infrared, and in the sun of different hours
_SAME_PLACE = 0.7
_SAME_THING = 0.45
_SAME_LIGHT = 0.7


def look_of(surface: Floats, mask: Mask) -> bytes:
    """`surface` has the lighting taken out already."""
    small = cv2.resize(surface * mask, _SIZE, interpolation=cv2.INTER_AREA)
    return bytes((small * (127 / (np.abs(small).max() + 1e-6))).astype(np.int8))


def is_same_thing(box: Box, look: bytes, known_box: Box, known_looks: bytes) -> bool:
    return (
        box_overlap(box, known_box) >= _SAME_PLACE and _likeness(look, known_looks) >= _SAME_THING
    )


def with_look(known_looks: bytes, look: bytes) -> bytes:
    new = len(known_looks) < _MOST_LOOKS * _BYTES and _likeness(look, known_looks) < _SAME_LIGHT
    return known_looks + look if new else known_looks


def _likeness(look: bytes, known_looks: bytes) -> float:
    """The best correlation, allowing for outlines that differ by a pixel."""
    own, known = (
        np.frombuffer(one, np.int8).reshape(-1, *_SIZE[::-1]).astype(np.float32)
        for one in (look, known_looks)
    )
    padded = np.pad(own[0], 1)
    return max(float(cv2.matchTemplate(padded, one, cv2.TM_CCORR_NORMED).max()) for one in known)
