"""The least that the installed models must do on real photos."""

import hashlib

import numpy as np

from edge.media.pixels import read_picture
from edge.parsing.labels.formats import read_labels
from edge.segment.detection import box_of, box_overlap
from edge.segment.usability import why_unusable
from tests.kit import real, shore_card


def test_seals_are_outlined_and_counted(edge):
    (seals,) = edge.json("eval", "segmentation", real("seals/field/val.json"))
    assert seals["mask_map"] >= 0.79
    assert seals["mask_ap50"] >= 0.9
    assert seals["exact_counts"] >= 38


def test_real_cameras_and_stony_shores_give_few_false_seals(edge):
    (empty,) = edge.json("eval", "segmentation", real("fixed-cameras/val"), real("no-seals/val"))
    assert (empty["empty_photos"], empty["empty_photos_with_false_seal"] <= 5) == (315, True), empty
    assert (
        empty["false_seals_per_1000_frames"] >= 1000 * empty["empty_photos_with_false_seal"] // 315
    )
    assert (
        sum(
            bool(why_unusable(read_picture(path).pixels)) for path in real("no-seals/val").iterdir()
        )
        <= 2
    )


def test_an_animal_that_lies_still_all_day_is_counted_all_day(edge, tmp_path):
    edge("run", shore_card(tmp_path / "Shore"))
    assert edge.count("photos WHERE seal_count = 1") >= 50


def test_people_are_seen_in_photos_that_training_held_out(edge):
    paths = [
        photo.path
        for photo in read_labels(real("no-seals/people-boats-animals/annotations.json"))
        if hashlib.sha256(photo.path.read_bytes()).hexdigest() < "1"
        and any(seen.label == "person" and seen.mask.mean() >= 0.01 for seen in photo.instances)
    ]
    labels = [
        {seen["label"] for seen in photo["detections"]} for photo in edge.json("detect", *paths)
    ]
    assert sum("person" in seen for seen in labels) >= 0.9 * len(paths) > 0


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
