import numpy as np

from edge.describe.features import Features


def fur(individual, view=0, part=slice(None), keypoints=200, shared=1.0):
    """Made-up features: an individual's keypoints, seen a little differently in each view."""
    own, noise = np.random.default_rng(individual), np.random.default_rng([individual, view, 1])
    points = own.uniform(0, (700, 220), (keypoints, 2)) + noise.normal(0, 1.5, (keypoints, 2))
    descriptors = own.standard_normal((keypoints, 64), np.float32)
    descriptors *= noise.random((keypoints, 1)) < shared
    descriptors += 0.35 * noise.standard_normal((keypoints, 64), np.float32)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    return Features.of(points[part], descriptors[part], 1, (0, 0))
