"""Every change that the pages can make. Each answers with its decision, for undoing."""

from typing import Annotated, TypeVar
from urllib.parse import unquote

import numpy as np
from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat

from edge.catalogue.names import find_individual
from edge.errors import EdgeError
from edge.review import individuals, photos, sightings
from edge.review.reviewer import Reviewer
from edge.review.sightings import Seen
from edge.store import decisions
from edge.text import printable, tidy_name
from edge.vocabulary import View
from edge.web.site import or_404, store

pages = Blueprint("decide", __name__, url_prefix="/api")
Name = Annotated[
    str, Field(max_length=200), AfterValidator(lambda text: printable(tidy_name(text)))
]
Body = TypeVar("Body", bound=BaseModel)


class _OnSighting(BaseModel):
    seen: Seen
    individual: int = 0
    name: Name = ""
    view: View = "unknown"
    detection: int = 0
    other: int = 0


class _OnPhoto(BaseModel):
    count: int = Field(0, ge=0, le=10_000)
    seen: int | None = None
    frame: int = Field(0, ge=0)
    outline: list[tuple[FiniteFloat, FiniteFloat]] = Field(
        [(0, 0)] * 3, min_length=3, max_length=5000
    )


class _Named(BaseModel):
    name: Annotated[Name, Field(min_length=1)]
    seen: str = ""
    sightings: list[int] = []
    photos: list[int] = []


@pages.post("/sightings/<any(confirm, new, not_a_seal, cannot_tell, view, split, join):action>")
def on_sighting(action: str) -> ResponseReturnValue:
    body, who = _body(_OnSighting), _reviewer()
    match action:
        case "confirm":
            return _made(sightings.confirm(who, body.seen, body.individual, body.other))
        case "new":
            return _made(sightings.confirm_new(who, body.seen, body.name))
        case "view":
            return _made(sightings.set_view(who, body.seen, body.view))
        case "split":
            return _made(sightings.split(who, body.seen, body.detection))
        case "join":
            return _made(sightings.join(who, body.seen, body.other))
    return _made(sightings.set_aside(who, body.seen, action.replace("_", " ")))


@pages.post("/photos/<int:photo_id>/<any(count, missed):action>")
def on_photo(photo_id: int, action: str) -> ResponseReturnValue:
    body = _body(_OnPhoto)
    if action == "count":
        return _made(photos.correct_count(_reviewer(), photo_id, body.count, body.seen))
    return _made(photos.mark_missed(_reviewer(), photo_id, body.frame, np.array(body.outline)))


@pages.post("/seals/<int:detection_id>/<any(dismiss, stone):action>")
def on_seal(detection_id: int, action: str) -> ResponseReturnValue:
    return _made(
        (photos.dismiss if action == "dismiss" else photos.dismiss_stone)(_reviewer(), detection_id)
    )


@pages.post("/individuals/<int:individual_id>/<any(rename, merge, split):action>")
def on_individual(individual_id: int, action: str) -> ResponseReturnValue:
    body, who = _body(_Named), _reviewer()
    if action == "rename":
        return _made(individuals.rename(who, individual_id, body.name, body.seen))
    if action == "split":
        return _made(individuals.split(who, individual_id, body.name, body.sightings, body.photos))
    if not (into := find_individual(store(), body.name)):
        raise EdgeError(f"no individual is called {body.name}")
    return _made(individuals.merge(who, individual_id, into.id))


@pages.post("/decisions/<int:decision_id>/undo")
def undo(decision_id: int) -> ResponseReturnValue:
    return jsonify(summary=f"Undone: {_reviewer().undo(decision_id)}")


def _body(kind: type[Body]) -> Body:
    return kind.model_validate_json(request.get_data())


def _reviewer() -> Reviewer:
    name = unquote(request.headers["X-Reviewer"]) or (
        request.authorization and request.authorization.username
    )
    return Reviewer(store(), printable(tidy_name(name or ""))[:80] or "unnamed")


def _made(decision_id: int) -> ResponseReturnValue:
    return jsonify(
        decision=decision_id, summary=or_404(decisions.get_decision(store(), decision_id)).summary
    )
