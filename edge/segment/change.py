"""Has anything happened between two frames of a fixed camera?

Light and water never stand still. So a change is allowed only as far as changes at that place
have already proved harmless, by the segmenter seeing the same before and after them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Floats
from edge.media.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.framing import Framing
from edge.segment.prepare import resized

GLIMPSE = 320  # px; a seal of 3% of the frame is ten of them long
_BLURS = (3, 9, 27)  # px. Each two make a band, and broader changes are light
_FAINTEST = 0.06  # change in log brightness that is noticed where all has been still
_SHADOW = 0.15
_MARKED = 0.5
_SPREADS = 5.0
_PEAK = 1.15
_NEIGHBOURHOOD = (25, 9)  # wide, as waves are
_LIGHT = 0.4  # a larger change of the whole frame can change what the segmenter sees


@dataclass(frozen=True)
class Glimpse:
    bands: Floats  # bands x height x width
    brightness: float
    window: Floats  # its two corners, in px of the photo

    @staticmethod
    def of(picture: Picture, framing: Framing) -> "Glimpse":
        window = np.reshape(framing.region, (2, 2)) * (picture.width, picture.height)
        (left, top), (right, bottom) = (window * picture.reduction).astype(int)
        extent = window[1] - window[0]
        width, height = (
            np.maximum(1, extent * GLIMPSE / framing.tile_side / extent.max()).astype(int).tolist()
        )
        grey = cv2.cvtColor(picture.pixels[top : bottom + 1, left : right + 1], cv2.COLOR_RGB2GRAY)
        grey = resized(grey, (width, height)).astype(np.float32)
        # The offset keeps the noise of shadows small, and follows the light so as to cancel it.
        log = cv2.log(grey + _SHADOW * float(grey.mean()) + 1)
        blurred = np.array([cv2.blur(log, (side, side)) for side in _BLURS])
        return Glimpse(blurred[:-1] - blurred[1:], float(log.mean()), window)

    @cached_property
    def leeway(self) -> Floats:
        """Strong markings change most when the light does, or the camera trembles."""
        return np.array(
            [_FAINTEST + _MARKED * cv2.dilate(np.abs(band), np.ones((5, 5))) for band in self.bands]
        )


class Tolerance:
    """How much each part of one camera's view may change."""

    def __init__(self) -> None:
        self._allowed: Floats | float = 0.0

    def excess(self, before: Glimpse, after: Glimpse) -> float:
        """The greatest change, as a multiple of what is allowed at its place."""
        if not np.array_equal(before.window, after.window):
            return 1.0
        local = np.abs(after.bands - before.bands) / (self._allowed + before.leeway)
        return max(float(local.max()), min(1, abs(before.brightness - after.brightness) / _LIGHT))

    def learn(self, before: Glimpse, after: Glimpse, animals: Iterable[Detection]) -> None:
        """From two frames that show the same animals, whose own stirring is left out."""
        if not np.array_equal(before.window, after.window):
            self._allowed = 0.0
            return
        change = np.abs(after.bands - before.bands)
        scale = change.shape[2] / (after.window[1, 0] - after.window[0, 0])
        elsewhere = np.ones(change.shape[1:], np.float32)
        for animal in animals:
            corners = (
                np.array([animal.outline.min(0), animal.outline.max(0)]) - after.window[0]
            ) * scale
            (left, top), (right, bottom) = (
                (corners + np.array([[-0.5], [0.5]]) * _BLURS[-1]).clip(0).astype(int)
            )
            elsewhere[top:bottom, left:right] = 0
        reach = np.ones(_NEIGHBOURHOOD[::-1], np.uint8)
        allowed = [
            np.maximum(
                _SPREADS * np.sqrt(cv2.blur(band * band, _NEIGHBOURHOOD).clip(0)),
                _PEAK * cv2.dilate(band, reach),
            )
            for band in change * elsewhere
        ]
        self._allowed = np.maximum(self._allowed, allowed) * elsewhere
