"""How often enrolment takes the right seal in a whole frame that is only filed under a name.

    python -m tests.benchmarks.right_seal FRAMES.json [--after EARLIER.json]

Both are COCO files whose annotations have an `individual`. The frames are enrolled from folders of
names, without their outlines: by themselves, and then also after the earlier frames, filed alike.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

import edge
from edge.parsing.labels.coco import read_coco

SAME_SEAL = 0.5  # overlap of masks


def file_by_name(labels, folder):
    """Returns the named seal's mask for each file."""
    masks = {}
    for photo in read_coco(labels):
        for seal in (seal for seal in photo.instances if seal.individual):
            (folder / seal.individual).mkdir(parents=True, exist_ok=True)
            masks[str(shutil.copy(photo.path, folder / seal.individual))] = seal.mask
    return masks


def outcomes(data, masks):
    found = dict.fromkeys(masks, "not taken")
    found |= {
        it.source_path: "waiting" for it in data.catalogue.waiting() if it.source_path in masks
    }
    for seal in data.catalogue.individuals():
        for photo in (it for it in data.catalogue.photos(seal.name) if it.source_path in masks):
            truth = masks[photo.source_path]
            taken = cv2.fillPoly(np.zeros(truth.shape, np.uint8), [np.int32(photo.points)], 1) > 0
            right = (taken & truth).sum() >= SAME_SEAL * (taken | truth).sum()
            found[photo.source_path] = "right" if right else "wrong"
    return found


def measure(title, *label_files):
    with tempfile.TemporaryDirectory() as scratch, edge.open(Path(scratch, "data")) as data:
        for batch, labels in enumerate(label_files):
            masks = file_by_name(labels, Path(scratch, str(batch)))
            data.enroll(Path(scratch, str(batch)))
        found = outcomes(data, masks)
    counts = Counter(found.values())
    print(
        f"{title}: right in {counts['right']} of {len(found)} ({counts['right'] / len(found):.0%})"
    )
    for outcome in ("wrong", "waiting", "not taken"):
        print(
            f"  {outcome}: {counts[outcome]}",
            *(Path(it).stem for it in found if found[it] == outcome),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path)
    parser.add_argument("--after", type=Path)
    given = parser.parse_args()
    measure("By themselves", given.frames)
    if given.after:
        measure("After the earlier frames", given.after, given.frames)
