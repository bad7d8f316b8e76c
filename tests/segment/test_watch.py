"""The rules for following things, with a judge whose answers the test decides."""

import numpy as np
import pytest
from edge_export.convert.conversion import InMemory
from edge_export.segmenter.manifest import MANIFEST
from hypothesis import given
from hypothesis import strategies as st

from edge.media.pixels import Picture
from edge.segment.appearance import Appearance, is_same_thing, thumbnail_of, with_appearance
from edge.segment.detection import Signature
from edge.segment.framing import Framing
from edge.segment.glances import Body
from edge.segment.judging import Judge
from edge.segment.watch import JudgingSegmenter
from tests.kit import ground

BOX = 10, 10, 100, 60


def watch(frames):
    """Each frame is a seed for its pixels, the proposer's score, the judge's odds of a seal, and
    which thing the judge sees. Returns each frame's seal score, and the frames that were judged."""
    judged = []

    def propose(_):
        return [np.array([[200.0, 150, 360, 220]]), np.array([[proposed, 0, 0, 0]])]

    def judge(crop):
        judged.append(step)
        logits = np.array([[odds, -20, -20, -20, 0]], float)
        return [logits, crop[:, 3], np.ones(1), np.zeros((1, 1)), np.eye(4)[[thing]]]

    watching = JudgingSegmenter(InMemory(MANIFEST, propose), Judge(MANIFEST, judge)).watch(0.5)
    for step, (seed, proposed, odds, thing) in enumerate(frames):  # noqa: B007 - read above
        watching.see(Picture.of(ground(seed, (384, 512))), Framing())
    for step in reversed(range(len(frames) - 1)):
        seed, _, odds, thing = frames[step]
        if watching.wants_again(step):
            watching.see_again(step, Picture.of(ground(seed, (384, 512))))
    scores = [max((seen.score for seen in frame), default=0) for frame in watching.settle()]
    return np.array(scores), sorted(set(judged))


def test_a_still_seal_is_judged_now_and_then_and_stays_a_seal():
    scores, judged = watch([(0, 0.8, 5, 0)] * 70)
    assert (judged, scores.min() > 0.99) == ([0, 30, 60], True)


@pytest.mark.parametrize("odds", [5, -5])
def test_one_odd_judgement_is_outweighed_by_the_others_of_that_thing(odds):
    scores, _ = watch([(seed, 0.8, -odds / 3 if seed == 2 else odds, 0) for seed in range(6)])
    assert list(scores > 0.5) == [odds > 0] * 6


def test_a_seal_in_a_stones_place_shares_nothing_with_it():
    scores, _ = watch([(0, 0.4, -5, 0)] * 5 + [(1, 0.4, 5, 1)])
    assert list(scores > 0.9) == [False] * 5 + [True]


def test_a_thing_is_judged_again_when_the_proposer_grows_much_surer():
    assert watch([(0, 0.4, -5, 0)] * 3 + [(0, 0.9, -5, 0)])[1] == [0, 3]


def test_a_seal_that_is_proposed_once_is_followed_back_to_its_coming_and_on_to_its_going():
    rock, seal = (0, -5, 1), (0, 5, 0)
    frames = [rock, rock, seal, (0, -3, 0), (0.8, 5, 0), seal, seal, rock, rock]
    scores, _ = watch([(seed, *frame) for seed, frame in enumerate(frames)])
    assert list(scores > 0.9) == [False] * 2 + [True] * 5 + [False] * 2


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("hidden", [1, 3])
def test_a_seal_that_the_proposer_misses_is_found_again_after_frames_that_hide_it(way, hidden):
    seal, glare = (0, 5, 0), (0, -5, 1)
    frames = [(0.8, 5, 0), seal, *[glare] * hidden, seal, seal][::way]
    scores, _ = watch([(seed, *frame) for seed, frame in enumerate(frames)])
    assert list(scores > 0.9) == [frame != glare for frame in frames]


def test_a_seal_that_the_proposer_sees_is_sought_only_in_the_frames_next_to_its_visit():
    frames = [(0, -5, 1)] * 4 + [(0.8, 5, 0)] + [(0, -5, 1)] * 4
    assert watch([(seed, *frame) for seed, frame in enumerate(frames)])[1] == [3, 4, 5]


def test_a_seal_that_is_only_ever_faint_is_counted_from_the_first_frame():
    scores, judged = watch([(0, 0.15, 5, 0)] * 6)
    assert (judged, scores.min() > 0.99) == ([2], True)
    assert not watch([(0, 0.15, 5, 0)])[1]


def test_a_seal_whose_body_still_shows_outlasts_a_frame_in_which_the_judge_sees_nothing():
    hidden = (0, 0, -4, 1)
    frames = [(0, 0.8, 2, 0)] * 3 + [hidden] + [(0, 0, 2, 0)] * 6 + [(1, 0, -4, 1)]
    scores, judged = watch(frames)
    assert 3 in judged
    assert list(scores > 0.5) == [True] * 10 + [False]


