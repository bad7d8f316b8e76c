"""The photo pages, and the list of things that recur in one place."""

from flask import Blueprint, render_template, request

from edge.store import decisions, detections, photos, review, static_objects, tallies
from edge.web.site import or_404, store

pages = Blueprint("photos", __name__)
_A_PAGE = 48
_MOST_OBJECTS = 40


@pages.get("/photos")
def grid() -> str:
    given = request.args
    page = max(0, given.get("page", 0, int))
    station = given.get("station") or None
    wanted = review.PhotoFilter(
        station="" if station == "-" else station,
        first=given.get("from", ""),
        last=given.get("to", ""),
        shows=given.get("shows", "seals"),
        least=given.get("least", 1, int),
    )
    found = review.find_photos(store(), wanted, _A_PAGE + 1, page * _A_PAGE)
    return render_template(
        "photos.html",
        photos=found[:_A_PAGE],
        detections={photo.id: detections.in_photo(store(), photo.sha256) for photo in found},
        page=page,
        more=len(found) > _A_PAGE,
        stations=tallies.stations(store()),
    )


@pages.get("/photos/<int:photo_id>")
def single(photo_id: int) -> str:
    photo = or_404(photos.get_photo(store(), photo_id))
    found = detections.in_photo(store(), photo.sha256)
    frames = sorted({detection.frame for detection in found})
    frame = request.args.get("frame", frames[0] if frames else 0, int)
    return render_template(
        "photo.html",
        photo=photo,
        frame=frame,
        frames=frames,
        detections=[detection for detection in found if detection.frame == frame],
        beside=review.photos_beside(store(), photo),
        history=decisions.history_of_photo(store(), photo.sha256),
    )


@pages.get("/stones")
def stones() -> str:
    return render_template("stones.html", objects=static_objects.recurring(store(), _MOST_OBJECTS))
