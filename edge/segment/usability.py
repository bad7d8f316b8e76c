"""Could a seal have been seen in this frame? If not, it is no evidence of an empty shore."""

import cv2
import numpy as np

from edge.arrays import Pixels
from edge.segment.prepare import resized

_SIZE = (160, 120)
_BANNER = 10  # rows at the top and bottom that may hold the camera's caption
_BLACK = 14
_WHITE = 248
_FAINTEST_DETAIL = 2.2  # grey levels


def why_unusable(pixels: Pixels) -> str | None:
    grey = cv2.cvtColor(resized(pixels, _SIZE), cv2.COLOR_RGB2GRAY)[_BANNER:-_BANNER].astype(
        np.float32
    )
    darker, middle, brightest = np.percentile(grey, (8, 50, 99))
    if brightest < _BLACK:
        return "black"
    if darker > _WHITE:
        return "blown out"
    detail = np.abs(cv2.blur(grey, (2, 2)) - cv2.blur(grey, (6, 6)))
    # A dim frame has faint detail too, but a seal can still be seen in it.
    if np.percentile(detail, 99) < _FAINTEST_DETAIL * min(1, 0.4 + middle / 100):
        return "black" if middle < 2 * _BLACK else "fog, or snow on the lens"
    return None
