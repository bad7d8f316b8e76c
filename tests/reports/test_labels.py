"""On the demo's card. Photo 9 has two seals."""

import json

import numpy as np
import pytest

from edge.parsing.labels.formats import read_labels
from edge.review import photos
from edge.store import detections
from edge.store.photos import get_photo
from tests.review.helpers import reviewing

SQUARE = np.array([(20, 20), (120, 20), (120, 90), (20, 90)], float)


@pytest.fixture
def aino(survey):
    with reviewing(survey) as reviewer:
        yield reviewer


@pytest.fixture
def labels(survey, tmp_path):
    def write():
        survey("report", "--format", "labels", "--output", tmp_path / "out")
        return read_labels(tmp_path / "out")

    return write


def seals_in(reviewer, photo_id):
    return detections.in_photo(reviewer.store, get_photo(reviewer.store, photo_id).sha256)


def middle(seal):
    return seal.points.mean(0)


def said_of(photo, point):
    """What a training learns at this point."""
    x, y = map(int, point)
    there = [instance for instance in photo.instances if instance.mask[y, x]]
    kinds = [
        "ignored" if instance.ignored else "accepted" if instance.accepted else instance.label
        for instance in there
    ]
    return "+".join(kinds) or "background"


def test_what_nobody_decided_is_neither_truth_nor_background(aino, labels):
    first, second = seals_in(aino, 9)
    photos.dismiss(aino, first.id)
    [photo] = labels()
    points = middle(first), middle(second), (5, 5), first.points.min(0) - 5
    assert [said_of(photo, at) for at in points] == ["stone", "ignored", "ignored", "background"]
    assert (photo.station, photo.taken_at[:7], len(photo.sightings)) == ("Demo-bay", "2026-05", 1)
    photos.correct_count(aino, 9, 1, seen=1)
    [photo] = labels()
    assert [said_of(photo, at) for at in points[:3]] == ["stone", "ignored", "background"]
    photos.find_right(aino, 9, seen=1)
    assert said_of(labels()[0], middle(second)) == "accepted"


def test_a_drawn_outline_is_told_from_an_accepted_one_and_replaces_a_poor_one(aino, labels):
    first, second = seals_in(aino, 9)
    photos.dismiss(aino, first.id)
    photos.mark_missed(aino, 9, 0, first.points + 3)
    photos.dismiss(aino, second.id)
    photos.restore(aino, second.id)
    photos.mark_missed(aino, 9, 0, SQUARE)
    [photo] = labels()
    points = middle(first), middle(second), SQUARE.mean(0)
    assert [said_of(photo, at) for at in points] == ["seal", "accepted", "seal"]


def test_every_photo_that_was_checked_as_empty_is_held_and_no_other(aino, labels, survey):
    empty = survey.column("SELECT id FROM photos WHERE model_count = 0 AND status = 'done'")
    checked, unclear, undone, *_ = empty
    photos.find_right(aino, checked, seen=0)
    photos.find_unclear(aino, unclear, seen=0)
    aino.undo(photos.find_right(aino, undone, seen=0))
    assert [photo.instances for photo in labels()] == [[]]
    for photo_id in empty[1:]:
        photos.correct_count(aino, photo_id, 0, seen=0)
    assert [photo.instances for photo in labels()] == [[]] * len(empty)


def test_a_dismissal_that_no_person_made_is_no_negative(aino, labels):
    first, second = seals_in(aino, 9)
    photos.dismiss(aino, first.id)
    aino.store.change(
        "REPLACE INTO effective_decisions (detection_id, review) VALUES (?, 'not a seal')",
        [second.id],
    )
    aino.store.change("UPDATE photos SET seal_count = 0 WHERE id = 9")
    assert said_of(labels()[0], middle(second)) == "ignored"


def test_the_coco_report_says_that_a_model_drew_its_outlines(survey, tmp_path):
    survey("report", "--format", "coco", "--output", tmp_path / "all.json")
    annotations = json.loads((tmp_path / "all.json").read_text())["annotations"]
    assert {annotation["outlined_by"] for annotation in annotations} == {"model"}
