import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.learn.refit import Refit, Things
from edge.learn.trial import Example, try_refit
from edge.segment.detection import Detection, Evidence
from edge.segment.judging import chances_from
from tests.learn.lab import BIRD, LEAF, READER, SEAL, thing


def examples(kind, days, is_seal=False, station="Kivi", **options):
    return [
        Example(READER.of_seal(thing(kind, seed, **options)), is_seal, station, str(day))
        for seed, day in enumerate(days)
    ]


def dismisses(refit, *things):
    return refit.dismisses(Things.of(list(map(READER.of_seal, things)))).tolist()


@given(st.lists(st.floats(-3, 1), min_size=4, max_size=4), st.floats(0.7, 1))
def test_the_margin_is_the_odds_that_a_seal_can_lose_and_still_count(others, fit):
    logits, seen = np.array([3.0, -9, *others[1:]]), thing(SEAL)
    evidence = Evidence(seen.evidence.embedding, logits)
    seal = Detection("seal", chances_from(logits)[0] * fit, seen.outline, seen.signature, evidence)
    if margin := READER.of_seal(seal).margin:
        assert chances_from(logits - margin * np.eye(5)[0])[0] * fit == pytest.approx(0.5)
    else:
        assert seal.score <= 0.5 or chances_from(logits)[0] > 0.98


def test_dismissals_alone_remove_their_like_and_not_the_faintest_seal():
    trial, refit = try_refit(examples(LEAF, range(6)))
    assert (trial.dismissed, trial.removed, trial.lost) == (6, 6, 0)
    refit = Refit.from_bytes(refit.to_bytes())
    others = thing(LEAF, 99), thing(BIRD, odds=0.01), thing(SEAL, odds=0.01)
    assert dismisses(refit, *others) == [True, False, False]


def test_a_thing_that_stays_counts_once_a_day_and_one_day_proves_nothing():
    trial, refit = try_refit(examples(LEAF, [1] * 300, spread=0.005))
    assert (trial.dismissed, refit) == (1, None)


def test_a_refit_that_knows_only_its_own_examples_is_not_kept():
    trial, refit = try_refit(examples(LEAF, [1, 1]) + examples(BIRD, [2, 2]))
    assert (trial.removed, refit) == (0, None)


def test_other_stations_are_tried_too():
    here = examples(LEAF, [1, 2]) + examples(BIRD, [1, 2])
    trial, _ = try_refit(here + examples(LEAF, [1], station="Luoto"))
    assert (trial.removed, trial.removed_elsewhere) == (5, 3)


def test_a_refit_that_would_lose_a_confirmed_seal_is_not_kept():
    trial, refit = try_refit(examples(LEAF, range(6)) + examples(LEAF, [9], is_seal=True))
    assert (trial.lost, refit) == (1, None)


def test_a_seal_that_is_somewhat_like_the_dismissed_narrows_the_reach():
    leaves, seal = examples(LEAF, range(6), spread=0.01), thing(LEAF, spread=0, odds=0.3)
    seal.evidence.embedding[SEAL] = 0.6
    assert dismisses(try_refit(leaves)[1], seal) == [True]
    _, refit = try_refit([*leaves, Example(READER.of_seal(seal), True, "Kivi", "9")])
    assert dismisses(refit, seal, thing(LEAF, 99, spread=0.01)) == [False, True]
