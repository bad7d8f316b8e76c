"""Real correspondences: the same spot in two photos of one individual."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from edge.arrays import Floats, Integers
from edge.describe.cutout import pattern
from edge.describe.patches import sample_patches
from edge.match.verify import Keypoints, compare

from ..precision import fast_precision
from .network import HardNet
from .pairs import Correspondence, View

_STRANGERS = 40
_TWINS = 3
_LEAST_GAIN = 0.05  # weaker matches count here than a person is shown
_FEWEST_MATCHES = 20
_REACH = 32  # px over which the body counts as flat
_MISFIT = 6  # px
_MOST_PHOTOS = 12  # of one individual, since pairs grow with the square


class Mined(NamedTuple):
    same: list[Correspondence]  # the same keypoints on one individual
    twins: list[Correspondence]  # keypoints on two individuals that look and lie alike


def mine(network: HardNet, individuals: Sequence[Sequence[View]]) -> Mined:
    """Two photos of one individual count only if they agree better than strangers do."""
    views = [view for photos in individuals for view in photos[:_MOST_PHOTOS]]
    mined = Mined([], [])
    if len(individuals) == 1:
        return mined
    rng = np.random.default_rng(0)
    owners = np.repeat(range(len(individuals)), [len(seen[:_MOST_PHOTOS]) for seen in individuals])
    keypoints = [Keypoints(view.centres, _describe(network, view)) for view in views]
    by_chance, genuine = [], []
    for place, (view, query) in enumerate(zip(views, keypoints, strict=True)):
        strangers = rng.permutation(np.flatnonzero(owners != owners[place]))[:_STRANGERS]
        likenesses = (query.descriptors @ keypoints[other].descriptors.T for other in strangers)
        best = np.sort([likeness.max(1) for likeness in likenesses], 0)
        commonness = best[-1 - len(best) // 6]
        agreements = {
            other: compare(query, keypoints[other], commonness, _LEAST_GAIN) for other in strangers
        }
        by_chance += [agreement.evidence for agreement in agreements.values()]
        for other in sorted(agreements, key=lambda other: -agreements[other].evidence)[:_TWINS]:
            if len((match := agreements[other]).here) >= _FEWEST_MATCHES // 2:
                mined.twins.append((view.only(match.here), views[other].only(match.there)))
        for other in np.flatnonzero(owners[:place] == owners[place]):
            genuine.append(
                (view, views[other], compare(query, keypoints[other], commonness, _LEAST_GAIN))
            )
    least = np.percentile(by_chance, 98)
    for first, second, match in genuine:
        if match.evidence > least:
            here, there = first.centres[match.here], second.centres[match.there]
            rows, places = _carried(first.centres, here, there)
            if len(rows) >= _FEWEST_MATCHES:
                anchors = first.only(rows)
                mined.same.append((anchors, replace(second, centres=places, frames=anchors.frames)))
    return mined


def _carried(points: Floats, here: Floats, there: Floats) -> tuple[Integers, Floats]:
    """Which points lie among well-fitting matches, and where those put them on the other body.

    This adds the keypoints that the descriptor failed to match, which it has most to learn from.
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
