"""A season's abundance, estimated for each flank apart, since a left does not match a right."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from edge.season.abundance import ESTIMATORS, why_too_few
from edge.season.histories import Criteria, Histories
from edge.season.occasions import choose_occasions
from edge.season.records import Records, Season, once_a_sighting

LONGEST_CLOSED_DAYS = 183


class Abundance(NamedTuple):
    view: str
    estimator: str
    first_day: str | None
    last_day: str | None
    occasions: int
    individuals: int
    resighted: int
    estimate: int | None = None
    standard_error: float | None = None
    lower_95: int | None = None
    upper_95: int | None = None
    declined: str | None = None


def abundance_in(
    records: Records, season: Season, criteria: Criteria, occasions: str
) -> list[Abundance]:
    """The flank that more individuals have shown comes first."""
    views = [criteria.view] if criteria.view else ["left", "right"]
    rows = [
        row
        for view in views
        for row in _of_view(records, season, replace(criteria, view=view), occasions)
    ]
    return sorted(rows, key=lambda row: (bool(row.declined), -row.individuals))


def _of_view(
    records: Records, season: Season, criteria: Criteria, choice: str
) -> Iterator[Abundance]:
    in_season = (capture for capture in records.captures if season.has(capture.time))
    captures = once_a_sighting(criteria.choose(in_season, Counter()))
    days = sorted(filter(season.has, records.surveyed_days(criteria.sources, captures)))
    seen, first, last, declined = np.zeros((0, 0), bool), None, None, None
    if days:
        occasions = choose_occasions(choice, *map(date.fromisoformat, (days[0], days[-1])))
        histories = Histories.of(captures, occasions, days)
        seen = histories.when_surveyed()
        if used := [occasions[index] for index in np.flatnonzero(histories.surveyed)]:
            first, last = str(used[0][0]), str(used[-1][1])
            span = (used[-1][1] - used[0][0]).days + 1
            if span > LONGEST_CLOSED_DAYS and not all(records.selection.dates):
                declined = f"a population does not stay closed for {span} days. Choose the dates"
    declined = why_too_few(seen) or declined
    sample = first, last, seen.shape[1], len(seen), int((seen.sum(1) > 1).sum())
    for name, estimator in ESTIMATORS.items():
        row = Abundance(criteria.view or "", name, *sample, declined=declined)
        if not declined:
            size, error, lower, upper = estimator(seen)
            row = row._replace(estimate=round(size), standard_error=round(error, 1))
            row = row._replace(lower_95=floor(lower), upper_95=ceil(upper))
        yield row
