"""The animals that HardNet learns from: folders of cut-outs, and rendered ringed seals."""

import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from edge.arrays import Pixels
from edge.describe.cutout import cut_out, pattern
from edge.describe.keypoints import find_keypoints, trunk
from edge.errors import EdgeError, stopping_at
from edge.media.cut_outs import outline_on_black
from edge.media.listing import find_photos
from edge.media.pixels import read_picture
from edge.render.portrait import render_portrait
from edge.render.seal import TRAINING_INDIVIDUALS

from .pairs import View

Individuals = list[list[View]]
_KEYPOINTS = 500
_FEWEST_KEYPOINTS = 30


def is_held_out(individual: str, share: float) -> bool:
    return zlib.crc32(individual.encode(errors="replace")) % 100 < 100 * share


def read_individuals(folder: Path, held_out: float) -> Individuals:
    """A subfolder is one individual, and so is a photo that lies in `folder` itself."""
    individuals: dict[str, list[View]] = defaultdict(list)
    for path in find_photos([folder]):
        name = path.relative_to(folder).parts[0]
        if not is_held_out(name, held_out):
            with stopping_at(path):
                individuals[name] += _views(read_picture(path, 1200).pixels)
    if not any(individuals.values()):
        raise EdgeError(f"{folder} holds no photo with a pattern to learn from")
    return [views for views in individuals.values() if views]


def render_individuals() -> Individuals:
    individuals = []
    for individual in TRAINING_INDIVIDUALS:
        rng = np.random.default_rng(individual)
        photos = [render_portrait(individual, bool(individual % 2), 0.75, rng) for _ in range(4)]
        individuals.append([view for photo in photos for view in _views(photo)])
    return individuals


def _views(pixels: Pixels) -> list[View]:
    body = cut_out(pixels, outline_on_black(pixels))
    keypoints = find_keypoints(pattern(body.grey, body.mask), trunk(body.mask), _KEYPOINTS)
    return [View.at(body.grey, body.mask, keypoints)] if len(keypoints) >= _FEWEST_KEYPOINTS else []
