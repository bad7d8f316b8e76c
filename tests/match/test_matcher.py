import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.analysis.models import Models
from edge.config import Config
from edge.describe.features import Features
from edge.match import index
from edge.match.ranking import Candidate, kept_apart, verdict_of
from edge.match.verify import Keypoints, compare, compare_each
from tests.match.helpers import fur


def gallery_of(count, load=fur, file=None):
    gallery = Models.of(Config()).make_gallery(load, file)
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


def test_a_search_is_remembered_until_the_catalogue_changes():
    read = []
    gallery = gallery_of(10, lambda photo: read.append(photo) or fur(photo))
    first = gallery([fur(3, 1)])
    read.clear()
    assert (gallery([fur(3, 1)]), read) == (first, [])
    assert gallery([fur(3, 1)], left_out={3})[0].individual != 3
    gallery.update({3: 77}, {}, ())
    assert gallery([fur(3, 1)])[0].individual == 77


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([0, 1, 5, 60, 200])), max_size=6))
def test_photos_that_are_verified_together_get_what_each_gets_alone(photos):
    query = Keypoints.of(fur(0, 1))
    wholes = ((Keypoints.of(fur(seal)), count) for seal, count in photos)
    others = [Keypoints(seal.points[:count], seal.descriptors[:count]) for seal, count in wholes]
    together = compare_each([(query, other) for other in others], query.self_likeness)
    alone = [compare(query, other, query.self_likeness) for other in others]
    assert [found.evidence for found in together] == pytest.approx(
        [found.evidence for found in alone], abs=0.01
    )


def test_a_saved_index_spares_reading_the_photos_that_have_not_changed(tmp_path):
    file, read = tmp_path / "index.npz", []
    gallery_of(120, file=file).save()

    def load(photo):
        read.append(photo)
        return fur(500 if photo == 7 else photo)

    gallery = Models.of(Config()).make_gallery(load, file)
    gallery.sync({photo: photo for photo in range(20, 122)} | {7: 7}, {7: 12345})
    assert sorted(read) == [7, 120, 121]
    found = {seal: gallery([fur(seal, 1)]) for seal in (50, 121, 500, 7, 3)}
    assert [found[seal][0].photo for seal in (50, 121, 500)] == [50, 121, 7]
    assert {verdict_of(found[seal]) for seal in (7, 3)} == {"likely new"}


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[:9000] + b"?" * 9 + whole[9009:]]
)
def test_a_damaged_index_is_made_again(tmp_path, damage):
    file = tmp_path / "index.npz"
    gallery_of(120, file=file).save()
    file.write_bytes(damage(file.read_bytes()))
    assert gallery_of(120, file=file)([fur(5, 1)])[0].individual == 5


def test_one_photo_finds_all_of_its_seal_among_the_waiting_even_upside_down():
    models = Models.of(Config())
    frequencies = models.in_use()["hardnet"].manifest.turn_frequencies

    def load(pose):
        seen = fur(1 if pose < 90 else pose, pose, shared=0.7)
        turned = Keypoints.of(seen).turned(frequencies, np.pi * (pose == 0))
        return Features.of(turned.points, turned.descriptors, 1, (0, 0))

    waiting = models.make_gallery(load, of_waiting=True)
    waiting.sync({pose: pose for pose in range(300)})
    assert sorted(waiting.resembling(fur(1, 999), lambda pose: pose != 5)) == [
        pose for pose in range(90) if pose != 5
    ]
    assert waiting.resembling(fur(999), lambda _: True) == []


def test_only_a_good_seal_is_likely_new():
    weak, sure = ([Candidate(1, 1, 0, score, 0)] for score in (0.1, 0.95))
    assert [verdict_of(weak, grade) for grade in (0.9, 0.5, None)] == [
        "likely new",
        "cannot tell",
        "cannot tell",
    ]
    assert verdict_of(sure, 0.2) == "likely known"


def test_the_views_of_a_sighting_add_up():
    gallery, views = gallery_of(10), [fur(4, 1, slice(0, 8)), fur(4, 2, slice(8, 16))]
    assert gallery(views)[0].score > max(gallery([one])[0].score for one in views)


def test_alike_spots_in_another_layout_are_no_match():
    query, other = (Keypoints(one.points, one.descriptors) for one in (fur(0), fur(0, 1)))
    bent = Keypoints(other.points + [0, 60] * np.sin(other.points[:, :1] / 250), other.descriptors)
    shuffled = Keypoints(np.random.default_rng(0).permutation(other.points), other.descriptors)
    assert len(compare(query, bent, np.full(200, 0.5)).here) > 180
    assert len(compare(query, shuffled, np.full(200, 0.5)).here) < 20


@pytest.mark.parametrize(("compact", "least"), [(True, 0.97), (False, 0.995)])
def test_stored_descriptors_stay_close_to_the_originals(compact, least):
    descriptors = np.random.default_rng(0).standard_normal((300, 64), np.float32)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    stored = Features.of(np.zeros((300, 2)), descriptors, 1, (0, 0), compact).to_bytes()
    assert (Features.from_bytes(stored).descriptors * descriptors).sum(1).min() > least


def test_features_come_back_from_their_stored_form():
    stored = Features.from_bytes(fur(0).to_bytes())
    assert (stored.points == fur(0).points).all()
    assert np.allclose(stored.descriptors, fur(0).descriptors, atol=1e-6)
    assert len(fur(0, keypoints=300).to_bytes()) < 11_000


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
