"""Where in a frame an animal may be, by the cheap network."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.segment.detection import corner_overlaps
from edge.segment.framing import Framing, tiles_of
from edge.segment.prepare import normalised, resized

_SAME_BOX = 0.6
_FAINTEST = 0.12  # score
# Shares of the least score. Large things are few, so it costs little to judge them on less
# suspicion. A small thing may still make up its score at a closer look.
_LARGE_LENIENCE, _SMALL_LENIENCE = 0.6, 0.8
LARGE = 0.15  # of the frame's longer side
_SMALLEST = 2  # px of the decoded picture
# The network is surest of things that are some 64 px long.
_CLOSE_SIDE, _CLOSE_REACH = 128, 2  # px of a closer look, and lengths of the thing in it
_SAME_THING = 0.25  # overlap of a box with that of a close look


class Proposal(NamedTuple):
    box: Floats  # left, top, right, bottom, in px of the photo
    score: float

    def share_of(self, picture: Picture) -> float:
        """Its longer side against the frame's."""
        left, top, right, bottom = self.box.tolist()
        return float(max(right - left, bottom - top) / max(picture.width, picture.height))


def propose(
    network: Network[SegmenterManifest], picture: Picture, framing: Framing
) -> list[Proposal]:
    """Likeliest first."""
    found: list[Proposal] = []
    for tile in tiles_of(picture, framing):
        extent = tile.picture.width, tile.picture.height
        pixels = resized(tile.picture.pixels, network.manifest.resize.size_for(*extent))
        boxes, scores = _boxes_in(network, pixels)
        corners = (boxes.reshape(-1, 2, 2) * extent).clip(0, extent)
        wanted = (scores >= _FAINTEST) & ((corners[:, 1] - corners[:, 0]).min(1) >= _SMALLEST)
        wanted &= tile.holds(corners := tile.in_photo(corners))
        found += map(Proposal, corners[wanted].reshape(-1, 4), scores[wanted].tolist())
    if not found:
        return []
    boxes = np.array([proposal.box for proposal in found])
    boxes[:, 2:] -= boxes[:, :2]
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), [proposal.score for proposal in found], 0, _SAME_BOX)
    return [found[place] for place in kept]


def may_be_worth_judging(picture: Picture, proposal: Proposal, least_score: float) -> bool:
    lenience = _LARGE_LENIENCE if proposal.share_of(picture) > LARGE else _SMALL_LENIENCE
    return proposal.score >= lenience * least_score


def is_worth_judging(
    network: Network[SegmenterManifest], picture: Picture, proposal: Proposal, least_score: float
) -> bool:
    """A closer look costs a tenth of the judge's quickest, and rules out most small stones."""
    if proposal.share_of(picture) > LARGE or proposal.score >= 2 * least_score:
        return True
    return proposal.score + _closer_score(network, picture, proposal.box) >= 2 * least_score


def _closer_score(network: Network[SegmenterManifest], picture: Picture, box: Floats) -> float:
    """The network's score for one thing, when that fills half of its view."""
    corners = box.reshape(2, 2) * picture.reduction
    extent = np.array(picture.pixels.shape[1::-1])
    sides = np.minimum(np.ceil(_CLOSE_REACH * (corners[1] - corners[0]).max()), extent).astype(int)
    left, top = start = (corners.mean(0) - sides / 2).clip(0, extent - sides).astype(int)
    part = picture.pixels[top : top + sides[1], left : left + sides[0]]
    boxes, scores = _boxes_in(network, resized(part, (_CLOSE_SIDE, _CLOSE_SIDE)))
    same = corner_overlaps(((corners - start) / sides).ravel(), boxes) > _SAME_THING
    return float(scores[same].max(initial=0))


def _boxes_in(network: Network[SegmenterManifest], pixels: Pixels) -> tuple[Floats, Floats]:
    """As shares of the width and height, each with the score of its likeliest class."""
    boxes, scores = network.run(normalised(pixels, network.manifest))
    return boxes / np.tile(pixels.shape[1::-1], 2), scores.max(1)
