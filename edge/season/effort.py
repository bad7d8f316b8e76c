"""Effort: how much each station could have seen. An empty frame, an unusable one and none
differ."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from edge.store import season
from edge.store.database import Store
from edge.store.season import Selection, Totals
from edge.store.stations import Stations

_LONGEST_SILENCE = timedelta(60)  # past this, a station without dated deployments was not in use


def daily_effort(store: Store, selection: Selection) -> list[Totals]:
    """Also the days on which a camera should have taken photos and took none."""
    effort = {(day.station, day.period): day for day in season.totals_by(store, selection, "day")}
    seen = defaultdict(list)
    for station, period in filter(all, effort):
        seen[station].append(date.fromisoformat(period))
    spans = {
        station: [
            (first, last) for first, last in pairwise(days) if last - first <= _LONGEST_SILENCE
        ]
        for station, days in seen.items()
    }
    for station, deployments in Stations(store).deployments.items():
        # The machine's clock may be behind the photos.
        today = max(date.today(), season.last_trusted_day(store, station))
        ends = ((deployment.start, deployment.end) for deployment in deployments)
        dated = [(start.date(), min(end.date(), today)) for start, end in ends if start and end]
        if dated and station in (selection.stations or [station]):
            spans[station] = dated
    for station, in_use in spans.items():
        for first, last in in_use:
            start, end = max(first, selection.first or first), min(last, selection.last or last)
            for day in map(str, days_from(start, end)):
                effort.setdefault((station, day), Totals(station, day))
    return [effort[key] for key in sorted(effort)]


def days_from(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days) for days in range((last - first).days + 1))
