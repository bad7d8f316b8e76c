"""How many of a camera's false seals a refit removes after 20 dismissals, and how many seals.

    python -m tests.benchmarks.refit PHOTOS [--tuning] [--looser LOG_ODDS]

Each camera's real frames get pasted visits, and go through `run` with a low threshold. Twenty
false outlines are dismissed at random, no seal is confirmed, and the judge is refitted. That is
repeated with other dismissals, for each camera alone and then with twenty at every camera. Frames
in which a dismissed thing has not stirred are not scored.

No threshold brings out what the judge gives less than a 10% chance, which leaves too few errors.
So a copy of the judge adds --looser to its log odds of a seal. The chance above which a
refit leaves a seal alone moves by as much, or it would shield every pasted seal.
"""

import argparse
import hashlib
import json
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx

from edge.analysis.models import Models
from edge.analysis.once import run_cards
from edge.config import Config
from edge.learn import features
from edge.media.pixels import read_picture
from edge.render.card import save_photo
from edge.render.scene import paste
from edge.review.learning import refit_judge, undo_refit
from edge.review.photos import dismiss
from edge.review.reviewer import Reviewer
from edge.review.workspace import open_workspace
from edge.segment.detection import box_overlap
from edge.segment.usability import why_unusable
from edge.store import detections, photos
from tests.benchmarks.compose_cards import (
    SHORE,
    WIDTH,
    cameras_and_seals,
    lit_like,
    plan_visits,
    timed_frames,
)

THRESHOLD = 0.05
DISMISSALS, DRAWS = 20, 10


def loosened(folder, log_odds):
    shutil.copytree(Config().segmenter, folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    judge, logits = onnx.load(folder / "judge.onnx"), manifest["judge"]["outputs"][0]
    for node in judge.graph.node:
        node.output[:] = ["strict" if name == logits else name for name in node.output]
    shift = np.float32([log_odds * (name == "seal") for name in (*manifest["classes"], None)])
    judge.graph.initializer.append(onnx.numpy_helper.from_array(shift, "shift"))
    judge.graph.node.append(onnx.helper.make_node("Add", ["strict", "shift"], [logits]))
    onnx.save(judge, folder / "judge.onnx")
    sha256 = hashlib.sha256((folder / "judge.onnx").read_bytes()).hexdigest()
    manifest["judge"]["sha256"] = sha256
    features._SURE = 1 / (1 + (1 / features._SURE - 1) / np.exp(log_odds))
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def compose(camera, card, seals, rng):
    """Returns the box of each pasted seal, by its photo's name."""
    frames, boxes = list(timed_frames(camera)), {}
    for (path, taken_at), visit in zip(frames, plan_visits(len(frames), seals, rng), strict=True):
        pixels = read_picture(path).pixels
        size = np.array([WIDTH, round(WIDTH * pixels.shape[0] / pixels.shape[1])])
        picture = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_CUBIC) / np.float32(255)
        if visit and not why_unusable(pixels):
            mask = paste(picture, lit_like(visit[0], picture), tuple((visit[2] * size).astype(int)))
            boxes[path.name] = cv2.boundingRect(mask.view(np.uint8))
        save_photo(card / path.name, (255 * picture).clip(0, 255).astype(np.uint8), taken_at)
    return boxes


def sorted_outlines(store, import_id, boxes):
    """The false seals and the pasted seals. A scrap of a pasted seal is neither."""
    false, pasted = [], []
    for photo in photos.photos_of(store, import_id):
        box = boxes.get(Path(photo.source_path).name)
        for found in detections.in_photo(store, photo.sha256):
            overlap = box_overlap(box, found.box) if box else 0
            if found.label == "seal" and not 0 < overlap < 0.5:
                (pasted if overlap else false).append(found)
    return false, pasted


def draw(lab, false, pasted, seed):
    """Returns whether the refit was kept, the pasted seals lost at any camera, the seconds, and
    for each camera in `false` its other false seals and those removed."""
    store, reviewer = lab.store, Reviewer(lab.store, "benchmark")
    chosen = [
        outline
        for outlines in false.values()
        for outline in np.random.default_rng(seed).choice(outlines, DISMISSALS, replace=False)
    ]
    made = [dismiss(reviewer, outline.id) for outline in chosen]
    started = time.monotonic()
    kept = refit_judge(lab, Models.of(lab.config), reviewer.name).kept
    seconds, seen = time.monotonic() - started, {outline.pose_id for outline in chosen}

    def dismissed(outlines):
        return sum(bool(detections.get_detection(store, found.id).review) for found in outlines)

    result = [kept, dismissed(pasted), seconds]
    for outlines in false.values():
        others = [outline for outline in outlines if outline.pose_id not in seen]
        result += [len(others), dismissed(others)]
    if kept:
        undo_refit(store, reviewer.name)
    for decision in made:
        reviewer.undo(decision)
    store.change("DELETE FROM anchors")  # or the next refit would spare what was undone
    return result


def measure(lab, false, pasted):
    kept, lost, seconds, *counts = np.array(
        [draw(lab, false, pasted, seed) for seed in range(DRAWS)]
    ).T
    print(
        f"Dismissals at {', '.join(false)}: kept {kept.sum():.0f} times of {DRAWS}, lost at most"
        f" {lost.max():.0f} of {len(pasted)} pasted seals, took at most {seconds.max():.2f} s"
    )
    for camera, others, removed in zip(false, counts[::2], counts[1::2], strict=True):
        share = removed.sum() / max(1, others.sum())
        print(f"  {camera}: removed {share:.0%} of {others.mean():.0f} other false seals")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("photos", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--looser", type=float, default=6)
    options, rng = parser.parse_args(), np.random.default_rng(20)
    cameras, seals = cameras_and_seals(options.photos, options.tuning)
    with TemporaryDirectory() as temporary:
        folder, false, pasted = Path(temporary), {}, []
        segmenter = loosened(folder / "segmenter", options.looser)
        config = Config(data=folder / "data", threshold=THRESHOLD, segmenter=segmenter)
        with open_workspace(config) as lab:
            for camera in (camera for camera in cameras if not camera.match(SHORE)):
                boxes = compose(camera, card := folder / camera.name, seals, rng)
                (summary,) = run_cards(lab, [card], camera.name, in_place=True)
                wrong, right = sorted_outlines(lab.store, summary.import_id, boxes)
                print(f"{camera.name}: {len(wrong)} false seals, {len(right)} pasted", flush=True)
                false |= {camera.name: wrong} if len(wrong) > DISMISSALS else {}
                pasted += right
            for camera, outlines in false.items():
                measure(lab, {camera: outlines}, pasted)
            measure(lab, false, pasted)


if __name__ == "__main__":
    main()
