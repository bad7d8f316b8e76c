"""The size of a closed population whose members differ in how easily they are seen.

`histories` is individuals by occasions, true where seen. docs/annual-report.md has the papers.
"""

from collections.abc import Callable
from fractions import Fraction
from math import comb, exp, factorial, log, sqrt
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, Mask

LEAST_OCCASIONS = 4
LEAST_INDIVIDUALS = 10
LEAST_RESIGHTED = 7
_Z = 1.959964  # for a 95% interval
_HIGHEST_ORDER = 5
# From the individuals seen on 1, 2, ... occasions, and the individuals seen on each occasion.
Formula = Callable[[Floats, Floats], float]


class Estimate(NamedTuple):
    size: float
    standard_error: float
    lower: float
    upper: float


def why_too_few(histories: Mask) -> str | None:
    individuals, occasions = histories.shape
    for have, least, what in (
        (individuals, LEAST_INDIVIDUALS, "individuals"),
        (occasions, LEAST_OCCASIONS, "surveyed occasions"),
        (int((histories.sum(1) > 1).sum()), LEAST_RESIGHTED, "individuals seen on two occasions"),
    ):
        if have < least:
            return f"too few {what}: {have}, where it takes {least}"
    return None


def chao(histories: Mask) -> Estimate:
    """Chao's (1987) lower bound, with the factor for few occasions that SpadeR uses."""
    any_twice = (histories.sum(1) == 2).any()

    def formula(frequencies: Floats, _: Floats) -> float:
        once, twice = frequencies[:2]
        missed = once**2 / (2 * twice) if any_twice else once * (once - 1) / 2
        return float(frequencies.sum() + missed * (1 - 1 / len(frequencies)))

    return _estimate(formula, histories)


def jackknife(histories: Mask) -> Estimate:
    """Burnham and Overton (1979). It takes the first order that the next does not significantly
    change, and interpolates from the order before, as secr does. The variance is that
    of the higher order, which allows for the order having been chosen."""
    counts = _frequencies(histories)
    orders = range(1, min(_HIGHEST_ORDER, len(counts)) + 1)
    weights = np.array([jackknife_weights(order, len(counts)) for order in orders])
    tests = [_chi_square(step, counts) for step in np.diff(weights, axis=0)] + [0]
    index = next(index for index, test in enumerate(tests) if test < _Z**2)
    first = weights[0] @ counts
    # Before the first order comes the plain count, with a test of its own for the step from it.
    before = [first * counts[0] / (first - counts[0]), *tests][index]
    chosen = weights[index]
    if before > _Z**2:
        share = (before - _Z**2) / (before - tests[index])
        chosen = share * chosen + (1 - share) * (weights[index - 1] if index else 1)
    if chosen @ counts < counts.sum():  # a high order can fall below the number seen
        chosen = weights[0]
    variance = weights[index] * (weights[index] - 1) @ counts
    return _with_interval(float(chosen @ counts), variance, counts)


def sample_coverage(histories: Mask) -> Estimate:
    """The first estimator of Lee and Chao (1994). Occasions may differ too."""

    def formula(frequencies: Floats, seen: Floats) -> float:
        times = np.arange(1, len(frequencies) + 1)
        coverage = 1 - frequencies[0] / seen.sum()
        if_alike = frequencies.sum() / coverage
        pairs = (times * (times - 1)) @ frequencies / (seen.sum() ** 2 - seen @ seen)
        unevenness = max(if_alike * pairs - 1, 0)
        return float(if_alike + frequencies[0] / coverage * unevenness)

    return _estimate(formula, histories)


ESTIMATORS = {"Chao Mh": chao, "Jackknife Mh": jackknife, "Sample coverage Mth": sample_coverage}


def jackknife_weights(order: int, occasions: int) -> list[float]:
    """What an individual seen on 1, 2, ... occasions counts for."""
    return [
        float(
            sum(
                (-1) ** dropped
                * comb(order, dropped)
                * (occasions - dropped) ** order
                * (1 - Fraction(comb(dropped, times), comb(occasions, times)))
                for dropped in range(order + 1)
            )
            / factorial(order)
        )
        for times in range(1, occasions + 1)
    ]


def _chi_square(step: Floats, frequencies: Floats) -> float:
    seen, change = frequencies.sum(), step @ frequencies
    variance = seen / (seen - 1) * (step**2 @ frequencies - change**2 / seen)
    return float(change**2 / variance) if variance > 1e-9 else 0


def _frequencies(histories: Mask) -> Floats:
    return np.bincount(histories.sum(1), minlength=histories.shape[1] + 1)[1:].astype(float)


def _estimate(formula: Formula, histories: Mask) -> Estimate:
    """The variance is by the delta method: from how far each individual moves the estimate."""
    frequencies, seen, step = _frequencies(histories), histories.sum(0), 1e-6
    size = formula(frequencies, seen)
    times = np.arange(1, len(frequencies) + 1)
    nudged = (
        formula(frequencies + step * (times == history.sum()), seen + step * history)
        for history in histories
    )
    slopes = (np.fromiter(nudged, float) - size) / step
    return _with_interval(size, slopes @ slopes - slopes.sum() ** 2 / size, frequencies)


def _with_interval(size: float, variance: float, frequencies: Floats) -> Estimate:
    """The number of missed individuals is taken as log-normal, so the interval never reaches
    below the number seen."""
    seen, variance = int(frequencies.sum()), max(0, variance)
    if (missed := size - seen) < 1e-6:
        # Nothing hints at a missed seal, yet one that is seen k times goes unseen with chance e^-k.
        unseen = float(np.exp(-np.arange(1, len(frequencies) + 1)) @ frequencies)
        return Estimate(seen, sqrt(unseen), seen, seen + unseen + _Z * sqrt(unseen))
    spread = exp(_Z * sqrt(log(1 + variance / missed**2)))
    return Estimate(size, sqrt(variance), seen + missed / spread, seen + missed * spread)
