"""The pictures that an export is checked on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from edge.errors import stopping_at
from edge.media.pixels import Picture, read_picture
from edge.render.scene import render_scene
from edge.render.seal import Pose, render_seal

_SCENES = (((1024, 768), 0), ((1280, 720), 1), ((600, 800), 1), ((333, 251), 2), ((1500, 620), 4))


def rendered_pictures() -> Iterator[Picture]:
    """Several sizes and shapes, with none, one and many seals."""
    yield Picture.of(np.random.default_rng(0).integers(80, 100, (480, 640, 3), np.uint8))
    for site, (size, count) in enumerate(_SCENES):
        rng = np.random.default_rng(site)
        length = int(0.7 * size[0] / max(1, count))
        seals = [render_seal(seed, Pose.random(rng), length, rng) for seed in range(count)]
        yield Picture.of(render_scene(site, size, seals, rng).pixels)


def users_pictures(paths: Sequence[Path], most: int) -> list[Picture]:
    """Spread evenly over the list."""
    pictures = []
    places = np.linspace(0, len(paths) - 1, min(most, len(paths))).round().astype(int)
    for place in np.unique(places):
        with stopping_at(paths[place]):
            pictures.append(read_picture(paths[place], longest=1400))
    return pictures
