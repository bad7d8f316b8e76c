"""The pages of the known seals."""

from collections import Counter

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from edge.store import catalogue, decisions, individuals, review
from edge.web.site import or_404, store

pages = Blueprint("individuals", __name__)
_A_PAGE = 100


@pages.get("/individuals")
def everyone() -> str:
    return render_template("individuals.html", individuals=individuals.summaries(store()))


@pages.get("/individuals/<int:individual_id>")
def individual(individual_id: int) -> ResponseReturnValue:
    known = {seal.id: seal for seal in individuals.summaries(store())}
    if not (seal := known.pop(individual_id, None)):
        successor = or_404(individuals.get_individual(store(), individual_id)).same_as
        return redirect(url_for(".individual", individual_id=or_404(successor)))
    sightings = review.sightings_of(store(), individual_id)
    return render_template(
        "individual.html",
        seal=seal,
        others=[other.name for other in known.values()],
        sightings=sightings,
        stations=Counter(sighting.station or "unassigned" for sighting in sightings).most_common(),
        photos=catalogue.photos_of(store(), individual_id),
        encounters=individuals.encounters_of(store(), individual_id),
        history=decisions.history(store(), _A_PAGE, individual_id=individual_id),
    )
