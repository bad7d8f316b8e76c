"""The pages of the known seals."""

from collections import Counter

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from edge.catalogue.doubts import standing_doubts
from edge.catalogue.names import next_name
from edge.store import catalogue, decisions, individuals, named_photos, notes, review
from edge.store.individuals import DETAILS
from edge.vocabulary import KNOWN_VIEWS
from edge.web.site import or_404, store

pages = Blueprint("individuals", __name__)
_A_PAGE = 100


@pages.app_template_global()
def catalogue_work() -> dict[str, int]:
    """What waits for a person, for the tabs."""
    return {"picks": named_photos.count_waiting(store()), "doubts": len(standing_doubts(store()))}


@pages.get("/individuals")
def everyone() -> str:
    return render_template(
        "individuals.html",
        individuals=individuals.summaries(store()),
        next_name=next_name(store()),
    )


@pages.get("/individuals/<int:individual_id>")
def individual(individual_id: int) -> ResponseReturnValue:
    known = {seal.id: seal for seal in individuals.summaries(store())}
    fields = individuals.detail_fields(known.values())
    if not (seal := known.pop(individual_id, None)):
        successor = or_404(individuals.get_individual(store(), individual_id)).same_as
        # Without a successor, the split or the naming that made it has been undone.
        page = (
            url_for(".individual", individual_id=successor) if successor else url_for(".everyone")
        )
        return redirect(page)
    sightings = review.sightings_of(store(), individual_id)
    photos = catalogue.photos_of(store(), individual_id)
    return render_template(
        "individual.html",
        seal=seal,
        others={other.name: other.id for other in known.values()},
        pups=[other for other in known.values() if other.details.get("mother") == seal.name],
        own_fields=fields[len(DETAILS) :],
        next_name=next_name(store()),
        sightings=sightings,
        notes={sighting.id: notes.of_sighting(store(), sighting.id) for sighting in sightings},
        stations=Counter(sighting.station or "unassigned" for sighting in sightings).most_common(),
        by_view={
            view: [photo for photo in photos if photo.view == view]
            for view in (*KNOWN_VIEWS, "unknown")
        },
        named={photo.id: named_photos.behind(store(), photo.id) for photo in photos},
        encounters=individuals.encounters_of(store(), individual_id),
        history=decisions.history(store(), _A_PAGE, individual_id=individual_id),
    )
