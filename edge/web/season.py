"""The Season page: the annual report's figures, for any station and dates."""

from flask import Blueprint, Response, render_template, request

from edge.reports.annual import account_html, latest_account
from edge.reports.documents import TEMPLATES
from edge.reports.request import Request, period_of
from edge.store import tallies
from edge.store.season import Selection
from edge.web.downloads import LABELS
from edge.web.site import site, store

pages = Blueprint("season", __name__)


@pages.get("/season")
def season_page() -> str:
    station = request.args.get("station", "")
    stations = ("" if station == "-" else station,) if station else ()
    selection = Selection(stations, *period_of(request.args.get("from"), request.args.get("to")))
    labels = LABELS | {"exact_positions": f"{LABELS['exact_positions']} on the Reports page"}
    wanted = Request(site().workspace(), selection, labels=labels)
    with store().reading():
        account = latest_account(wanted)
        return render_template(
            "season.html",
            stations=tallies.stations(store()),
            years=wanted.records.years,
            season=account and account.season.name,
            figures=account and account_html(account),
            remarks=wanted.remarks(),
        )


@pages.get("/season/account.css")
def style() -> Response:
    return Response(TEMPLATES.get_template("account.css").render(), mimetype="text/css")
