"""The photo pages, and the list of things that recur in one place."""

import json
from collections import defaultdict

from flask import Blueprint, render_template, request

from edge.store import decisions, review, spots, tallies
from edge.store.database import Row
from edge.web.site import or_404, store

pages = Blueprint("photos", __name__)
_A_PAGE = 48
_MOST_SPOTS = 40


@pages.get("/photos")
def grid() -> str:
    given = request.args
    page = max(0, given.get("page", 0, int))
    station = given.get("station") or None
    found = review.find_photos(
        store(),
        "" if station == "-" else station,
        given.get("from", ""),
        given.get("to", ""),
        given.get("shows", "seals"),
        given.get("least", 1, int),
        _A_PAGE + 1,
        page * _A_PAGE,
    )
    return render_template(
        "photos.html",
        photos=found[:_A_PAGE],
        detections=_detections(found),
        page=page,
        more=len(found) > _A_PAGE,
        stations=tallies.stations(store()),
    )


@pages.get("/photos/<int:number>")
def photo(number: int) -> str:
    row = or_404(review.get_photo(store(), number))
    found = _detections([row])[number]
    frames = sorted({one["frame"] for one in found})
    frame = request.args.get("frame", frames[0] if frames else 0, int)
    return render_template(
        "photo.html",
        photo=row,
        frame=frame,
        frames=frames,
        detections=[one for one in found if one["frame"] == frame],
        beside=review.photos_beside(store(), row),
        history=decisions.history_of_file(store(), row["sha256"]),
    )


@pages.get("/stones")
def stones() -> str:
    found = spots.recurring(store(), _MOST_SPOTS)
    for spot in found:
        poses = json.loads(spot["poses"])
        spot["shown"] = poses[:: 1 + len(poses) // 6]
    return render_template("stones.html", spots=found)


def _detections(photos: list[Row]) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for one in review.detections_in(store(), [photo["id"] for photo in photos]):
        found[one["photo_id"]].append(
            one | {"points": one["outline"].replace("],[", " ").strip("[]")}
        )
    return found
