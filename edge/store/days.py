"""What each station photographed on each day, from the totals that triggers keep."""

from dataclasses import dataclass
from typing import NamedTuple

from edge.store.database import Store
from edge.store.season import Selection
from edge.store.sources import HAND_HELD, SOURCE


@dataclass
class DayTotals:
    station: str  # empty for the unassigned
    date: str  # empty for the undated
    photos: int = 0
    usable: int = 0
    unusable: int = 0
    failed: int = 0
    waiting: int = 0
    with_seals: int = 0
    max_count: int | None = None


@dataclass
class PhotographedDay(DayTotals):
    """These have a bit for each hour in which a fixed camera took such a photo."""

    any_bits: int = 0
    usable_bits: int = 0
    seal_bits: int = 0


class SurveyDay(NamedTuple):
    source: str
    station: str | None
    date: str


def photographed_days(store: Store, stations: tuple[str, ...]) -> list[PhotographedDay]:
    selection = Selection(stations)
    query = f"""WITH by_hand AS MATERIALIZED (SELECT coalesce(station, '') AS station,
            substr(trusted_at, 1, 13) AS hour, status, coalesce(seal_count, 0) AS seal_count,
            count(*) AS held FROM photos WHERE {HAND_HELD} GROUP BY 1, 2, 3, 4)
        SELECT station, substr(hour, 1, 10) AS date, sum(photos) AS photos,
            sum(photos * (status = 'done')) AS usable,
            sum(photos * (status = 'unusable')) AS unusable,
            sum(photos * (status = 'failed')) AS failed,
            sum(photos * (status = 'waiting')) AS waiting,
            sum(photos * (seal_count > 0)) AS with_seals,
            max(iif(status = 'done', seal_count, NULL)) AS max_count,
            sum(DISTINCT bit) AS any_bits, sum(DISTINCT bit * (status = 'done')) AS usable_bits,
            sum(DISTINCT bit * (seal_count > 0)) AS seal_bits
        FROM (SELECT *, (hour LIKE '%T%' AND photos > coalesce(held, 0)) << substr(hour, 12) AS bit
            FROM hourly_totals LEFT JOIN by_hand USING (station, hour, status, seal_count)
            WHERE {selection.where()}) GROUP BY 1, 2 ORDER BY 1, 2"""
    return store.records(PhotographedDay, query, selection.values)


def survey_days(store: Store) -> list[SurveyDay]:
    """The days on which a boat survey or a citizen took a usable photo."""
    query = f"""SELECT DISTINCT {SOURCE} AS source, station, substr(trusted_at, 1, 10) AS date
        FROM photos WHERE {HAND_HELD} AND +status = 'done' AND trusted_at IS NOT NULL"""
    return store.records(SurveyDay, query)


def count_photos(store: Store, selection: Selection) -> int:
    query = f"SELECT total(photos) FROM hourly_totals WHERE {selection.where('hour')}"
    return int(store.value(query, selection.values))


def count_undated(store: Store, stations: tuple[str, ...]) -> int:
    selection = Selection(stations)
    query = f"SELECT total(photos) FROM hourly_totals WHERE hour = '' AND {selection.where()}"
    return int(store.value(query, selection.values))
