"""NORPPA's matching: cosine distance between Fisher vectors, re-ranked by a homography."""

from collections.abc import Collection, Mapping

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.features import Features
from edge.describe.norppa import KEYPOINTS
from edge.match.fisher import MOST_SAMPLES, Codebook, FisherVector
from edge.match.gallery import Gallery, Load, Match

_RERANKED = 40
_BEST_SHARE = 0.1
_SLACK = 0.15  # of the radius of a seal's keypoints
_LEAST_CHANCE = 0.05


class Norppa(Gallery):
    def __init__(self, load: Load, dimensions: int) -> None:
        super().__init__(load, dimensions)
        self._vectors: dict[int, FisherVector] = {}
        self._fitted_to = 0

    def _update(self, added: Mapping[int, int], removed: Collection[int]) -> None:
        """The codebook is fitted anew whenever the catalogue has doubled."""
        if len(self.individuals) > 2 * self._fitted_to:
            added, self._fitted_to = dict(sorted(self.individuals.items())), len(self.individuals)
            step = 1 + len(added) * KEYPOINTS // MOST_SAMPLES
            self._codebook = Codebook(
                np.concatenate(
                    [self._descriptors_of(photo)[photo % step :: step] for photo in added]
                )
            )
        for photo in removed:
            self._vectors.pop(photo, None)
        self._vectors |= {
            photo: self._codebook.encode(self._descriptors_of(photo)) for photo in added
        }

    def _search(self, query: Features, most: int, left_out: Collection[int]) -> list[Match]:
        encoded = self._codebook.dense(self._codebook.encode(query.descriptors))
        distances = {
            photo: float(
                np.clip(
                    1 - np.vdot(encoded[vector.gaussians], vector.values.astype(np.float32)),
                    1e-3,
                    1,
                )
            )
            for photo, vector in self._vectors.items()
            if photo not in left_out
        }
        matches = []
        for photo, other in self._loaded(
            sorted(distances, key=distances.__getitem__)[:_RERANKED], left_out, most
        ):
            inliers = _inliers(query, other)
            # The paper's score is distance ** inliers, least first. This is minus its logarithm.
            matches.append(Match(photo, -inliers * float(np.log(distances[photo])), inliers))
        return self._against_chance(matches, _LEAST_CHANCE, 1.5)


def _inliers(query: Features, other: Features) -> int:
    cosines = query.descriptors @ other.descriptors.T
    here = np.argsort(-cosines.max(1))[: max(4, int(_BEST_SHARE * len(cosines)))]
    first, second = _unit(query.points)[here], _unit(other.points)[cosines[here].argmax(1)]
    _, fitting = cv2.findHomography(first, second, cv2.RANSAC, _SLACK, maxIters=300)
    return 0 if fitting is None else int(fitting.sum())


def _unit(points: Floats) -> Floats:
    centred = points - points.mean(0)
    return np.asarray(centred / max(1, np.linalg.norm(centred, axis=1).max()))
