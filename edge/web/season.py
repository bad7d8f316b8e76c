"""The season page: seals by day and by hour at each station, with the effort beside them."""

from typing import Any

from flask import Blueprint, render_template, request

from edge.reports.request import period_of
from edge.season.effort import daily_effort
from edge.store import season, tallies
from edge.store.season import Selection, Totals
from edge.web.site import store

pages = Blueprint("season", __name__)
_A_PAGE = 6
_MOST_DAYS = 400  # the latest are shown


@pages.get("/season")
def charts_page() -> str:
    page = max(0, request.args.get("page", 0, int))
    stations = tallies.stations(store())
    asked = request.args.get("station", "")
    chosen = [row for row in stations if asked in ("", row.station or "-")]
    charts = [_charts(row.station) for row in chosen[page * _A_PAGE :][:_A_PAGE]]
    return render_template(
        "season.html",
        stations=stations,
        charts=charts,
        page=page,
        more=len(chosen) > (page + 1) * _A_PAGE,
    )


def _charts(station: str) -> dict[str, Any]:
    selection = Selection((station,), *period_of(request.args.get("from"), request.args.get("to")))
    days = daily_effort(store(), selection)
    by_hour = {totals.period: totals for totals in season.totals_by(store(), selection, "hour")}
    hours = [by_hour.get(f"{hour:02}") or Totals(station, f"{hour:02}") for hour in range(24)]
    return {
        "station": station,
        "all_days": days,
        "undated": sum(day.photos for day in days if not day.period),
        "days": [day for day in days if day.period][-_MOST_DAYS:],
        "hours": [vars(hour) | {"share": _share(hour)} for hour in hours],
    }


def _share(totals: Totals) -> int | None:
    return round(100 * totals.with_seals / totals.usable) if totals.usable else None
