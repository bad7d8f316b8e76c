from pathlib import Path

import numpy as np
import pytest
from edge_export.gain import Gain
from edge_export.segmenter.advice import Trial, weigh
from edge_export.segmenter.people import photos_of_people
from edge_export.splitting import checksum_of

from edge.config import Config
from edge.evaluate.segmentation import Comparison, score_segmentation
from edge.media.masks import fill_polygons
from edge.parsing.labels.photo import Instance, LabelledPhoto
from edge.review.photos import mark_person
from tests.review.helpers import reviewing


def square(left, side=20):
    return fill_polygons([np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * side + (left, 0)], 200, 30)


SEAL, STONE, UNDECIDED, POORLY = square(0), square(40), square(80), square(0, 16)
BLOCKS = {Path(f"{place}.jpg"): f"day {place}" for place in range(8)}


def trial(found, people=20, accepted=True, first=None):
    """Eight photos of a seal. `found` is what the model finds in each, but for the `first`."""
    labels = [Instance("seal", SEAL, accepted=accepted), Instance("seal", UNDECIDED, ignored=True)]
    rows = [found if first is None else first, *[found] * 7]
    photos = [
        Comparison(LabelledPhoto(path, labels), [0.9] * len(row), row)
        for path, row in zip(BLOCKS, rows, strict=True)
    ]
    return Trial(photos, 0.5, [place < people for place in range(25)])


@pytest.mark.parametrize(
    ("before", "after", "objection"),
    [
        (trial([SEAL, STONE]), trial([SEAL]), None),
        (trial([]), trial([SEAL], people=19), None),
        (trial([POORLY], accepted=False), trial([SEAL], accepted=False), None),
        (trial([POORLY]), trial([SEAL]), "no better"),
        (trial([SEAL]), trial([SEAL]), "no better"),
        (trial([SEAL], first=[]), trial([SEAL]), "may be luck"),
        (trial([SEAL, STONE]), trial([SEAL], first=[]), "misses more"),
        (trial([SEAL, STONE]), trial([SEAL, UNDECIDED]), "no better"),
        (trial([SEAL, STONE]), trial([SEAL], first=[SEAL, *[STONE] * 9]), "are false"),
        (trial([SEAL, STONE]), trial([POORLY]), "outlines stray"),
        (trial([]), trial([SEAL], people=18), "fewer people"),
        (trial([], people=0), trial([SEAL], people=0), "Nothing shows that it still finds people"),
    ],
)
def test_a_model_is_advised_only_if_it_is_better_and_finds_people(before, after, objection):
    _, objections = weigh(before, after, BLOCKS)
    assert [objection in said for said in objections] == ([True] if objection else [])


def test_many_frames_of_one_day_are_too_little_to_tell():
    _, [objection] = weigh(trial([]), trial([SEAL]), dict.fromkeys(BLOCKS, "one day"))
    assert "too little to tell: 1 held-out block" in objection


def test_stones_alone_cannot_show_that_a_model_is_better():
    before, after = (
        Trial(
            [Comparison(LabelledPhoto(path), [0.9] * len(found), found) for path in BLOCKS],
            0.5,
            [True] * 20,
        )
        for found in ([STONE], [])
    )
    [objection] = weigh(before, after, BLOCKS)[1]
    assert "0 held-out blocks with a seal" in objection


@pytest.mark.parametrize(("worse", "least_better"), [(0, 5), (1, 7), (2, 9), (5, 13)])
def test_the_sign_test_has_the_tabled_limits(worse, least_better):
    assert not Gain(least_better, worse, 9).objection
    assert Gain(least_better - 1, worse, 9).objection


def test_a_model_gets_no_marks_for_matching_its_own_outlines():
    drawn, accepted = (
        score_segmentation(trial([SEAL], accepted=flag).photos, 0.5) for flag in (False, True)
    )
    assert (drawn.mask_map, drawn.box_map, drawn.iou) == pytest.approx((1, 1, 1))
    assert (accepted.mask_map, accepted.box_map, accepted.iou, accepted.f1) == (None, None, None, 1)


def test_the_data_folders_photos_of_people_are_those_that_a_reviewer_marked_too(survey):
    config = Config(data=survey.data)
    assert photos_of_people(config) == []
    with reviewing(survey) as aino:
        mark_person(aino, 3, shown=True)
    [sha256] = survey.column("SELECT sha256 FROM photos WHERE id = 3")
    assert [checksum_of(photo.path) for photo in photos_of_people(config)] == [sha256[:12]]
