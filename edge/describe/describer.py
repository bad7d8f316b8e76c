"""The describe stage: a seal's outline in, and the descriptors of its fur out."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.cutout import STANDARD_SIZE, cut_out, pattern
from edge.describe.features import Description, Features
from edge.describe.keypoints import find_keypoints, trunk
from edge.describe.patches import sample_patches, upright_frames
from edge.describe.quality import why_unidentifiable
from edge.inference.manifest import HardNetManifest
from edge.inference.model import Network
from edge.intake.pixels import Picture
from edge.intake.video import read_frames

KEYPOINTS = 400
# Stored with each result. Descriptors made with other settings are never compared.
SETTINGS = {"size": STANDARD_SIZE, "keypoints": KEYPOINTS, "revision": 1}
_FEWEST_KEYPOINTS = 12
_BATCH = 50  # patches; so few stay in the processor's cache from layer to layer
Wanted = tuple[int, Floats]  # a frame's number, and an outline in it


class Patches(NamedTuple):
    patches: Floats  # N x 1 x 32 x 32
    points: Floats  # these three are as in `Features`
    scale: float
    origin: tuple[float, float]


def patches_of(picture: Picture, outline: Floats) -> Patches | str:
    """Or why the seal has none worth describing. `outline` is in px of the full-size photo."""
    reduction = float(picture.reduction.mean())
    body = cut_out(picture.pixels, outline * picture.reduction)
    if reason := why_unidentifiable(body):
        return reason
    markings = pattern(body.grey, body.mask)
    keypoints = find_keypoints(markings, trunk(body.mask), KEYPOINTS)
    if len(keypoints) < _FEWEST_KEYPOINTS:
        return "no pattern shows"
    patches = sample_patches(markings, keypoints[:, :2], upright_frames(keypoints))
    origin = (body.origin[0] / reduction, body.origin[1] / reduction)
    return Patches(patches, keypoints[:, :2], body.scale * reduction, origin)


class Describer:
    def __init__(self, network: Network[HardNetManifest]) -> None:
        self._network = network
        self.manifest = network.manifest

    def __call__(self, picture: Picture, outline: Floats) -> Description:
        found = patches_of(picture, outline)
        if isinstance(found, str):
            return Description(declined=found)
        return Description(
            Features.of(found.points, self.embed(found.patches), found.scale, found.origin)
        )

    def embed(self, patches: Floats) -> Floats:
        batches = (patches[start : start + _BATCH] for start in range(0, len(patches), _BATCH))
        return np.concatenate([self._network.run(batch)[0] for batch in batches])


def describe_photo(describer: Describer, path: Path, wanted: Sequence[Wanted]) -> list[Description]:
    """The photo is decoded only as finely as its smallest seal needs."""
    smallest = min(cv2.contourArea(outline.astype(np.float32)) for _, outline in wanted) ** 0.5
    frames = read_frames(
        path, scale=STANDARD_SIZE / max(smallest, 1), only={frame for frame, _ in wanted}
    )
    described = {
        place: describer(picture, outline)
        for number, picture in frames
        for place, (frame, outline) in enumerate(wanted)
        if frame == number
    }
    return [
        described.get(place, Description(declined="its frame cannot be read"))
        for place in range(len(wanted))
    ]
