"""Effort: how much each station could have seen. An empty frame, an unusable one and none
differ."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from edge.store import survey
from edge.store.database import Row, Store
from edge.store.stations import Stations
from edge.store.survey import Selection

COUNTS = ("photos", "usable", "unusable", "failed", "waiting", "usable_hours", "with_seals")
_LONGEST_SILENCE = 60  # days; past this, a station without dated deployments was not in use


def daily_effort(store: Store, selection: Selection) -> list[Row]:
    """Also the days on which a camera should have taken photos and took none."""
    rows = {
        (row["station"], row["period"]): row for row in survey.totals_by(store, selection, "day")
    }
    seen: dict[str, list[date]] = {}
    for station, day in rows:
        seen.setdefault(station, []).extend([date.fromisoformat(day)] if day and station else [])
    spans = [
        (station, one, other)
        for station, days in seen.items()
        for one, other in pairwise(days)
        if (other - one).days <= _LONGEST_SILENCE
    ]
    for station, deployments in Stations(store).deployments.items():
        # The machine's clock may be behind the photos.
        today = max(date.today(), survey.last_trusted_day(store, station))
        dated = [
            (station, one.start.date(), min(one.end.date(), today))
            for one in deployments
            if one.start and one.end
        ]
        if dated and station in (selection.stations or [station]):
            spans = [one for one in spans if one[0] != station] + dated
    nothing = dict.fromkeys(COUNTS, 0) | {"most_seals": None}
    for station, first, last in spans:
        for day in days_from(
            max(first, selection.first or first), min(last, selection.last or last)
        ):
            rows.setdefault((station, str(day)), {"station": station, "period": str(day)} | nothing)
    return [rows[key] for key in sorted(rows)]


def days_from(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days) for days in range((last - first).days + 1))
