"""Correct a clock, or give photos their date, place and photographer."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from edge.review import times
from edge.store.times import Dating, get_dating
from edge.web.deciding import Name, body_of, made, reviewer
from edge.web.site import site, store

pages = Blueprint("times", __name__, url_prefix="/api")


@pages.app_template_global()
def dating_of(photo_id: int) -> Dating | None:
    return get_dating(store(), photo_id)


class _Typed(BaseModel):
    photo: Name = ""
    first: Name = ""
    last: Name = ""
    taken_at: Name = ""
    place: Name = ""
    position: Name = ""
    photographer: Name = ""

    @property
    def details(self) -> times.Details:
        return times.read_details(self.taken_at, self.place, self.position, self.photographer)


@pages.post("/photos/<int:photo_id>/time")
def time_of_photo(photo_id: int) -> ResponseReturnValue:
    typed = body_of(_Typed)
    when = times.read_time(typed.taken_at)
    return _refiled(times.set_time(reviewer(), photo_id, when, typed.first, typed.last))


@pages.post("/imports/<int:import_id>/time")
def time_in_import(import_id: int) -> ResponseReturnValue:
    return time_of_photo(times.photo_named(store(), import_id, body_of(_Typed).photo))


@pages.post("/photos/<int:photo_id>/details")
def details_of_photo(photo_id: int) -> ResponseReturnValue:
    return _refiled(times.give_details(reviewer(), [photo_id], body_of(_Typed).details))


@pages.post("/imports/<int:import_id>/details")
def details_in_import(import_id: int) -> ResponseReturnValue:
    typed = body_of(_Typed)
    photos = times.named_or_undated(store(), import_id, [typed.photo] if typed.photo else [])
    return _refiled(times.give_details(reviewer(), photos, typed.details))


def _refiled(decision_id: int) -> ResponseReturnValue:
    site().workspace().move_files()
    return made(decision_id)