@given(st.integers(-20, 20), st.integers(-20, 20), st.integers(0, 50))
def test_a_body_is_found_again_after_a_knock_and_not_on_other_ground(across, down, seed):
    pixels = ground(seed, (384, 512))
    box = np.array([200.0, 150, 300, 200])
    body = Body.of(Picture.of(pixels), box, np.full((8, 8), 255, np.uint8), box)
    likeness, shift = body.find_in(Picture.of(np.roll(pixels // 2, (down, across), (0, 1))))
    assert likeness > 0.65
    assert shift == pytest.approx((across, down), abs=3)
    assert body.find_in(Picture.of(ground(seed + 1, (384, 512))))[0] < 0.65


def test_after_a_knock_the_judge_looks_where_a_dim_body_fits_best(monkeypatch):
    find_in = Body.find_in
    monkeypatch.setattr(Body, "find_in", lambda *given: (0.55, find_in(*given)[1]))  # as in glare

    def propose(_):
        return [np.array([[200.0, 150, 300, 180]]), np.array([[0.8 * (not step), 0, 0, 0]])]

    def judge(crop):
        is_dark = crop[0, 1][crop[0, 3] > 0].mean() < 0.35
        logits = np.array([[5 if is_dark else -5, -20, -20, -20, 0]], float)
        return [logits, crop[:, 3], np.ones(1), np.zeros((1, 1)), np.eye(4)[[int(is_dark)]]]

    before = ground(0, (480, 640)) // 2 + 100
    before[150:180, 200:300] -= 80
    pictures = Picture.of(before), Picture.of(np.roll(before, 25, 0))
    watching = JudgingSegmenter(InMemory(MANIFEST, propose), Judge(MANIFEST, judge)).watch(0.5)
    for step, picture in enumerate(pictures):  # noqa: B007 - read above
        watching.see(picture, Framing())
    assert [[seal.bbox[1] for seal in frame] for frame in watching.settle()] == [
        [pytest.approx(top, abs=4)] for top in (150, 175)
    ]


def test_a_caption_beside_a_seal_does_not_stand_in_for_it_once_it_has_left():
    empty = np.full((384, 512, 3), 100, np.uint8)
    empty[171:190, 190:290] = np.where(np.arange(100) // 6 % 2, 255, 0)[:, None]
    with_seal, box = empty.copy(), np.array([200.0, 150, 280, 170])
    with_seal[150:170, 200:280] = 55 + ground(0, (20, 80)) // 8
    body = Body.of(Picture.of(with_seal), box, np.full((8, 8), 255, np.uint8), box)
    assert body.find_in(Picture.of(with_seal))[0] > 0.85
    assert body.find_in(Picture.of(empty))[0] < 0.65


@pytest.mark.parametrize(
    ("length", "odds", "looks"), [(200, -1, 3), (200, -1.7, 2), (30, -1, 1), (30, 0.4, 2)]
)
def test_a_small_thing_must_be_surer_to_get_another_look(length, odds, looks):
    crops = []

    def judge(crop):
        crops.append(crop)
        logits = np.array([[odds, -20, -20, -20, 0]], float)
        return [logits, crop[:, 3], np.ones(1), np.zeros((1, 1)), np.eye(4)[:1]]

    Judge(MANIFEST, judge)(Picture.of(ground(0, (480, 640))), np.array([0, 0, length, 20]) + 100.0)
    assert len(crops) == looks


def judged_boxes(*boxes):
    """The judge outlines just the box that it is shown. Returns how many things it was shown."""
    quick_looks = []

    def propose(_):
        scores = np.zeros((len(boxes), 4))
        scores[:, 0] = np.linspace(0.9, 0.8, len(boxes))
        return [np.array(boxes, float), scores]

    def judge(crop):
        quick_looks.append(crop.shape[2] == MANIFEST.judge.quick_side)
        logits = np.array([[5, -20, -20, -20, 0]], float)
        return [logits, crop[:, 3], np.ones(1), np.zeros((1, 1)), np.eye(4)[:1]]

    segmenter = JudgingSegmenter(InMemory(MANIFEST, propose), Judge(MANIFEST, judge))
    segmenter(Picture.of(ground(0, (480, 640))))
    return sum(quick_looks)


def test_a_seals_head_is_not_judged_apart_but_a_seal_inside_an_outline_of_two_is():
    seal, head = (100, 300, 400, 400), (330, 310, 400, 370)
    both, behind = (100, 100, 400, 400), (150, 100, 400, 250)
    assert judged_boxes(seal, head) == 1
    assert judged_boxes(seal, both, behind) == 3


def appearance(surface, thing=None, judge=b"judge1"):
    detail = np.random.default_rng(surface).normal(size=(24, 40))
    signature = None if thing is None else Signature(judge, np.eye(64)[thing], 0.7)
    return Appearance(thumbnail_of(detail, np.ones((24, 40), bool)), signature).to_bytes()


@given(st.lists(st.booleans(), min_size=1, max_size=6))
def test_stored_appearances_with_and_without_signatures_are_all_known_again(signed):
    known = b""
    for seed, has_signature in enumerate(signed):
        known = with_appearance(known, appearance(seed, seed if has_signature else None))
    for seed, has_signature in enumerate(signed):
        assert is_same_thing(BOX, appearance(seed, 50, b"judge2"), BOX, known)
        assert is_same_thing(BOX, appearance(99, seed), BOX, known) == has_signature
        assert not is_same_thing(BOX, appearance(99, seed, b"judge2"), BOX, known)
        assert not is_same_thing((90, 10, 100, 60), appearance(seed, seed), BOX, known)
