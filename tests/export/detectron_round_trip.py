"""Run by Detectron2's own Python: FORM FOLDER. Export a checkpoint, and print both sides' boxes."""

import json
import sys
from pathlib import Path

import cv2
from detectron2.engine import DefaultPredictor
from detectron2.utils.file_io import PathManager

from edge.cli.main import edge
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Model
from edge.media.pixels import Picture
from edge.segment.whole_frame import WholeFrameSegmenter
from tests.export.checkpoints import picture, save_detectron

form, folder = sys.argv[1], Path(sys.argv[2])
PathManager.set_logging(False)
config = save_detectron(form, folder)
PathManager.set_logging(True)  # as the export finds it
edge(
    [
        "export",
        "segmenter",
        str(folder / "model_final.pth"),
        "--form",
        form,
        "--output",
        str(folder / "model"),
    ],
    standalone_mode=False,
)
pixels = cv2.resize(picture().pixels, (224, 160))  # of a size that neither side changes
theirs = DefaultPredictor(config)(pixels[..., ::-1])["instances"]
segmenter = WholeFrameSegmenter(model := Model(folder / "model", SegmenterManifest))
boxes, scores, _, _ = model.run(segmenter.prepare(Picture.of(pixels)))
sides = ((theirs.pred_boxes.tensor, theirs.scores), (boxes, scores))
print(
    json.dumps(
        [
            [[*box, score] for box, score in zip(b[:3].tolist(), s[:3].tolist(), strict=True)]
            for b, s in sides
        ]
    )
)
