import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import EdgeError
from edge.review import photos, sightings
from edge.review.counts import Outline, count_of
from tests.review.helpers import individual, reviewing, seen

ELSEWHERE = np.array([(100, 100), (400, 100), (400, 200), (100, 200)])


def outlines(kept=0, drawn=0, dismissed=0, frame=0):
    states = [(True, True)] * kept + [(False, True)] * drawn + [(True, False)] * dismissed
    return [Outline(frame, *state, confirmed=False) for state in states]


@pytest.mark.parametrize(
    ("shown", "typed", "count"),
    [
        (outlines(2, drawn=1, dismissed=3), None, 3),
        (outlines(4, drawn=1), 0, 1),
        (outlines(1, dismissed=1), 5, 4),
        (outlines(2, drawn=2), 5, 5),  # two of the three that had no outline
        (outlines(2, dismissed=2), 2, 2),  # the two that were false
        (outlines(1, dismissed=3), 2, 1),
        (outlines(1) + outlines(3, frame=30), None, 3),
        ([], 7, 7),
        ([], None, None),
    ],
)
def test_the_rule(shown, typed, count):
    assert count_of(shown, typed) == count


@given(*[st.integers(0, 6)] * 3)
def test_typing_the_number_of_outlines_changes_nothing(kept, drawn, dismissed):
    assert count_of(outlines(kept, drawn, dismissed), kept + dismissed) == kept + drawn


def test_typed_counts_and_later_decisions(survey):
    def count(photo):
        return survey.column("SELECT seal_count FROM photos WHERE id = ?", photo)[0]

    with reviewing(survey) as aino:
        photos.correct_count(aino, 9, 5, seen=2)
        sightings.set_aside(aino, seen(aino, 9), "not a seal")
        assert count(9) == 4
        photos.mark_missed(aino, 9, 0, ELSEWHERE)
        assert count(9) == 4
        sightings.confirm(aino, seen(aino, 2), individual(aino, "Kivi"))
        with pytest.raises(EdgeError, match="1 confirmed seal"):
            photos.correct_count(aino, 2, 0, seen=1)
        with pytest.raises(EdgeError, match="all the way round"):
            photos.mark_missed(aino, 1, 0, np.array([(0, 0), (5, 0), (5, 5)]))


def test_a_redrawn_outline_replaces_a_dismissed_one_through_reanalysis(survey):
    standing = (
        "SELECT x, y FROM seals JOIN detections ON id = detection_id WHERE seals.photo_id = 12"
    )
    with reviewing(survey) as aino:
        old = seen(aino, 12).seals(aino.store)[0]
        photos.dismiss(aino, old.id)
        redrawn = photos.mark_missed(aino, 12, 0, old.points + 9)
        for options in ((), ("--threshold", 1), ("--all",)):
            survey("reanalyse", *options)
            assert survey.sql(standing) == [(old.x + 9, old.y + 9)]
        aino.undo(redrawn)
        assert survey.sql(standing) == []
