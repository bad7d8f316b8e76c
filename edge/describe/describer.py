"""The describe stage: a seal's outline in, and the descriptors of its fur out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.cutout import STANDARD_SIZE, CutOut, cut_out, pattern
from edge.describe.features import Description, Features
from edge.describe.keypoints import find_keypoints, trunk
from edge.describe.patches import sample_patches, upright_frames
from edge.describe.quality import why_unidentifiable
from edge.inference.manifest import HardNetManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.media.video import read_frames

KEYPOINTS = 400
REVISION = 1  # stored with each result. Descriptors of different revisions are never compared
_FEWEST_KEYPOINTS = 12
_BATCH = 25  # patches; so few stay in the processor's cache from layer to layer
Wanted = tuple[int, Floats]  # a frame's number, and an outline in it
Sampler = Callable[[CutOut], tuple[Floats, Floats]]  # points, with a patch or descriptor for each


def pattern_patches(body: CutOut) -> tuple[Floats, Floats]:
    markings = pattern(body.grey, body.mask)
    keypoints = find_keypoints(markings, trunk(body.mask), KEYPOINTS)
    return keypoints[:, :2], sample_patches(markings, keypoints[:, :2], upright_frames(keypoints))


def embed(network: Network[HardNetManifest], patches: Floats) -> Floats:
    batches = (patches[start : start + _BATCH] for start in range(0, len(patches), _BATCH))
    return np.concatenate([network.run(batch)[0] for batch in batches])


@dataclass(frozen=True)
class Describer:
    sample: Sampler
    network: Network[HardNetManifest] | None  # None where the sampler gives descriptors

    def __call__(self, picture: Picture, outline: Floats) -> Description:
        """`outline` is in px of the full-size photo."""
        reduction = float(picture.reduction.mean())
        body = cut_out(picture.pixels, outline * picture.reduction)
        if reason := why_unidentifiable(body):
            return Description(declined=reason)
        points, found = self.sample(body)
        if len(points) < _FEWEST_KEYPOINTS:
            return Description(declined="no pattern shows")
        descriptors = embed(self.network, found) if self.network else found
        origin = (body.origin[0] / reduction, body.origin[1] / reduction)
        return Description(Features.of(points, descriptors, body.scale * reduction, origin))


def describe_photo(describer: Describer, path: Path, wanted: Sequence[Wanted]) -> list[Description]:
    """The photo is decoded only as finely as its smallest seal needs."""
    smallest = min(cv2.contourArea(outline.astype(np.float32)) for _, outline in wanted) ** 0.5
    frames = read_frames(
        path, scale=STANDARD_SIZE / max(smallest, 1), only={frame for frame, _ in wanted}
    )
    described = {
        place: describer(picture, outline)
        for decoded, picture in frames
        for place, (frame, outline) in enumerate(wanted)
        if frame == decoded
    }
    missing = Description(declined="its frame cannot be read")
    return [described.get(place, missing) for place in range(len(wanted))]
