"""Time `edge run` and `edge watch` beside the peers, on the cards of compose_cards.py.

    python -m tests.benchmarks.speed CARDS CATALOGUE [--every-frame]

CATALOGUE is the `database` of rendered_reid.py. It needs `pip install ultralytics`, and times
Detectron2 too if `make detectron2` has been run. With --every-frame it also compares the counts
with those that judging each frame anew gives.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.kit import DETECTRON, Edge, wait_for

YOLO = """
import sys, time
from ultralytics import YOLO
import torch
model, paths = YOLO("yolov10n.yaml"), sys.argv[1:]
for path in paths[:5]:
    model(path, imgsz=640, verbose=False)
torch.set_num_threads(2)
started = time.perf_counter()
for path in paths:
    model(path, imgsz=640, verbose=False)
print(len(paths) / (time.perf_counter() - started))
"""
RCNN = """
import pathlib, sys, tempfile, time, cv2, torch
from detectron2.engine import DefaultPredictor
from tests.export.checkpoints import save_detectron
with tempfile.TemporaryDirectory() as folder:
    config = save_detectron("R101-FPN", pathlib.Path(folder), small=False)
    config.TEST.DETECTIONS_PER_IMAGE = 3
    predict = DefaultPredictor(config)
torch.set_num_threads(2)
predict(cv2.imread(sys.argv[1]))
started = time.perf_counter()
for path in sys.argv[1:]:
    predict(cv2.imread(path))
print((len(sys.argv) - 1) / (time.perf_counter() - started))
"""


def peer(python, script, paths):
    environment = os.environ | {"YOLO_OFFLINE": "1", "OMP_NUM_THREADS": "2"}
    return float(
        subprocess.check_output([python, "-c", script, *paths], env=environment).split()[-1]
    )


def peak_megabytes(edge, *arguments):
    """Of all its processes, with shared pages counted once. Looking takes time, so it has a run of
    its own."""
    process, peaks = edge.start("run", *arguments, stdout=subprocess.DEVNULL), []
    own = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            peaks.append(sum(one.memory_full_info().pss for one in [own, *own.children()]))
        time.sleep(0.5)
    return max(peaks) // 10**6


def fresh(enrolled, name):
    folder = enrolled.data.with_name(name)
    shutil.rmtree(folder, ignore_errors=True)
    return Edge(shutil.copytree(enrolled.data, folder))


def timed_run(edge, *arguments):
    started = time.perf_counter()
    assert edge.start("run", *arguments, stdout=subprocess.DEVNULL).wait() == 0
    return edge.count("photos") / (time.perf_counter() - started)


def timed_watch(edge, card, photos):
    started = time.perf_counter()
    with edge.serving("watch", card):
        busy = (
            "photos WHERE status = 'waiting'",
            "poses WHERE sighting_id IS NULL",
            "sightings WHERE matched_revision < 0",
        )
        wait_for(
            lambda: (
                time.sleep(0.2)
                or (edge.count("photos") == photos and not any(map(edge.count, busy)))
            ),
            900,
        )
        return photos / (time.perf_counter() - started)


def counts(edge):
    return dict(edge.sql("SELECT source_path, seal_count FROM photos"))


def main(cards, catalogue):
    enrolled = Edge(cards / "enrolled")
    enrolled("enroll", catalogue, "--cut-outs", "--layout", "{individual}")  # named like years
    for name in (one for one in ("season", "survey") if (cards / one).exists()):
        paths = sorted((cards / name).rglob("*.JPG"))
        arguments = [cards / name, *["--survey"] * (name == "survey")]
        figures = {"card": name, "megabytes": peak_megabytes(fresh(enrolled, "data"), *arguments)}
        edge = fresh(enrolled, "data")
        os.sync()
        figures["yolo"] = peer(sys.executable, YOLO, paths[:: len(paths) // 200])
        figures["run"] = timed_run(edge, *arguments)
        if name == "season":
            figures["carried"] = edge.count("photos WHERE carried")
            fast, truth = counts(edge), json.loads((cards / "season.json").read_text())
            figures["true_counts"] = sum(
                fast[str((cards / name / path).resolve())] == true["count"]
                for path, true in truth.items()
            )
            figures["watch"] = timed_watch(fresh(enrolled, "data"), cards / name, len(paths))
            if DETECTRON.exists():
                figures["detectron2"] = peer(DETECTRON, RCNN, paths[::250])
            if "--every-frame" in sys.argv:
                (slow := fresh(enrolled, "data")).configure(every_frame=True)
                figures["every_frame"] = timed_run(slow, cards / name)
                figures["same_counts"] = sum(
                    fast[path] == count for path, count in counts(slow).items()
                )
                stays = slow.sql(
                    "SELECT group_concat(source_path, char(10)) FROM seals GROUP BY sighting_id"
                )
                figures["sightings_missed"] = sum(
                    not any(map(fast.get, one.split("\n"))) for (one,) in stays
                )
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
