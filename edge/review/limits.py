"""Fit the limits of the verdicts to a lab's own decisions, and test them on other individuals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.match.ranking import SHIPPED_LIMITS, VerdictLimits
from edge.review.outcomes import Outcome
from edge.store.proposals import PassedOver
from edge.vocabulary import GOOD_GRADE

FEWEST_OF_EACH = 20  # sightings of known seals, and of strangers
FEWEST_INDIVIDUALS = 15
_FOLDS = 5
_BLUR = 0.25  # in log odds of the score, so that a limit keeps clear of the nearest mistake
_PULL = 3.0  # right verdicts that it costs to move a limit by 1 in log odds from the shipped one
_BETWEEN = 0.6  # neither limit crosses this score


@dataclass(frozen=True)
class _Limit:
    shipped: float
    choices: Floats
    side: int  # 1 if its verdict is given above it, and -1 if below
    cost: float  # of a wrong verdict, in right ones

    def gains(self, right: Floats) -> Floats:
        return np.where(right, 1.0, -self.cost)

    def gives(self, limit: float | Floats, scores: Floats) -> Floats:
        return np.asarray((scores >= limit) == (self.side > 0), float)

    def fit(self, scores: Floats, right: Floats, passed_over: Floats) -> float:
        """People may name the easy sightings and leave the wrong proposals. So when the verdict
        is to be given more freely, all that they passed over count as wrong."""
        choices = self.choices[:, None]
        worth = self._blurred(choices, scores) @ self.gains(right)
        freed = self.gives(choices, passed_over) > self.gives(self.shipped, passed_over)
        moved = _log_odds(self.choices) - _log_odds(self.shipped)
        return float(self.choices[np.argmax(worth - self.cost * freed.sum(1) - _PULL * moved**2)])

    def _blurred(self, limit: Floats, scores: Floats) -> Floats:
        beyond = self.side * (_log_odds(scores) - _log_odds(limit)) / _BLUR
        return np.asarray(1 / (1 + np.exp(-beyond)))


_KNOWN = _Limit(SHIPPED_LIMITS.known, np.arange(_BETWEEN, 0.975, 0.01).round(2), 1, cost=19)
_NEW = _Limit(SHIPPED_LIMITS.new, np.arange(0.01, _BETWEEN, 0.01).round(2), -1, cost=2)


@dataclass(frozen=True)
class Tried:
    """A limit, and its verdicts on sightings that it was not fitted to, before and after."""

    limit: float
    kept: bool
    right: tuple[int, int]
    wrong: tuple[int, int]


def has_enough(outcomes: Sequence[Outcome]) -> bool:
    strangers = sum(outcome.stranger for outcome in outcomes)
    individuals = len({outcome.individual for outcome in outcomes})
    fewest = min(strangers, len(outcomes) - strangers)
    return fewest >= FEWEST_OF_EACH and individuals >= FEWEST_INDIVIDUALS


def try_limits(
    outcomes: Sequence[Outcome], passed_over: Sequence[PassedOver], in_force: VerdictLimits
) -> tuple[Tried, Tried]:
    """For `likely known`, and for `likely new`."""
    good = [outcome for outcome in outcomes if outcome.grade >= GOOD_GRADE]
    good_passed_over = [sighting for sighting in passed_over if sighting.grade >= GOOD_GRADE]
    return (
        _try(_KNOWN, in_force.known, outcomes, passed_over),
        _try(_NEW, in_force.new, good, good_passed_over),
    )


def _try(
    rule: _Limit, in_force: float, outcomes: Sequence[Outcome], passed_over: Sequence[PassedOver]
) -> Tried:
    scores = np.array([outcome.score for outcome in outcomes])
    right = np.array([seen.right if rule is _KNOWN else seen.stranger for seen in outcomes], bool)
    left = np.array([sighting.score for sighting in passed_over])
    # An individual's sightings are alike, so they are held out together.
    _, individuals = np.unique([outcome.individual for outcome in outcomes], return_inverse=True)
    folds = individuals % _FOLDS
    limits = [rule.fit(scores[folds != key], right[folds != key], left) for key in range(_FOLDS)]
    limit = rule.fit(scores, right, left)
    before, after = rule.gives(in_force, scores), rule.gives(np.array(limits)[folds], scores)
    gains = np.bincount(individuals, (after - before) * rule.gains(right))
    kept = limit != in_force and gains.sum() > np.sqrt((gains**2).sum())  # a standard error
    if rule is _KNOWN:
        kept &= not (np.maximum(after, rule.gives(limit, scores)) > before)[~right].any()
    right_ones, wrong_ones = (
        (int(before[part].sum()), int(after[part].sum())) for part in (right, ~right)
    )
    return Tried(limit, bool(kept), right_ones, wrong_ones)


def _log_odds(score: float | Floats) -> Floats:
    bounded = np.clip(score, 0.005, 0.995)
    return np.asarray(np.log(bounded / (1 - bounded)))
