"""HotSpotter's matching (Crall et al., 2013): one-against-many votes, then a homography."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

from edge.describe.features import Features
from edge.describe.hotspotter import KEYPOINTS
from edge.match.gallery import IndexedGallery, Load, Match
from edge.match.index import is_first
from edge.match.verify import Keypoints

_VOTES = 4
_CELLS = 24
_VERIFIED_INDIVIDUALS = 40
_COMPARED = 300  # keypoints, where two photos are compared alone
_SLACK = 0.06  # of the cut-out's diagonal
_LEAST_CHANCE = 0.15


class HotSpotter(IndexedGallery):
    def __init__(self, load: Load, file: Path | None) -> None:
        super().__init__(load, 128, KEYPOINTS, file, precise=True)  # histograms differ little

    def _keypoints(self, features: Features) -> Keypoints:
        """Any two histograms are alike, so for verification their common part is taken off."""
        centred = features.descriptors[:_COMPARED]
        centred -= centred.sum(0) / max(1, len(centred))
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6)
        return Keypoints(features.points[:_COMPARED], centred)

    def _search(self, query: Features, most: int, left_out: Collection[int]) -> list[Match]:
        descriptors = query.descriptors
        cosines, neighbours = self._index.nearest(descriptors, _VOTES + 1, _CELLS, left_out)
        distances = np.sqrt(1 - cosines)
        weights = (
            (distances[:, -1:] - distances) * is_first(self._owners(neighbours)) * (neighbours >= 0)
        )
        votes: dict[int, float] = defaultdict(float)
        for individual, weight in zip(
            self._owners(neighbours).ravel(), weights.ravel(), strict=True
        ):
            votes[individual] += weight
        best = set(sorted(votes, key=votes.__getitem__, reverse=True)[:_VERIFIED_INDIVIDUALS])
        shortlist = [
            photo
            for photo in np.unique(neighbours[weights > 0]).tolist()
            if self.individuals[photo] in best
        ]
        matches = []
        for photo, other in self._loaded(shortlist, left_out, most):
            rows, ranks = np.nonzero((neighbours == photo) & (weights > 0))
            inliers = np.zeros(len(rows), bool)
            if len(rows) >= 4:
                there = other.points[(descriptors[rows] @ other.descriptors.T).argmax(1)]
                slack = _SLACK * float(np.hypot(*np.ptp(other.points, axis=0)))
                _, fitting = cv2.findHomography(
                    query.points[rows], there, cv2.RANSAC, slack, maxIters=300
                )
                inliers = inliers if fitting is None else fitting[:, 0] > 0
            matches.append(
                Match(photo, float(weights[rows, ranks][inliers].sum()), int(inliers.sum()))
            )
        return self._against_chance(matches, _LEAST_CHANCE, 1.5)
