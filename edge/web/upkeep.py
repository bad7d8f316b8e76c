"""The pages for picking a photo's seal and for the doubts, and the decisions on the catalogue."""

from itertools import islice
from typing import Annotated

import numpy as np
from flask import Blueprint, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from edge.catalogue.doubts import check_catalogue, standing_doubts
from edge.catalogue.names import find_individual, next_name
from edge.catalogue.subject import oval_in
from edge.errors import EdgeError
from edge.media.video import read_frames
from edge.parsing.typed import Coordinate
from edge.review import catalogue_photos, details
from edge.review.evidence import features_of, photos_to_compare
from edge.review.individuals import keep_apart
from edge.store import catalogue, checks, individuals, named_photos
from edge.store.named_photos import NamedPhoto
from edge.vocabulary import View
from edge.web.comparing import comparisons, picture_of
from edge.web.deciding import Name, body_of, made, once, reviewer
from edge.web.pictures import picture_in, within_window
from edge.web.site import or_404, site, store

pages = Blueprint("upkeep", __name__)
_CHECKS_AT_ONCE = 40
_MOST_REFERENCES = 8
_Heading = Annotated[str, Field(max_length=100)]


class _OnPhoto(BaseModel):
    name: Name = ""
    new: bool = False
    view: View = "unknown"
    seal: int = 0
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None  # two corners


class _Details(BaseModel):
    fields: dict[_Heading, str] = Field(max_length=500)
    seen: dict[str, str]


class _Note(BaseModel):
    notes: str | None = None
    tags: str | None = None


@pages.get("/individuals/pick")
def pick_page() -> str:
    """The first photo that waits, after those that she has skipped; or else any named `photo`."""
    count = named_photos.count_waiting(store())
    place = request.args.get("skip", 0, int) % max(count, 1)
    photo = next(iter(named_photos.waiting(store(), 1, place)), None)
    if named_id := request.args.get("photo", 0, int):
        photo = or_404(named_photos.get_named(store(), named_id))
    references = photos_to_compare(store(), photo.known_id) if photo else []
    return render_template(
        "pick.html",
        photo=photo,
        size=_size_of(photo) if photo else None,
        chosen=photo
        and catalogue.get_photo(store(), named_photos.catalogue_photo_of(store(), photo)),
        references=[other for other in references if photo and other.sha256 != photo.sha256][
            :_MOST_REFERENCES
        ],
        names=[seal.name for seal in individuals.summaries(store())],
        next_name=next_name(store()),
        place=place,
        count=count,
    )


@pages.get("/individuals/doubts")
def doubts_page() -> str:
    doubts = standing_doubts(store())
    place = request.args.get("skip", 0, int) % max(len(doubts), 1)
    return render_template(
        "doubts.html",
        doubts=doubts,
        place=place,
        unchecked=len(checks.unchecked(store())),
        seals={seal.id: seal for seal in individuals.summaries(store())},
        next_name=next_name(store()),
    )


@pages.get("/pictures/named/<int:named_id>")
def named_photo(named_id: int) -> Response:
    photo = or_404(named_photos.get_named(store(), named_id))
    return picture_in(photo.sha256, photo.frame, np.array([(0, 0), or_404(_size_of(photo))]))


@pages.get("/api/catalogue/<int:photo_id>/beside/<int:other_id>")
def beside(photo_id: int, other_id: int) -> ResponseReturnValue:
    """A catalogue photo, and the photos of the other one's individual."""
    photo, other = (or_404(catalogue.get_photo(store(), key)) for key in (photo_id, other_id))
    others = photos_to_compare(store(), other.individual_id, other_id)
    others = [each for each in others if each.id != photo_id]
    return jsonify(
        frame={"picture": picture_of(photo), "outline": within_window(photo.points, photo.points)},
        name=other.individual,
        photos=comparisons(features_of(store(), photo), photo.points, others, other_id),
    )


@pages.post("/api/catalogue/check")
def check() -> ResponseReturnValue:
    """The page asks again until none is left."""
    for _ in islice(check_catalogue(site().workspace()), _CHECKS_AT_ONCE):
        pass
    return jsonify(left=len(checks.unchecked(store())))


@pages.post("/api/catalogue/<int:photo_id>/<any(move, remove, view):action>")
@once
def on_catalogue_photo(photo_id: int, action: str) -> ResponseReturnValue:
    body, who = body_of(_OnPhoto), reviewer()
    if action == "move":
        return made(catalogue_photos.move(who, photo_id, body.name, _is_new(body)))
    if action == "view":
        return made(catalogue_photos.set_view(who, photo_id, body.view))
    return made(catalogue_photos.remove(who, photo_id))


@pages.post("/api/named/<int:named_id>/<any(pick, leave_out):action>")
@once
def on_named_photo(named_id: int, action: str) -> ResponseReturnValue:
    body, who = body_of(_OnPhoto), reviewer()
    if action == "leave_out":
        return made(catalogue_photos.leave_out(who, named_id))
    seal = oval_in(np.reshape(body.box, (2, 2))) if body.box else body.seal
    return made(catalogue_photos.pick(who, named_id, seal, body.name, _is_new(body)))


@pages.post("/api/individuals/<int:individual_id>/details")
@once
def edit_details(individual_id: int) -> ResponseReturnValue:
    body = body_of(_Details)
    return made(details.edit_details(reviewer(), individual_id, body.fields, body.seen))


@pages.post("/api/individuals/<int:individual_id>/apart/<int:other_id>")
@once
def apart(individual_id: int, other_id: int) -> ResponseReturnValue:
    return made(keep_apart(reviewer(), individual_id, other_id))


@pages.post("/api/sightings/<int:sighting_id>/note")
@once
def note(sighting_id: int) -> ResponseReturnValue:
    body = body_of(_Note)
    return made(details.annotate(reviewer(), sighting_id, body.notes, body.tags))


def _is_new(body: _OnPhoto) -> bool:
    """The lab's next number needs no tick."""
    unknown = bool(body.name) and not find_individual(store(), body.name)
    if unknown and not (body.new or body.name == next_name(store())):
        raise EdgeError(f"no individual is called {body.name}. For a new one, tick 'New seal'")
    return unknown


def _size_of(photo: NamedPhoto) -> tuple[int, int] | None:
    """None while the archive is away."""
    try:
        _, picture = next(
            read_frames(site().workspace().location_of(photo.sha256), scale=0, only={photo.frame})
        )
    except (EdgeError, StopIteration):
        return None
    return picture.width, picture.height
