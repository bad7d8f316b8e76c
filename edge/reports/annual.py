"""The annual report: one HTML file that needs nothing else. The Season page shows its body."""

from collections import Counter
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from markupsafe import Markup

from edge.parsing.shoreline import read_shoreline
from edge.reports.account import Account
from edge.reports.documents import TEMPLATES, write_document
from edge.reports.plots import Plot, bar_plot, step_plot
from edge.reports.request import Request
from edge.reports.station_map import MOST_ROUTES, StationMap, draw_map
from edge.season.effort import days_from
from edge.season.individuals import Discovery
from edge.store import refits
from edge.store.season import count_refitted

LEAST_DAYS_FOR_FIDELITY = 3
SHORELINE_FILE = "shoreline.geojson"  # in the data folder


def write_annual(request: Request, path: Path) -> None:
    if not (account := latest_account(request)):
        raise request.nothing_to_report("dated photo or record of a seal")
    write_document(request, "annual.html", path, **_contents(account))


def latest_account(request: Request) -> Account | None:
    request.count_undated()
    if not (season := request.records.latest_season):
        return None
    request.count_other_seasons(season)
    return Account(request, season)


def account_html(account: Account) -> Markup:
    return Markup(TEMPLATES.get_template("account.html").render(_contents(account), page=True))


def _contents(account: Account) -> dict[str, Any]:
    _note_weak_effort(account)
    regulars = [
        row for row in account.fidelity if row.days >= LEAST_DAYS_FOR_FIDELITY and row.stations
    ]
    reviews = Counter(
        "unreviewed" if seen.unreviewed else seen.review for seen in account.sightings
    )
    return {
        "account": account,
        "totals": account.totals,
        "request": account.request,
        "species": account.request.workspace.config.species,
        "version": version("seal-edge"),
        "refit": refits.in_use(account.request.store),
        "refitted": _count_refitted(account),
        "plots": _plots(account),
        "map": _map(account),
        "most_routes": MOST_ROUTES,
        "regulars": regulars,
        "least_days": LEAST_DAYS_FOR_FIDELITY,
        "usual_share": median(row.main_percent or 0 for row in regulars) if regulars else None,
        "quartiles": np.percentile(account.stay_minutes or [0], (25, 50, 75, 100)).tolist(),
        "reviews": reviews,
    }


def _count_refitted(account: Account) -> int:
    request, (first, last) = account.request, account.season
    return count_refitted(request.store, replace(request.selection, first=first, last=last))


def _note_weak_effort(account: Account) -> None:
    cameras = [row for row in account.stations if row.station and row.deployed_hours]
    silent = [row.station or "" for row in cameras if not row.photos and not row.usable_hours]
    untold = [row.station or "" for row in cameras if row.photos and not row.trigger]
    if silent:
        account.request.note(
            f"No photo has come in, so there is no effort, from: {', '.join(silent)}"
        )
    if untold:
        account.request.note(
            "Effort is too low, and haul-out too high, for any motion camera whose deployment is"
            f" not given. No trigger is given for: {', '.join(untold)}"
        )


def _map(account: Account) -> StationMap | None:
    given = account.request.shoreline
    path = Path(given or account.request.workspace.config.data / SHORELINE_FILE).expanduser()
    shoreline = read_shoreline(path) if given or path.exists() else []
    if not account.places:
        return None
    drawn = draw_map(account, shoreline)
    if shoreline and not drawn.paths:
        account.request.note(f"No part of the shoreline in {path.name} is near the stations")
    return drawn


def _plots(account: Account) -> dict[str, Plot]:
    seasons = {row.season[:4]: row for row in account.seasons[:-1]}
    seasons[account.season.name[:4]] = account.totals
    years = [str(year) for year in range(int(min(seasons)), int(max(seasons)) + 1)]
    counts = {
        kind: [getattr(seasons[year], kind) if year in seasons else None for year in years]
        for kind in ("known", "new")
    }
    plots = {"seasons": bar_plot("Individuals in each season", years, counts)}
    if account.discovery:
        plots["discovery"] = _discovery(account)
    if days := account.haul_out_by_day:
        dates = [_short(date.fromisoformat(day.date)) for day in days]
        hours = [f"{row.hour:02}" for row in account.haul_out_by_hour]
        for name, labels, rows in (("day", dates, days), ("hour", hours, account.haul_out_by_hour)):
            shares = {"seals": [row.occupancy_percent for row in rows]}
            plots[name] = bar_plot(f"Watched hours with a seal, by {name}", labels, shares, "%")
            effort = {"effort": [row.usable_hours for row in rows]}
            plots[f"{name}_effort"] = bar_plot(f"Hours watched, by {name}", labels, effort)
    if stays := account.stays:
        least = [row.from_minutes for row in stays]
        labels = [f"{minutes // 60}h" if minutes >= 60 else f"{minutes}m" for minutes in least]
        lengths = {"seals": [row.sightings for row in stays]}
        plots["stays"] = bar_plot("Sightings, by the least length of stay", labels, lengths)
    return plots


def _discovery(account: Account) -> Plot:
    """It runs to the end of the fieldwork, since a flat end is what the curve is read for."""
    on = {row.date: row for row in account.discovery}
    known = [*on, *(day.date for day in account.haul_out_by_day if day.usable_hours)]
    days = list(days_from(*(date.fromisoformat(end(known)) for end in (min, max))))
    rows = [Discovery("", 0, 0, 0)]
    for day in days:
        rows.append(on.get(str(day), rows[-1]))
    series = {"seals": [row.individuals for row in rows[1:]], "new": [row.new for row in rows[1:]]}
    return step_plot("Discovery curve: individuals so far", list(map(_short, days)), series)


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"
