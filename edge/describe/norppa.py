"""NORPPA's regions (Nepovinnykh et al., 2022): affine patches of the extracted pelage pattern."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.describe.cutout import CutOut
from edge.describe.keypoints import find_keypoints
from edge.describe.patches import sample_patches
from edge.describe.shapes import second_moment_shapes, upright
from edge.inference.manifest import AffNetManifest, PatternManifest
from edge.inference.model import Network

KEYPOINTS = 480
_STROKE = 2  # px, the mean width of the pattern's lines once it is rescaled
_SIGMAS = 1.3 * 2 ** (np.arange(6) / 2.5)
_REACH = 9  # sigmas
_RIDGE_SIGMAS = (2.0, 3.0, 4.5)
_PATTERN_SHARE = 0.3  # of the body


@dataclass(frozen=True)
class NorppaPatches:
    pattern: Network[PatternManifest] | None = None  # else the Sato filter
    affnet: Network[AffNetManifest] | None = None  # else second moments

    def __call__(self, body: CutOut) -> tuple[Floats, Floats]:
        """Points, in px of the cut-out, and their patches."""
        strokes = self.strokes(body)
        scale = float(np.clip(_STROKE / _mean_width(strokes), 0.25, 1))
        size = [max(1, round(side * scale)) for side in strokes.shape[::-1]]
        image = cv2.resize(strokes.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        keypoints = find_keypoints(image, np.ones(image.shape, bool), KEYPOINTS, _SIGMAS)
        centres, radii = keypoints[:, :2], _REACH * keypoints[:, 2]
        frames = radii[:, None, None] * np.eye(2, dtype=np.float32)
        if len(keypoints) and self.affnet:
            frames = frames @ upright(self.affnet.run(sample_patches(image, centres, frames))[0])
        elif len(keypoints):
            frames = frames @ second_moment_shapes(image, centres, radii)
        return centres / scale, sample_patches(image, centres, frames)

    def strokes(self, body: CutOut) -> Mask:
        if self.pattern is None:
            strength = _sato(tone_mapped(body))
            least = float(np.quantile(strength[body.mask], 1 - _PATTERN_SHARE))
        else:
            (chances,) = self.pattern.run(pattern_input(body, self.pattern.manifest))
            width, height = self.pattern.manifest.size_for(*body.mask.shape[::-1])
            strength = cv2.resize(chances[0, 0, :height, :width], body.mask.shape[::-1])
            least = self.pattern.manifest.threshold
        return np.asarray((strength > least) & body.mask)


def pattern_input(body: CutOut, manifest: PatternManifest) -> Floats:
    width, height = manifest.size_for(*body.mask.shape[::-1])
    image = np.zeros((1, 1, manifest.side, manifest.side), np.float32)
    image[0, 0, :height, :width] = cv2.resize(tone_mapped(body) * body.mask, (width, height))
    return image


def tone_mapped(body: CutOut) -> Floats:
    """Mantiuk et al. (2006), from 0 to 1. Outside the body it is flat."""
    filled = np.where(body.mask, body.grey, body.grey[body.mask].mean()) / np.float32(255)
    # The operator stretches its input to start at 0, whose logarithm would swamp the rest.
    radiance = np.pad(np.dstack([filled**2.2 + 1e-3] * 3), ((1, 1), (1, 1), (0, 0)), "edge")
    radiance[0, 0] = 0
    mapped = np.nan_to_num(cv2.createTonemapMantiuk(2.2, 0.7, 1).process(radiance))[1:-1, 1:-1, 0]
    darkest, brightest = np.quantile(mapped[body.mask], (0.005, 0.995))
    return np.asarray(((mapped - darkest) / (brightest - darkest + 1e-6)).clip(0, 1), np.float32)


def _sato(grey: Floats) -> Floats:
    """How much each pixel is like a bright line: the strongest downward curvature at any width."""
    responses = []
    for sigma in _RIDGE_SIGMAS:
        blurred = cv2.GaussianBlur(grey, (0, 0), sigma)
        xx, yy, xy = (cv2.Sobel(blurred, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
        responses.append((np.hypot((xx - yy) / 2, xy) - (xx + yy) / 2) * sigma**2)
    return np.asarray(np.max(responses, 0))


def _mean_width(strokes: Mask) -> float:
    """A long, thin shape's width is twice its area over its perimeter."""
    contours, _ = cv2.findContours(strokes.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return max(
        1.0,
        2
        * int(strokes.sum())
        / max(1.0, sum(cv2.arcLength(contour, True) for contour in contours)),
    )
