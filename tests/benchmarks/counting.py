"""The segmenter's figures: by kind of photo, on real cameras, on pasted visits and on people.

    python -m tests.benchmarks.counting PHOTOS [CARDS]

CARDS is the folder of compose_cards.py.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from edge_export.segmenter.recipe import Recipe, Source, collect

from edge.analysis.models import Models
from edge.analysis.worker import use_one_thread
from edge.analysis.workers import Workers
from edge.config import Config
from edge.evaluate.segmentation import Comparison, score_segmentation
from edge.evaluate.segmenters import compare_with_labels
from edge.media.pixels import Picture, read_picture
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.photo import LabelledPhoto
from edge.segment.runs import Shot, segment_run

MODELS = Models.of(Config())
SEGMENTER = MODELS.make_segmenter()
SPOILERS = {
    "as it is": lambda pixels: pixels,
    "grey": lambda pixels: np.dstack([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3),
    "dusk": lambda pixels: (pixels * (0.3, 0.27, 0.33)).astype(np.uint8),
    "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), pixels.shape[1] / 300),
    "160 px": lambda pixels: cv2.resize(
        pixels, (160, 160 * len(pixels) // pixels.shape[1]), interpolation=cv2.INTER_AREA
    ),
}


def compared(photos):
    with Workers.of(Config()) as workers:
        return list(compare_with_labels(workers, MODELS, photos))


def count_of(comparison):
    return len(comparison.counted(SEGMENTER.threshold))


def single_photos(photos):
    labelled = read_labels(photos / "seals/field/val.json")
    comparisons = compared(labelled)
    for kind in ("", "harbour", "ringed", "group"):
        of_kind = [found for found in comparisons if found.photo.path.name.startswith(kind)]
        print(kind or "all", score_segmentation(of_kind, SEGMENTER.threshold))
    for name, spoil in SPOILERS.items():
        ious = []
        for photo in (photo for photo in labelled if photo.path.name.startswith("ringed")):
            whole = read_picture(photo.path, SEGMENTER.longest)
            found = SEGMENTER(Picture(spoil(whole.pixels), whole.width, whole.height))
            comparison = Comparison.of(photo, found, (whole.width, whole.height))
            ious.append(comparison.iou(SEGMENTER.threshold))
        print(f"ringed seals, {name}: IoU", np.round(ious, 2))


def real_cameras(photos):
    paths = [*photos.glob("fixed-cameras/val/*/*.jpg"), *photos.glob("no-seals/val/*.jpg")]
    wrong = [found for found in compared(list(map(LabelledPhoto, paths))) if count_of(found)]
    names = [f"{found.photo.path.parent.name}/{found.photo.path.stem}" for found in wrong]
    print(f"frames with a false seal: {len(wrong)} of {len(paths)}", names)
    shots = list(map(Shot, sorted(photos.glob("cards/shore-time-lapse/*.jpg"))))
    counts = Counter(result.count for result in segment_run(SEGMENTER, shots))
    print("shore-time-lapse, frames by their count:", dict(counts))


def people(photos):
    source = Source(path=Path("no-seals/people-boats-animals/annotations.json"), held_out=0.2)
    flagged = [
        any(found.label == "person" for found in SEGMENTER(read_picture(photo.path)))
        for photo in collect(Recipe(sources=[source]), photos).held_out
        if any(seen.label == "person" and seen.mask.mean() >= 0.01 for seen in photo.instances)
    ]
    print(f"a person of 1% of the photo or more, held out: {sum(flagged)} of {len(flagged)}")


def pasted_visits(cards):
    truth = json.loads((cards / "season.json").read_text())
    errors = Counter()
    for found in compared([LabelledPhoto(cards / "season" / name) for name in truth]):
        name = found.photo.path.relative_to(cards / "season")
        true = truth[str(name)]
        kinds = {"all": True, "pasted": true["pasted"], "pasted at 5%": true["pasted"] == 0.05}
        for kind in (name.parts[0][:-2], *(kind for kind, holds in kinds.items() if holds)):
            errors[kind, int(np.sign(count_of(found) - true["count"]))] += 1
    for kind in sorted({kind for kind, _ in errors}):
        print(f"{kind}: {errors[kind, 0]} right, {errors[kind, -1]} under, {errors[kind, 1]} over")


if __name__ == "__main__":
    use_one_thread()
    for measure in (single_photos, real_cameras, people):
        measure(Path(sys.argv[1]))
    if sys.argv[2:]:
        pasted_visits(Path(sys.argv[2]))
