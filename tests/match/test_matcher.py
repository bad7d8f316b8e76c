import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.analysis.models import Models
from edge.config import Config
from edge.describe.features import Features
from edge.match import index
from edge.match.ranking import Candidate, kept_apart, verdict_of
from edge.match.verify import Keypoints, compare


def fur(individual, view=0, part=slice(None)):
    """Made-up features: an individual's keypoints, seen a little differently in each view."""
    own, noise = np.random.default_rng(individual), np.random.default_rng([individual, view])
    points = own.uniform(0, (700, 220), (200, 2)) + noise.normal(0, 1.5, (200, 2))
    descriptors = own.normal(size=(200, 128)) + 0.35 * noise.normal(size=(200, 128))
    return Features.of(
        points[part],
        (descriptors / np.linalg.norm(descriptors, axis=1, keepdims=True))[part],
        1,
        (0, 0),
    )


def gallery_of(count):
    gallery = Models.of(Config()).make_gallery(fur)
    gallery.sync({one: one for one in range(count)})
    return gallery


@pytest.mark.parametrize("count", [1, 3, 80])
def test_a_known_seal_and_a_stranger_are_told_apart_at_any_size(count):
    gallery = gallery_of(count)
    known, stranger = gallery([fur(0, 1)]), gallery([fur(999)])
    assert (known[0].individual, verdict_of(known), verdict_of(stranger)) == (
        0,
        "likely known",
        "likely new",
    )
    assert len(known) == len(stranger) == min(5, count)


def test_adding_and_withdrawing_a_photo_rebuilds_nothing(monkeypatch):
    gallery = gallery_of(80)
    monkeypatch.setattr(
        index.KeypointIndex, "_lay_out", lambda *_: pytest.fail("the index was rebuilt")
    )
    gallery.sync({one: one for one in range(1, 81)})
    assert (gallery([fur(80, 1)])[0].individual, verdict_of(gallery([fur(0, 1)]))) == (
        80,
        "likely new",
    )


def test_the_views_of_a_sighting_add_up():
    gallery, views = gallery_of(10), [fur(4, 1, slice(0, 40)), fur(4, 2, slice(40, 80))]
    assert gallery(views)[0].score > max(gallery([one])[0].score for one in views)


def test_alike_spots_in_another_layout_are_no_match():
    query, other = (Keypoints(one.points, one.descriptors) for one in (fur(0), fur(0, 1)))
    bent = Keypoints(other.points + [0, 60] * np.sin(other.points[:, :1] / 250), other.descriptors)
    shuffled = Keypoints(np.random.default_rng(0).permutation(other.points), other.descriptors)
    assert len(compare(query, bent, np.full(200, 0.5)).here) > 180
    assert len(compare(query, shuffled, np.full(200, 0.5)).here) < 20


def test_features_come_back_from_their_stored_form():
    stored = Features.from_bytes(fur(0).to_bytes())
    assert (stored.points == fur(0).points).all()
    assert (stored.codes == fur(0).codes).all()


@given(st.lists(st.lists(st.floats(0, 1), min_size=8, max_size=8), min_size=1, max_size=4))
def test_seals_in_one_frame_never_share_a_best_candidate(scores):
    rankings = [
        sorted(
            (Candidate(who, who, 0, score, 0) for who, score in enumerate(own)),
            key=lambda one: -one.score,
        )
        for own in scores
    ]
    settled = kept_apart(rankings, [{0}] * len(rankings))
    assert len({one[0].individual for one in settled}) == len(rankings)
    assert max(one[0].score for one in settled) == max(map(max, scores))
