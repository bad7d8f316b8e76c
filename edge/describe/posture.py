"""How a seal lies: which way it faces, and whether its whole flank shows."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.inference.manifest import PostureManifest
from edge.inference.model import Network
from edge.vocabulary import View

WIDTH, HEIGHT = 96, 64
_SURE_OF_SIDE = 0.4  # log-odds
_LEAST_WHOLE = -2.5


class Posture(NamedTuple):
    """Both are log-odds."""

    faces_left: float
    whole: float

    @property
    def view(self) -> View:
        """A seal on its belly that faces left shows its left side."""
        if abs(self.faces_left) < _SURE_OF_SIDE or self.whole < _LEAST_WHOLE:
            return "unknown"
        return "left" if self.faces_left > 0 else "right"


def posture_of(network: Network[PostureManifest], grey: Floats, mask: Mask) -> Posture:
    (logits,) = network.run(thumbnail(grey, mask)[None])
    return Posture(*logits[0].tolist())


def thumbnail(grey: Floats, mask: Mask) -> Floats:
    """2 x HEIGHT x WIDTH: the silhouette, and the shading inside it. The shape is kept."""
    inside = mask.view(np.uint8)
    x, y, width, height = cv2.boundingRect(inside)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(grey, mask=inside))
    scale = min((WIDTH - 4) / width, (HEIGHT - 4) / height)
    across, down = max(1, round(width * scale)), max(1, round(height * scale))
    silhouette, shading = (
        cv2.resize(layer[y : y + height, x : x + width], (across, down), None, 0, 0, cv2.INTER_AREA)
        for layer in (mask.astype(np.float32), grey * mask)
    )
    layers = np.zeros((2, HEIGHT, WIDTH), np.float32)
    left, top = (WIDTH - across) // 2, (HEIGHT - down) // 2
    layers[:, top : top + down, left : left + across] = (
        silhouette,
        (shading - mean * silhouette) / (2 * spread + 4),
    )
    return layers
