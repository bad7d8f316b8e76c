"""Time an exported R101-FPN through `edge detect`, beside Detectron2's own predictor.

    .venv-detectron2/bin/python -m tests.benchmarks.detectron_speed PHOTOS FOLDER

The weights are random, so the int8 model is made without the check that it does no harm.
"""

import os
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

paths, folder = sorted(Path(sys.argv[1]).rglob("*.JPG"))[:60], Path(sys.argv[2])
config = save_detectron("R101-FPN", folder, small=False)
config.TEST.DETECTIONS_PER_IMAGE = 3  # as in a photo of seals
(folder / "config.yaml").write_text(config.dump())
conversion = convert_segmenter(folder / "model_final.pth")
write_model(folder / "float", conversion.manifest, conversion.graph)
samples = SegmenterCheck().inputs(conversion.manifest, users_pictures(paths, 2))
write_model(folder / "int8", conversion.manifest, conversion.to_int8(conversion.graph, samples))

os.sync()
torch.set_num_threads(2)
predict = DefaultPredictor(config)
predict(cv2.imread(str(paths[0])))
started = time.perf_counter()
for path in paths[:12]:
    predict(cv2.imread(str(path)))
print(f"Detectron2: {(time.perf_counter() - started) / 12:.2f} s a photo")


def seconds_for(photos, model):
    command = [sys.executable, "-m", "edge", "detect", *photos, "--segmenter", model]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


for name in ("float", "int8"):
    # Detectron2 is timed after its first photo too. Two are one for each of our workers.
    *first, every = (seconds_for(one, folder / name) for one in (paths[:2], paths[:2], paths))
    first = min(first)
    print(
        f"{name}: {(every - first) / (len(paths) - 2):.2f} s a photo, after {first:.1f} s for two"
    )
