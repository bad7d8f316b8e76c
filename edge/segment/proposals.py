"""Where in a frame an animal may be, by the cheap network."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.segment.detection import corner_overlaps
from edge.segment.framing import Framing, tiles_of
from edge.segment.prepare import normalised, resized

_SAME_BOX = 0.6
# Large things are few, so it costs little to judge them on less suspicion.
_LARGE, _LENIENCE = 0.15, 0.6
_SMALLEST = 2  # px of the decoded picture


class Proposal(NamedTuple):
    box: Floats  # left, top, right, bottom, in px of the photo
    score: float


def propose(
    network: Network[SegmenterManifest], picture: Picture, framing: Framing, least_score: float
) -> list[Proposal]:
    """Likeliest first."""
    found = []
    for tile in tiles_of(picture, framing):
        extent = tile.picture.width, tile.picture.height
        size = network.manifest.resize.size_for(*extent)
        boxes, scores = network.run(
            normalised(resized(tile.picture.pixels, size), network.manifest)
        )
        best = scores.max(1)
        large = (boxes[:, 2:] - boxes[:, :2]).max(1) > _LARGE * max(size)
        wanted = best >= least_score * np.where(large, _LENIENCE, 1)
        for box, score in zip(boxes[wanted], best[wanted], strict=True):
            corners = (box.reshape(2, 2) * extent / size).clip(0, extent)
            if (corners[1] - corners[0]).min() >= _SMALLEST and tile.holds(tile.in_photo(corners)):
                found.append(Proposal(tile.in_photo(corners).ravel(), float(score)))
    kept: list[Proposal] = []
    for proposal in sorted(found, key=lambda proposal: -proposal.score):
        others = np.reshape([other.box for other in kept], (-1, 4))
        if corner_overlaps(proposal.box, others).max(initial=0) < _SAME_BOX:
            kept.append(proposal)
    return kept
