"""The photo pages, and the list of things that recur in one place."""

from collections import Counter
from contextlib import suppress
from urllib.parse import urlencode

from flask import Blueprint, render_template, request

from edge.errors import UnreadableError
from edge.media.video import sampling_of
from edge.store import decisions, detections, photos, review, static_objects, tallies
from edge.vocabulary import NOT_A_SEAL, SEAL
from edge.web.site import or_404, site, store

pages = Blueprint("photos", __name__)
_A_PAGE = 48
_MOST_OBJECTS = 40
_SEARCHED_BY = ("station", "from", "to", "shows", "least")


@pages.get("/photos")
def grid() -> str:
    page = max(0, request.args.get("page", 0, int))
    listed = review.find_photos(store(), _wanted(), _A_PAGE + 1, page * _A_PAGE)
    return render_template(
        "photos.html",
        photos=listed[:_A_PAGE],
        detections={photo.id: detections.in_photo(store(), photo.sha256) for photo in listed},
        search=_search(),
        page=page,
        more=len(listed) > _A_PAGE,
        stations=tallies.stations(store()),
    )


@pages.get("/photos/<int:photo_id>")
def single(photo_id: int) -> str:
    photo = or_404(photos.get_photo(store(), photo_id))
    in_photo = detections.in_photo(store(), photo.sha256)
    standing = Counter(
        seal.frame for seal in in_photo if seal.label == SEAL and seal.review != NOT_A_SEAL
    )
    frame = request.args.get("frame", max(standing, key=standing.__getitem__, default=0), int)
    searched = "shows" in request.args
    return render_template(
        "photo.html",
        photo=photo,
        frame=frame,
        seconds=_seconds_of_frames(photo),
        standing=standing,
        person=decisions.shows_person(store(), photo.sha256),
        search=_search() if searched else "",
        detections=[detection for detection in in_photo if detection.frame == frame],
        beside=review.photos_beside(store(), photo, _wanted() if searched else None),
        history=decisions.history_of_photo(store(), photo.sha256),
    )


@pages.get("/stones")
def stones() -> str:
    return render_template(
        "stones.html",
        objects=static_objects.recurring(store(), _MOST_OBJECTS),
        dismissed=decisions.in_force(store(), "stone"),
    )


def _wanted() -> review.PhotoFilter:
    given = request.args
    station = given.get("station") or None
    return review.PhotoFilter(
        station="" if station == "-" else station,
        first=given.get("from", ""),
        last=given.get("to", ""),
        shows=given.get("shows", "seals"),
        least=given.get("least", 1, int),
    )


def _search() -> str:
    """As a query, which each photo's page hands on to the next."""
    given = {name: text for name, text in request.args.items() if text and name in _SEARCHED_BY}
    return urlencode({"shows": "seals"} | given)


def _seconds_of_frames(photo: photos.Photo) -> dict[int, float]:
    """Each analysed frame of a video, with its time from the start."""
    if photo.kind == "video" and photo.analysed:
        with suppress(UnreadableError):
            rate, frames = sampling_of(site().workspace().location_of(photo.sha256))
            return {frame: frame / (rate or 1) for frame in frames}
    return {}
