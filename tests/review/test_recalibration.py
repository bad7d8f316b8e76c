from dataclasses import replace

import numpy as np
import pytest

from edge.analysis.models import Models
from edge.catalogue.names import add_individual
from edge.config import Config
from edge.match.ranking import SHIPPED_LIMITS, VerdictLimits
from edge.review.limits import has_enough, try_limits
from edge.review.outcomes import Outcome
from edge.segment.detection import Detection
from edge.store import calibrations
from edge.store.decisions import Statement, add_decision
from edge.store.detections import EffectiveDecision, add_detection, save_effective
from edge.store.proposals import PassedOver, Proposal
from tests.review.helpers import reviewing


def lab(known, strangers, count=100, seed=0):
    """Scores are spread evenly over these two ranges."""
    rng = np.random.default_rng(seed)
    return [
        Outcome(100 * stranger + index % 30, "", rng.uniform(*scores), 1, not stranger, stranger)
        for stranger, scores in ((False, known), (True, strangers))
        for index in range(count)
    ]


def kept(outcomes, passed_over=()):
    return [
        tried.kept and tried.limit for tried in try_limits(outcomes, passed_over, SHIPPED_LIMITS)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_limits_move_only_where_the_shipped_ones_are_off(seed):
    assert kept(lab((0.9, 0.99), (0.02, 0.28), seed=seed)) == [False, False]
    known, new = kept(lab((0.7, 0.99), (0.1, 0.5), seed=seed))
    assert 0.6 <= known < 0.8
    assert new > 0.45
    assert kept(lab((0.9, 0.99), (0.3, 0.92), seed=seed))[0] > 0.9


def test_no_gain_is_worth_one_more_stranger_called_known():
    outcomes = lab((0.7, 0.87), (0.1, 0.3), count=400)
    assert kept(outcomes)[0]
    assert not kept([*outcomes, Outcome(999, "", 0.85, 1, False, True)])[0]


def test_naming_only_the_right_proposals_does_not_lower_the_limit():
    left = [PassedOver(score, 1) for score in np.linspace(0.6, 0.86, 30)]
    assert not kept(lab((0.7, 0.99), (0.1, 0.3)), left)[0]


def test_few_decisions_or_few_individuals_are_not_enough():
    outcomes = lab((0.7, 0.99), (0.1, 0.5))
    assert has_enough(outcomes)
    assert not has_enough(outcomes[:119])
    assert not has_enough([outcome._replace(individual=1) for outcome in outcomes])


def test_limits_hold_for_one_method_at_once_and_until_they_are_undone(survey, demo):
    query = "SELECT verdict, reason, matched_revision FROM sightings ORDER BY id"
    before, models = survey.sql(query), Models.of(Config(data=survey.data))
    with reviewing(survey) as reviewer:

        def calibrate(models):
            method_id = reviewer.store.method_id("match", *models.matching_key())
            value = calibrations.value_for(reviewer.store, method_id, VerdictLimits(1, 0))
            return reviewer.decide(Statement(calibrations.CALIBRATION, "Strict", value=value))

        calibrate(replace(models, method="hotspotter"))
        assert survey.sql(query) == before
        decision_id = calibrate(models)
        assert [(row[0], row[2]) for row in survey.sql(query)] == [
            ("cannot tell", revision) for *_, revision in before
        ]
        (photo,) = survey.json("identify", next(demo.rglob("IMG_0002.JPG")))
        assert photo["detections"][0]["verdict"] == "cannot tell"
        reviewer.undo(decision_id)
    assert survey.sql(query) == before


def test_edge_learn_fits_shows_and_undoes_the_verdicts(survey):
    assert "The verdicts stay as they are" in survey("learn").stdout
    with reviewing(survey) as reviewer, reviewer.store.writing():
        store = reviewer.store
        method_id = store.value("SELECT max(method_id) FROM sightings")
        # Earlier seasons, in which strangers scored up to 0.92. Each borrows a spare detection.
        for index, seen in enumerate(lab((0.9, 0.99), (0.3, 0.92))):
            named = add_individual(store, f"Seal {index}").id
            proposal = Proposal(
                str(index), method_id, "", 1, named if seen.right else None, seen.score, seen.right
            )
            decision_id = add_decision(
                store, Statement("identity", "", named, proposal=proposal), ""
            )
            detection_id = add_detection(store, 1, 0, Detection("other_animal", 1, np.eye(3, 2)))
            save_effective(store, detection_id, EffectiveDecision(decision_id, None, named))
    survey.sql("UPDATE matches SET score = 0.88 WHERE score > 0.87")
    known = survey.count("sightings WHERE verdict = 'likely known'")
    assert known
    assert "'likely known' is now given from a score of 0.9" in survey("learn").stdout
    assert not survey.count("sightings WHERE verdict = 'likely known'")
    assert "is now" not in survey("learn").stdout
    assert "Verdicts fitted to 200 named sightings" in survey("learn", "--show").stdout
    assert "shipped limits again" in survey("learn", "--undo").stdout
    assert survey.count("sightings WHERE verdict = 'likely known'") == known
