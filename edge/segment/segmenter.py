"""Run any segmenter's model folder on a photo."""

from pathlib import Path

import numpy as np

from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Model
from edge.intake.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.outlines import trace_outlines
from edge.segment.prepare import normalised, resized


class Segmenter:
    def __init__(self, folder: Path, threshold: float | None = None, threads: int = 1) -> None:
        self.model = Model(folder, SegmenterManifest, threads)
        self.manifest = self.model.manifest
        self.threshold = self.manifest.threshold if threshold is None else threshold

    def __call__(self, picture: Picture) -> list[Detection]:
        """Surest first."""
        manifest = self.manifest
        full_size = picture.width, picture.height
        size = manifest.resize.size_for(*full_size)
        feed = {manifest.inputs[0]: normalised(resized(picture.pixels, size), manifest)}
        boxes, scores, classes, masks = self.model.run(manifest.outputs, feed)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= self.threshold)]
        return [
            Detection(
                manifest.classes[int(classes[order[place]])],
                float(scores[order[place]]),
                (outline * full_size / size).round(1),
            )
            for place, outline in trace_outlines(boxes[order], masks[order], size)
        ]
