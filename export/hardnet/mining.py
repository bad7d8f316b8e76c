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
            yield _rows(first, kept), _rows(second, nearest[kept])


def _describe(network: HardNet, view: View) -> Floats:
    markings = pattern(view.grey.astype(np.float32), view.mask)
    patches = torch.from_numpy(sample_patches(markings, view.centres, view.frames))
    device = next(network.parameters()).device
    with torch.no_grad(), fast_precision(device):
        return np.asarray(network(patches.to(device)).cpu())


def _rows(view: View, rows: Integers) -> View:
    return replace(view, centres=view.centres[rows], frames=view.frames[rows])
