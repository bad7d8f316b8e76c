"""Fisher vectors (Perronnin et al., 2010) over a codebook fitted to the catalogue."""

from typing import Any, NamedTuple

import faiss
import numpy as np

from edge.arrays import Floats, Integers

_DIMENSIONS = 64
_MOST_GAUSSIANS = 1400
_SAMPLES_A_GAUSSIAN = 20
_ROUNDS = 3
_PRIOR = 4  # samples' worth of unit variance, which keeps a small Gaussian from collapsing
MOST_SAMPLES = _MOST_GAUSSIANS * 30


class FisherVector(NamedTuple):
    """Only the Gaussians that a photo touches are kept."""

    gaussians: Integers
    values: Floats


class Codebook:
    """Whitened PCA, and a mixture of Gaussians with diagonal variances."""

    def __init__(self, samples: Floats) -> None:
        self._pca: Any = faiss.PCAMatrix(samples.shape[1], min(_DIMENSIONS, len(samples)), -0.5)
        self._pca.epsilon = 1e-6
        self._pca.train(samples)
        points = self._whitened(samples)
        self.size = int(np.clip(len(points) // _SAMPLES_A_GAUSSIAN, 1, _MOST_GAUSSIANS))
        kmeans: Any = faiss.Kmeans(points.shape[1], self.size, niter=6, min_points_per_centroid=1)
        kmeans.train(points)
        self._means, self._variances = kmeans.centroids, np.ones_like(kmeans.centroids)
        self._weights = np.full(self.size, 1 / self.size, np.float32)
        for _ in range(_ROUNDS):
            parts = [
                self._moments(part) for part in np.array_split(points, 1 + len(points) // 4000)
            ]
            counts, sums, squares = (np.sum(moment, 0) for moment in zip(*parts, strict=True))
            self._means = sums / counts.clip(1e-6)
            self._variances = (squares - counts * self._means**2 + _PRIOR) / (counts + _PRIOR)
            self._weights = (counts[:, 0] + 1) / (counts.sum() + self.size)

    def encode(self, descriptors: Floats) -> FisherVector:
        counts, sums, squares = self._moments(self._whitened(descriptors))
        means, variances = self._means, self._variances
        first = (sums - counts * means) / np.sqrt(variances)
        second = ((squares - 2 * sums * means + counts * means**2) / variances - counts) / 2**0.5
        touched = np.flatnonzero(counts > 0.01)
        values = (np.hstack([first, second]) / np.sqrt(self._weights)[:, None])[touched]
        values = np.sign(values) * np.sqrt(np.abs(values))
        return FisherVector(touched, (values / (np.linalg.norm(values) + 1e-9)).astype(np.float16))

    def dense(self, vector: FisherVector) -> Floats:
        values = np.zeros((self.size, vector.values.shape[1]), np.float32)
        values[vector.gaussians] = vector.values
        return values

    def _whitened(self, descriptors: Floats) -> Floats:
        points = self._pca.apply(descriptors)
        return np.asarray(
            points
            / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)
            * np.float32(points.shape[1] ** 0.5)
        )

    def _moments(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        precisions = 1 / self._variances
        encoded = (
            np.log(self._weights)
            - (np.log(self._variances) + self._means**2 * precisions).sum(1) / 2
        )
        logs = encoded + points @ (self._means * precisions).T - points**2 @ precisions.T / 2
        shares = np.exp((logs - logs.max(1, keepdims=True)).clip(-30))
        shares /= shares.sum(1, keepdims=True)
        return shares.sum(0)[:, None], shares.T @ points, shares.T @ points**2
