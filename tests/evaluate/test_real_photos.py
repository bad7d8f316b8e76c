"""The least that the installed models must do on real photos."""

import numpy as np

from edge.parsing.labels.formats import read_labels
from edge.segment.detection import box_of, box_overlap
from tests.kit import real


def test_seals_are_outlined_and_counted_and_stones_are_not(edge):
    (seals,) = edge.json("eval", "segmentation", real("seals/field/val.json"))
    assert (seals["mask_ap50"] >= 0.8, seals["exact_counts"] >= 0.7 * seals["photos"]) == (
        True,
        True,
    ), seals
    records = edge.json("detect", real("no-seals/val"))
    assert sum(bool(one["count"]) for one in records) <= 3
    assert sum(one["status"] == "unusable" for one in records) <= 2


def test_harbour_seals_are_known_from_cut_outs(edge):
    (scores,) = edge.json(
        "eval", "reid", real("reid/harbour-seal"), "--cut-outs", "--method", "default"
    )
    assert scores["top1"] >= 33


def test_harbour_seals_are_known_from_whole_frames(edge):
    edge("enroll", real("seals/field/train.json"))
    edge("run", real("seals/field/val"), "--in-place")
    query = (
        "SELECT x, y, width, height, best_candidate FROM seals JOIN detections ON id = detection_id"
        " WHERE source_path LIKE ?"
    )
    right = [
        any(
            name == seal.individual
            and box_overlap(box, box_of(np.argwhere(seal.mask)[:, ::-1])) > 0.5
            for *box, name in edge.sql(query, f"%/{photo.path.name}")
        )
        for photo in read_labels(real("seals/field/val.json"))
        for seal in photo.instances
        if seal.individual
    ]
    print(f"{sum(right)} of {len(right)}")
    assert (len(right), sum(right) >= 27) == (36, True), sum(right)
    assert edge.column("SELECT seal_count FROM photos WHERE source_path LIKE '%ringed%'") == [1] * 5
