"""The season page: seals by day and by hour at each station, with the effort beside them."""

from flask import Blueprint, render_template, request

from edge.season.effort import daily_effort
from edge.store import survey, tallies
from edge.store.database import Row
from edge.store.survey import Selection
from edge.web.downloads import dates_asked
from edge.web.site import store

pages = Blueprint("season", __name__)
_A_PAGE = 6
_MOST_DAYS = 400  # the latest are shown


@pages.get("/season")
def season() -> str:
    page = max(0, request.args.get("page", 0, int))
    stations = tallies.stations(store())
    chosen = [
        row for row in stations if request.args.get("station", "") in ("", row["station"] or "-")
    ]
    charts = [_charts(row["station"]) for row in chosen[page * _A_PAGE :][:_A_PAGE]]
    return render_template(
        "season.html",
        stations=stations,
        charts=charts,
        page=page,
        more=len(chosen) > (page + 1) * _A_PAGE,
    )


def _charts(station: str) -> Row:
    selection = Selection((station,), *dates_asked(request.args))
    days = daily_effort(store(), selection)
    by_hour = {row["period"]: row for row in survey.totals_by(store(), selection, "hour")}
    nothing: Row = {"usable": 0, "unusable": 0, "with_seals": 0}
    hours: list[Row] = [
        by_hour.get(f"{hour:02}", nothing) | {"period": f"{hour:02}"} for hour in range(24)
    ]
    return {
        "station": station,
        "totals": {
            name: sum(row[name] for row in days) for name in ("photos", "usable", "with_seals")
        },
        "undated": sum(row["photos"] for row in days if not row["period"]),
        "days": [row for row in days if row["period"]][-_MOST_DAYS:],
        "hours": [
            row
            | {"share": round(100 * row["with_seals"] / row["usable"]) if row["usable"] else None}
            for row in hours
        ],
    }
