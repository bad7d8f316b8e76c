"""The summary that Grafana reads."""

from pathlib import Path

from edge.season.effort import daily_effort
from edge.store import copies
from edge.store.database import Store
from edge.store.season import Selection


def write_summary(store: Store, path: Path) -> None:
    days = (day for day in daily_effort(store, Selection()) if day.station and day.date)
    effort = [(day.station, day.date, day.usable_hours, day.seal_hours) for day in days]
    copies.write_summary(store, path, effort)
