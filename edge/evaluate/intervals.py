"""95% intervals for what is counted in clusters: a seal's sightings, or a stone's frames."""

from collections.abc import Sequence
from math import ceil, floor, log, sqrt
from typing import NamedTuple

import numpy as np

_TAIL, _Z = 0.025, 1.96


class Interval(NamedTuple):
    low: float
    high: float


def share_interval(hits: float, trials: float) -> Interval:
    """Clopper and Pearson's exact interval. Fractions are rounded so as to widen it."""
    whole = floor(trials + 1e-9)
    hits = round(hits * whole / trials, 6)
    return Interval(
        1 - _highest_share(whole - floor(hits), whole), _highest_share(ceil(hits), whole)
    )


def clustered_share_interval(hits: Sequence[int], trials: Sequence[int]) -> Interval:
    """Both are by cluster. The trials count for as many independent ones as the spread between
    clusters implies (Korn and Graubard, 1998)."""
    in_each, total = np.array(trials), sum(trials)
    # A few clusters can agree by luck, so one that all hit and one that all missed are added.
    usual = total / len(trials)
    padded_hits, padded = np.r_[hits, 0, usual], np.r_[in_each, usual, usual]
    share = padded_hits.sum() / padded.sum()
    variance = ((padded_hits - share * padded) ** 2).sum() / padded.sum() ** 2
    independent = float(np.clip(share * (1 - share) / variance * total / padded.sum(), 1, total))
    return share_interval(sum(hits) / total * independent, independent)


def total_interval(sizes: Sequence[float], largest: float) -> Interval:
    """For the sum of the sizes of things that turn up at random (Fay and Feuer, 1997). The next
    thing may be as large as the largest so far, or as `largest`."""
    total, variance = sum(sizes), sum(size**2 for size in sizes)
    largest = max([*sizes, largest])
    low = _gamma_quantile(total, variance, -_Z) if total else 0
    return Interval(low, _gamma_quantile(total + largest, variance + largest**2, _Z))


def _highest_share(hits: int, trials: int) -> float:
    """The share at which so few hits become as unlikely as the tail."""
    if hits >= trials:
        return 1
    counts = np.arange(hits + 1)
    log_ways = np.r_[0, np.log((trials - counts[:-1]) / counts[1:]).cumsum()]
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        chance = np.exp(log_ways + counts * log(share) + (trials - counts) * log(1 - share)).sum()
        low, high = (share, high) if chance > _TAIL else (low, share)
    return high


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """By Wilson and Hilferty's approximation."""
    spread = variance / (9 * mean**2)
    return mean * max(0, 1 - spread + z * sqrt(spread)) ** 3
