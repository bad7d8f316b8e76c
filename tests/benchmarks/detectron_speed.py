"""Time an exported R101-FPN through `edge detect`, beside Detectron2's own predictor.

    .venv-detectron2/bin/python -m tests.benchmarks.detectron_speed PHOTOS FOLDER

The weights are random, so the int8 model is made without the check that it does no harm.
"""

import subprocess
import sys
import time
from pathlib import Path

import cv2
import torch
from detectron2.engine import DefaultPredictor
from edge_export.convert.parity import SegmenterCheck
from edge_export.convert.samples import users_pictures
from edge_export.convert.segmenters import convert_segmenter
from edge_export.folder import write_model

from tests.export.checkpoints import save_detectron

paths, folder = sorted(Path(sys.argv[1]).rglob("*.JPG"))[:16], Path(sys.argv[2])
config = save_detectron("R101-FPN", folder, small=False)
config.TEST.DETECTIONS_PER_IMAGE = 3  # as in a photo of seals
(folder / "config.yaml").write_text(config.dump())
conversion = convert_segmenter(folder / "model_final.pth")
write_model(folder / "float", conversion.manifest, conversion.graph)
samples = SegmenterCheck().inputs(conversion.manifest, users_pictures(paths, 2))
write_model(folder / "int8", conversion.manifest, conversion.to_int8(conversion.graph, samples))

torch.set_num_threads(2)
predict = DefaultPredictor(config)
predict(cv2.imread(str(paths[0])))
started = time.perf_counter()
for path in paths[:5]:
    predict(cv2.imread(str(path)))
print(f"Detectron2: {(time.perf_counter() - started) / 5:.2f} s a photo")
for name in ("float", "int8"):
    command = [sys.executable, "-m", "edge", "detect", *paths, "--segmenter", folder / name]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    print(
        f"{name}: {(time.perf_counter() - started) / len(paths):.2f} s a photo, start-up included"
    )
