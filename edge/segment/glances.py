"""Whether a thing is still there, by its pixels alone. This costs far less than judging it."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.media.pixels import Picture
from edge.segment.prepare import resized

_GLANCE = 32  # px along each side of a glance, and the square root of a body's area in px
_RIM = 0.08  # of a body's longer side, so that its edge is in view
_STRONG = 8  # grey levels
_KNOCK = 0.05  # of the frame's longer side, by which a camera may be knocked aside


def glance(picture: Picture, window: Floats) -> Floats:
    """A unit vector that does not change with the brightness, or with its slope."""
    left, top, right, bottom = (window * np.tile(picture.reduction, 2)).round().astype(int)
    stride = max(1, min(right - left, bottom - top) // (3 * _GLANCE))
    part: Pixels = picture.pixels[top:bottom:stride, left:right:stride, 1]
    detail = _detail(cv2.resize(part, (_GLANCE, _GLANCE), interpolation=cv2.INTER_AREA)).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-3))


@dataclass(frozen=True, eq=False)
class Body:
    """A close view of an animal, without the birds, waves and shadows round it."""

    detail: Floats
    inside: Floats  # 1 on the animal and its edge. The ground would stay if the animal left
    view: Floats  # its left, top, right and bottom in the photo

    @staticmethod
    def of(picture: Picture, box: Floats, mask: Pixels, window: Floats) -> "Body":
        """`mask` is the animal's, from 0 to 255, over `window`."""
        view = _widened(box, _RIM * (box[2:] - box[:2]).max(), picture)
        sides = view[2:] - view[:2]
        detail = _view(picture, view, sides * _GLANCE / sides.prod() ** 0.5)
        size, to_mask = detail.shape[::-1], mask.shape[::-1] / (window[2:] - window[:2])
        move = np.column_stack([np.diag(sides / size * to_mask), (view[:2] - window[:2]) * to_mask])
        inside = cv2.warpAffine(mask, move, size, flags=cv2.WARP_INVERSE_MAP) > 127
        return Body(detail, cv2.dilate(inside.astype(np.float32), np.ones((3, 3))), view)

    def find_in(self, picture: Picture) -> tuple[float, tuple[float, float]]:
        """The correlation where it fits best, and the shift to there in px of the photo."""
        sides = self.view[2:] - self.view[:2]
        scale = np.array(self.detail.shape[::-1]) / sides
        # A small body that is sought far and wide is found by chance.
        reach = min(_KNOCK * max(picture.width, picture.height), sides.min())
        area = _widened(self.view, reach, picture)
        searched = _view(picture, area, (area[2:] - area[:2]) * scale)
        body = self.detail * self.inside
        energies = cv2.matchTemplate(searched**2, self.inside, cv2.TM_CCORR).clip(0)
        lengths = np.sqrt(energies) * np.linalg.norm(body) + 1
        fits = cv2.matchTemplate(searched, body, cv2.TM_CCORR) / lengths
        # A thin body alone fits many a ripple, so the ground round it must fit too.
        fits = np.minimum(fits, cv2.matchTemplate(searched, self.detail, cv2.TM_CCOEFF_NORMED))
        _, best, _, place = cv2.minMaxLoc(fits)
        steps = (place - (self.view[:2] - area[:2]) * scale).round()
        return best, tuple((steps / scale).tolist())


def _widened(box: Floats, margin: float, picture: Picture) -> Floats:
    wider = box + margin * np.array([-1, -1, 1, 1])
    return np.asarray(wider.clip(0, (picture.width, picture.height) * 2))


def _view(picture: Picture, box: Floats, size: Floats) -> Floats:
    corners = box.reshape(2, 2) * picture.reduction
    (left, top), (right, bottom) = corners[0].astype(int), np.ceil(corners[1]).astype(int)
    part = resized(
        picture.pixels[top:bottom, left:right], size.round().clip(1).astype(int).tolist()
    )
    return _detail(part[..., 1])


def _detail(grey: Pixels) -> Floats:
    """Strong edges are damped, or a caption or a rim of snow would fit after the seal has left."""
    levels = grey.astype(np.float32)
    detail = cv2.GaussianBlur(levels, (3, 3), 0) - cv2.blur(levels, (11, 11))
    return np.asarray(_STRONG * np.tanh(detail / _STRONG))
