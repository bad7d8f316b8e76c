"""The pages of the known seals, and the history of decisions."""

import json
from collections import Counter

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.store import decisions, individuals, review
from edge.store.database import Row
from edge.web.site import or_404, store

pages = Blueprint("individuals", __name__)
_A_PAGE = 100


@pages.get("/individuals")
def everyone() -> str:
    return render_template("individuals.html", individuals=_known())


@pages.get("/individuals/<int:number>")
def one(number: int) -> ResponseReturnValue:
    known = _known()
    found = next((row for row in known if row["id"] == number), None)
    if found is None:
        successor = individuals.successor_of(store(), number)
        return redirect(url_for(".one", number=or_404(successor)))
    sightings = review.sightings_of(store(), number)
    return render_template(
        "individual.html",
        seal=found,
        others=[row["name"] for row in known if row is not found],
        sightings=sightings,
        stations=Counter(row["station"] or "unassigned" for row in sightings).most_common(),
        photos=review.catalogue_photos_of(store(), number),
        encounters=individuals.encounters_of(store(), number),
        history=decisions.history(store(), _A_PAGE, individual=number),
    )


@pages.get("/history")
def history() -> str:
    page = max(0, request.args.get("page", 0, int))
    found = decisions.history(store(), _A_PAGE + 1, page * _A_PAGE)
    return render_template(
        "history.html", history=found[:_A_PAGE], page=page, more=len(found) > _A_PAGE
    )


def _known() -> list[Row]:
    return [
        row | {"aliases": json.loads(row["aliases"])}
        for row in individuals.all_individuals(store())
    ]
