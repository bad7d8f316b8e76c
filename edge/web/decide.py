"""Decisions on photos and individuals, and undoing."""

from typing import Annotated

import numpy as np
from flask import Blueprint, abort, jsonify
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, FiniteFloat

from edge.catalogue.names import find_individual
from edge.errors import EdgeError
from edge.review import individuals, photos
from edge.store import decisions, review_queue
from edge.text import counted
from edge.web.deciding import Name, body_of, made, once, reviewer
from edge.web.site import site, store

pages = Blueprint("decide", __name__, url_prefix="/api")


class _OnPhoto(BaseModel):
    count: int = Field(0, ge=0, le=10_000)
    seen: int | None = None
    shown: bool = True  # whether a person is
    refitted: bool = False  # whether the page left out what a refit takes for false
    frame: int = Field(0, ge=0)
    outline: list[tuple[FiniteFloat, FiniteFloat]] = Field(
        [(0, 0)] * 3, min_length=3, max_length=5000
    )


class _Named(BaseModel):
    name: Annotated[Name, Field(min_length=1)]
    seen: str = ""
    sightings: list[int] = []
    photos: list[int] = []


@pages.post("/photos/<int:photo_id>/<any(count, missed, person, right, unclear):action>")
@once
def on_photo(photo_id: int, action: str) -> ResponseReturnValue:
    body = body_of(_OnPhoto)
    if action == "person":
        return made(photos.mark_person(reviewer(), photo_id, body.shown))
    if action == "right":
        return made(photos.find_right(reviewer(), photo_id, body.seen, body.refitted))
    if action == "unclear":
        return made(photos.find_unclear(reviewer(), photo_id, body.seen))
    if action == "count":
        return made(photos.correct_count(reviewer(), photo_id, body.count, body.seen))
    return made(photos.mark_missed(reviewer(), photo_id, body.frame, np.array(body.outline)))


@pages.post("/seals/<int:detection_id>/<any(dismiss, stone, restore):action>")
@once
def on_seal(detection_id: int, action: str) -> ResponseReturnValue:
    actions = {"dismiss": photos.dismiss, "stone": photos.dismiss_stone, "restore": photos.restore}
    return made(actions[action](reviewer(), detection_id))


@pages.post("/individuals/<int:individual_id>/<any(rename, merge, split):action>")
def on_individual(individual_id: int, action: str) -> ResponseReturnValue:
    body, who = body_of(_Named), reviewer()
    if action == "rename":
        return made(individuals.rename(who, individual_id, body.name, body.seen))
    if action == "split":
        return made(individuals.split(who, individual_id, body.name, body.sightings, body.photos))
    if not (into := find_individual(store(), body.name)):
        raise EdgeError(f"no individual is called {body.name}")
    return made(individuals.merge(who, individual_id, into.id))


@pages.post("/decisions/<int:decision_id>/undo")
def undo(decision_id: int) -> ResponseReturnValue:
    return _undone(reviewer().undo(decision_id))


@pages.post("/batches/<batch>/undo")
def undo_batch(batch: str) -> ResponseReturnValue:
    """It may be asked for again, when the first answer was lost."""
    with store().writing():
        in_batch = decisions.in_batch(store(), batch)
        if not review_queue.forget_unticked(store(), batch) and not in_batch:
            abort(404, "That was never saved, so there is nothing to undo")
        reviewer().undo_all(in_batch)
    what = in_batch[-1].summary if 0 < len(in_batch) < 3 else counted(len(in_batch), "decision")
    return _undone(what)


def _undone(what: str) -> ResponseReturnValue:
    site().workspace().move_files()  # a photo's folder in the archive follows its date
    return jsonify(summary=f"Undone: {what}")
