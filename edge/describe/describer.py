"""The describe stage: a seal's outline in, and the descriptors of its fur out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.cutout import STANDARD_SIZE, CutOut, cut_out, pattern
from edge.describe.features import Description, Features
from edge.describe.keypoints import trunk_keypoints
from edge.describe.patches import sample_patches, upright_frames
from edge.describe.posture import posture_of
from edge.describe.quality import LEAST, NO_PATTERN, TOO_SMALL, grade_of, measure_fur, measure_size
from edge.inference.manifest import HardNetManifest, PostureManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.media.video import read_frames
from edge.vocabulary import View

KEYPOINTS = 300
REVISION = 3  # stored with each result. Descriptors of different revisions are never compared
_ENOUGH = 0.75 * STANDARD_SIZE  # finer pixels add nothing that the patches can see
_FEWEST_KEYPOINTS = 12
_BATCH = 25  # patches; so few stay in the processor's cache from layer to layer
Wanted = tuple[int, Floats]  # a frame's number, and an outline in it
Sampler = Callable[[CutOut], tuple[Floats, Floats]]  # points, with a patch or descriptor for each


def pattern_patches(body: CutOut) -> tuple[Floats, Floats]:
    markings = pattern(body.grey, body.mask)
    keypoints = trunk_keypoints(markings, body.mask, KEYPOINTS)
    return keypoints[:, :2], sample_patches(markings, keypoints[:, :2], upright_frames(keypoints))


def embed(network: Network[HardNetManifest], patches: Floats) -> Floats:
    batches = (patches[start : start + _BATCH] for start in range(0, len(patches), _BATCH))
    return np.concatenate([network.run(batch)[0] for batch in batches])


@dataclass(frozen=True)
class Describer:
    sample: Sampler
    network: Network[HardNetManifest] | None  # None where `sample` gives descriptors
    posture: Network[PostureManifest]
    compact: bool  # the methods that are there for comparison suffer from four bits a value

    def __call__(self, picture: Picture, outline: Floats) -> Description:
        """`outline` is in px of the full-size photo."""
        if hopeless := _too_small(outline):
            return hopeless
        reduction = float(picture.reduction.mean())
        body = cut_out(picture.pixels, outline * picture.reduction)
        if not body.mask[::2, ::2].any():
            return Description(None, TOO_SMALL, 0)
        measures, view = self.measure(body, _size_of(outline))
        grade, flaw = grade_of(measures)
        if grade < LEAST:
            return Description(None, flaw, grade, view)
        points, sampled = self.sample(body)
        if len(points) < _FEWEST_KEYPOINTS:
            return Description(None, NO_PATTERN, 0, view)
        descriptors = embed(self.network, sampled) if self.network else sampled
        origin = (body.origin[0] / reduction, body.origin[1] / reduction)
        features = Features.of(points, descriptors, body.scale * reduction, origin, self.compact)
        return Description(features, flaw, grade, view)

    def measure(self, body: CutOut, size: float) -> tuple[dict[str, float], View]:
        """All that the grade rests on, and the view."""
        mask = np.ascontiguousarray(body.mask[::2, ::2])
        grey = cv2.resize(body.grey, mask.shape[::-1], interpolation=cv2.INTER_LINEAR)
        posture = posture_of(self.posture, grey, mask)
        return measure_size(size) | measure_fur(grey, mask, posture.whole), posture.view


def describe_photo(describer: Describer, path: Path, wanted: Sequence[Wanted]) -> list[Description]:
    """The photo is decoded only as finely as its seals need, and not at all for distant ones."""
    described = [_too_small(outline) for _, outline in wanted]
    large = {place: seal for place, seal in enumerate(wanted) if not described[place]}
    if large:
        smallest = min(_size_of(outline) for _, outline in large.values())
        only = {frame for frame, _ in large.values()}
        for shown, picture in read_frames(path, scale=_ENOUGH / smallest, only=only):
            for place, (frame, outline) in large.items():
                if frame == shown:
                    described[place] = describer(picture, outline)
    return [seal or Description(flaw="its frame cannot be read") for seal in described]


def _size_of(outline: Floats) -> float:
    return float(cv2.contourArea(outline.astype(np.float32)) ** 0.5)


def _too_small(outline: Floats) -> Description | None:
    grade, flaw = grade_of(measure_size(_size_of(outline)))
    return Description(None, flaw, grade) if grade < LEAST else None
