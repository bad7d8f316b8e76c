"""The worked examples are two published data sets. A number's bits are a capture history."""

from math import ceil, floor

import numpy as np
import pytest

from edge.season.abundance import (
    ESTIMATORS,
    chao,
    jackknife,
    jackknife_weights,
    sample_coverage,
    why_too_few,
)


def histories(occasions, numbers):
    return np.array(
        [[int(n) >> bit & 1 for bit in range(occasions)] for n in numbers.split()], bool
    )


# Edwards and Eberhardt (1967): 76 of 135 penned cottontails, as RMark ships them.
RABBITS = histories(
    18,
    """1 1 8 8 8 8 8 8 16 16 16 16 17 32 128 128 128 128 128 128 128 129 130 256 512 1024 1024 1024
    1024 1024 1024 1026 2048 2048 2048 2048 2048 2048 2048 2048 2056 2192 4096 8192 10368 12800
    15360 16384 16384 16384 16384 16385 16392 16416 16641 17410 18496 18576 32768 32770 32832 66113
    67584 74816 84096 112000 114688 131073 131073 131073 131136 139264 164352 176128 231560
    247936""",
)
# 68 snowshoe hares, as Rcapture ships them.
HARES = histories(
    6,
    """63 63 49 50 44 42 40 39 36 36 34 34 33 32 32 32 31 29 29 27 25 25 23 21 21 21 20 20 20 19 18
    18 18 17 16 16 16 16 16 16 13 11 9 9 8 8 8 8 8 7 6 5 5 5 5 4 4 4 3 3 2 2 2 2 1 1 1 1""",
)


def test_the_jackknifes_orders_are_those_of_burnham_and_overton():
    frequencies = np.bincount(RABBITS.sum(1), minlength=19)[1:]
    sizes = [jackknife_weights(order, 18) @ frequencies for order in range(1, 6)]
    # The third is usually quoted as 158.6, though the formula that secr uses gives 158.48 too.
    assert sizes == pytest.approx([116.6, 141.5, 158.6, 170.3, 176.5], abs=0.15)


@pytest.mark.parametrize(
    ("estimator", "data", "expected"),
    [
        (chao, RABBITS, (130.571, 22.754, 100.899, 195.605)),  # SpadeR's Chao2
        (chao, HARES, (79.837, 6.374, 72.403, 99.823)),  # the same, and Rcapture's Mh Chao
        (sample_coverage, RABBITS, (138.891, 22.055)),  # secr's closedN: chao.th1
        (sample_coverage, HARES, (89.428, 8.852)),
        (jackknife, RABBITS, (143.874,)),  # secr's closedN: jackknife
        (jackknife, HARES, (87.317,)),
    ],
)
def test_estimates_agree_with_their_authors_programs(estimator, data, expected):
    assert estimator(data)[: len(expected)] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_the_interval_holds_the_rabbits_true_number(estimator):
    assert 76 < estimator(RABBITS).lower < 135 < estimator(RABBITS).upper < 220


@pytest.mark.parametrize(
    ("estimator", "size", "beta", "bias", "coverage"),
    [
        (chao, 100, (300, 700), 0.05, 0.88),  # all seals alike
        (chao, 100, (3, 7), 0.06, 0.88),
        (chao, 30, (3, 7), 0.08, 0.88),
        (chao, 60, (4, 3), 0.02, 0.88),  # hardly any is missed
        (sample_coverage, 100, (1.5, 3.5), 0.06, 0.88),
        (jackknife, 100, (1.5, 3.5), 0.06, 0.88),
    ],
)
def test_simulated_populations_are_estimated(estimator, size, beta, bias, coverage):
    chance, estimates = np.random.default_rng(size), []
    for _ in range(150):
        seen = chance.random((size, 8)) < chance.beta(*beta, (size, 1)) * chance.uniform(
            0.5, 1.5, 8
        )
        if not why_too_few(seen := seen[seen.any(1)]):
            estimates.append(estimator(seen))
    assert np.median([found.size for found in estimates]) == pytest.approx(size, rel=bias)
    assert np.mean([floor(low) <= size <= ceil(high) for *_, low, high in estimates]) >= coverage


def test_any_data_that_are_enough_give_an_interval_above_the_number_seen():
    chance, tried = np.random.default_rng(0), 0
    for _ in range(300):
        shape = chance.integers(10, 30), chance.integers(4, 12)
        seen = chance.random(shape) < chance.beta(*chance.uniform(0.2, 3, 2), (shape[0], 1))
        if not why_too_few(seen := seen[seen.any(1)]):
            tried += 1
            for estimator in ESTIMATORS.values():
                size, error, lower, upper = estimator(seen)
                assert len(seen) <= lower <= size <= upper < np.inf
                assert error >= 0
    assert tried > 150


def record(field, data, **sighting):
    field.deploy("Kivi", "2026-05-01", "2026-05-18")
    with field.store.writing():
        for row, day in np.argwhere(data):
            times = f"2026-05-{day + 1:02}T23:50", f"2026-05-{day + 2:02}T00:10"
            field.sighting("Kivi", *times, name=f"Seal {row}", **sighting)


def test_a_season_is_estimated_from_one_flanks_identifiable_sightings(field):
    record(field, RABBITS)
    with field.store.writing():
        field.sighting("Kivi", "2026-05-03T12:00", name="Other side", view="right")
        field.sighting("Kivi", "2026-05-03T13:00", name="Blurred", quality="unidentifiable")
        field.sighting("Mökki", "2026-05-03T14:00", name="Tourist's", photographer="A")
        field.sighting("Kivi", "2026-05-03T15:00")
    columns = "view", "occasions", "individuals", "estimate", "lower_95", "upper_95", "declined"
    rows = field.table(
        "abundance", *columns, occasions="day", first="2026-05-01", last="2026-05-18"
    )
    assert rows[0] == ("left", 18, 76, 131, 100, 196, None)
    assert rows[3] == (
        "right",
        18,
        1,
        None,
        None,
        None,
        "too few individuals: 1, where it takes 10",
    )


def test_it_declines_too_few_occasions_or_resightings_and_an_open_population(field):
    record(field, np.eye(12))
    assert (
        "too few surveyed occasions: 1"
        in field.table("abundance", "declined", occasions="month")[0]
    )
    assert "on two occasions: 0" in field.table("abundance", "declined", occasions="day")[0]
    for row in range(12):
        field.sighting("Luoto", "2026-12-01T12:00", name=f"Seal {row}")
    assert "not stay closed for 215 days" in field.table("abundance", "declined")[0]
