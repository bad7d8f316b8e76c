"""Real correspondences: the same spot in two photos of one individual."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import torch

from edge.arrays import Floats, Integers
from edge.describe.cutout import pattern
from edge.describe.patches import sample_patches
from edge.match.verify import consistent

from ..precision import fast_precision
from .network import HardNet
from .pairs import Correspondence, View

_FEWEST_MATCHES = 25  # different individuals seldom reach this
_REACH = 32  # px over which the body counts as flat
_MISFIT = 6  # px
_MOST_PHOTOS = 12  # of one individual, since pairs grow with the square


def mine(network: HardNet, photos: Sequence[View]) -> Iterator[Correspondence]:
    """Verified matches between each two photos of one individual."""
    described = [(view, _describe(network, view)) for view in photos[:_MOST_PHOTOS]]
    for (first, first_descriptors), (second, second_descriptors) in combinations(described, 2):
        similarity = first_descriptors @ second_descriptors.T
        nearest = similarity.argmax(1)
        mutual = np.flatnonzero(similarity.argmax(0)[nearest] == np.arange(len(nearest)))
        kept = mutual[consistent(first.centres[mutual], second.centres[nearest[mutual]])]
        if len(kept) >= _FEWEST_MATCHES:
            rows, places = _carried(
                first.centres, first.centres[kept], second.centres[nearest[kept]]
            )
            if len(rows) >= _FEWEST_MATCHES:
                anchors = replace(first, centres=first.centres[rows], frames=first.frames[rows])
                yield anchors, replace(second, centres=places, frames=anchors.frames)


def _carried(points: Floats, here: Floats, there: Floats) -> tuple[Integers, Floats]:
    """Which points lie among well-fitting matches, and where those put them on the other body.

    This adds the spots that the descriptor failed to match, which it has most to learn from.
    """
    offsets = here - points[:, None]
    weights = np.exp(-(offsets**2).sum(2) / (2 * _REACH**2))
    terms = np.dstack([np.ones(offsets.shape[:2]), offsets / _REACH])
    for _ in range(3):
        weighted = (terms * weights[..., None]).transpose(0, 2, 1)
        spread = np.linalg.inv(weighted @ terms + 1e-3 * np.eye(3))
        affine = spread @ weighted @ there
        misfit = np.linalg.norm(terms @ affine - there, axis=2)
        weights = weights / (1 + (misfit / _MISFIT) ** 4)
    rows = np.flatnonzero((weights.sum(1) > 2) & (spread[:, 0, 0] < 0.6))
    return rows, affine[rows, 0].astype(np.float32)


def _describe(network: HardNet, view: View) -> Floats:
    markings = pattern(view.grey.astype(np.float32), view.mask)
    patches = torch.from_numpy(sample_patches(markings, view.centres, view.frames))
    device = next(network.parameters()).device
    with torch.no_grad(), fast_precision(device):
        return np.asarray(network(patches.to(device)).cpu())
