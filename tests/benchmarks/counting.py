"""The segmenter by kind of photo, and on spoilt, small and crowded seals.

python -m tests.benchmarks.counting PHOTOS
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from edge_export.segmenter.recipe import Recipe, Source, collect
from edge_export.segmenter.sprites import posed

from edge.analysis.models import Models
from edge.config import Config
from edge.evaluate.segmentation import LOWEST_SCORE, Comparison, score_segmentation
from edge.media.pixels import Picture, read_picture
from edge.parsing.labels.formats import read_labels
from edge.render.scene import paste
from edge.segment.detection import box_of, box_overlap
from edge.segment.usability import why_unusable
from edge.vocabulary import SEAL
from tests.benchmarks.compose_cards import lying_seals

SEGMENTER = Models.of(Config()).make_segmenter()
SPOILERS = {
    "as it is": lambda pixels: pixels,
    "grey": lambda pixels: np.dstack([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3),
    "dusk": lambda pixels: (pixels * (0.3, 0.27, 0.33)).astype(np.uint8),
    "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), pixels.shape[1] / 300),
    "160 px": lambda pixels: cv2.resize(
        pixels,
        None,
        fx=160 / pixels.shape[1],
        fy=160 / pixels.shape[1],
        interpolation=cv2.INTER_AREA,
    ),
}


def compared(photo, spoil=SPOILERS["as it is"]):
    whole = read_picture(photo.path, SEGMENTER.manifest.resize.longest)
    found = SEGMENTER(Picture(spoil(whole.pixels), whole.width, whole.height), LOWEST_SCORE)
    return Comparison.of(photo, found, (whole.width, whole.height))


def found_among(shore, seals, feet):
    """How many of these pasted seals are found, and how many are counted."""
    picture = cv2.resize(shore, (1280, 960)).astype(np.float32) / 255
    owners = np.zeros((960, 1280), np.uint8)
    for number, (seal, foot) in enumerate(zip(seals, feet, strict=True), 1):
        owners[paste(picture, seal, foot)] = number
    found = [
        one.bbox
        for one in SEGMENTER(Picture.of((picture.clip(0, 1) * 255).astype(np.uint8)))
        if one.label == SEAL
    ]
    boxes = [box_of(np.argwhere(owners == number)[:, ::-1]) for number in np.unique(owners)[1:]]
    return sum(any(box_overlap(box, one) > 0.4 for one in found) for box in boxes), len(found)


def main(photos):
    labelled, threshold = read_labels(photos / "seals/field/val.json"), SEGMENTER.threshold
    comparisons = [compared(one) for one in labelled]
    for kind in ("", "harbour", "ringed", "group"):
        print(
            kind or "all",
            score_segmentation(
                [one for one in comparisons if one.photo.path.name.startswith(kind)], threshold
            ),
        )
    for name, spoil in SPOILERS.items():
        ious = [
            compared(one, spoil).iou(threshold)
            for one in labelled
            if one.path.name.startswith("ringed")
        ]
        print(f"ringed seals, {name}: IoU {np.mean(ious):.3f}", np.round(ious, 2))

    empty = {path: read_picture(path) for path in sorted(photos.glob("no-seals/val/*.jpg"))}
    print(
        "false seals:",
        [
            path.stem
            for path, picture in empty.items()
            if any(one.label == SEAL for one in SEGMENTER(picture))
        ],
    )
    print(
        "unusable:", [path.stem for path, picture in empty.items() if why_unusable(picture.pixels)]
    )

    rng, seals = np.random.default_rng(0), list(lying_seals(photos / "seals/field/val.json"))
    shores = [picture.pixels for path, picture in empty.items() if path.name.startswith("shores")]
    for share in (0.03, 0.05, 0.08):
        hits = sum(
            found_among(
                shore,
                [posed(rng.choice(seals), 1280 * share, rng)],
                [(int(rng.uniform(100, 1180)), 800)],
            )[0]
            for shore in shores
        )
        print(f"a pasted seal of {share:.0%} of the width: found in {hits} of {len(shores)}")
    rows = [
        (250 + 165 * (place % 5) + 60 * (place // 5 % 2), 660 + 42 * (place // 5))
        for place in range(19)
    ]
    crowds = [
        found_among(shore, [posed(rng.choice(seals), 200, rng) for _ in rows], rows)
        for shore in shores[:10]
    ]
    print("19 pasted seals that touch: found and counted, on average", np.mean(crowds, 0))

    people = collect(
        Recipe(sources=[Source(path=Path("no-seals/people-boats-animals/annotations.json"))]),
        photos,
    )
    for name, own in (
        ("held out", people.held_out),
        ("trained on", [one.photo for one in people.training[0]]),
    ):
        prominent = [
            one
            for one in own
            if any(each.label == "person" and each.mask.mean() > 0.02 for each in one.instances)
        ]
        flagged = sum(
            any(each.label == "person" for each in SEGMENTER(read_picture(one.path)))
            for one in prominent
        )
        print(f"a person over 2% of the photo, {name}: flagged in {flagged} of {len(prominent)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
