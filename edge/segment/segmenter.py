"""Run any segmenter's model folder on a photo."""

import numpy as np

from edge.arrays import Floats
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Network
from edge.intake.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.outlines import trace_outlines
from edge.segment.prepare import normalised, resized


class Segmenter:
    def __init__(self, network: Network[SegmenterManifest], threshold: float | None = None) -> None:
        self._network = network
        self.manifest = network.manifest
        self.threshold = self.manifest.threshold if threshold is None else threshold

    def __call__(self, picture: Picture, threshold: float | None = None) -> list[Detection]:
        """Surest first."""
        outputs = self._network.run(self.prepare(picture))
        return self.trace(outputs, picture, self.threshold if threshold is None else threshold)

    def prepare(self, picture: Picture) -> Floats:
        size = self.manifest.resize.size_for(picture.width, picture.height)
        return normalised(resized(picture.pixels, size), self.manifest)

    def trace(self, outputs: list[Floats], picture: Picture, threshold: float) -> list[Detection]:
        manifest = self.manifest
        full_size = picture.width, picture.height
        size = manifest.resize.size_for(*full_size)
        boxes, scores, classes, masks = outputs
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= threshold)]
        return [
            Detection(
                manifest.classes[int(classes[order[place]])],
                float(scores[order[place]]),
                (outline * full_size / size).round(1),
            )
            for place, outline in trace_outlines(boxes[order], masks[order], size)
        ]
