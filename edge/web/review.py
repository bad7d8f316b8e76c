"""The review page: one sighting at a time, beside its candidates."""

import time
from dataclasses import asdict
from functools import lru_cache

from flask import Blueprint, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.analysis.models import Models
from edge.match.gallery import Gallery
from edge.review.sightings import Seen
from edge.store import catalogue, individuals, poses, review
from edge.store.database import Row
from edge.store.shapes import outline_in
from edge.web.pictures import within_window
from edge.web.site import or_404, site, store

pages = Blueprint("review", __name__)
_MOST_FRAMES = 12


@pages.get("/review")
def page() -> str:
    return render_template("review.html")


@pages.get("/api/individuals")
def names() -> ResponseReturnValue:
    return jsonify(
        [
            {key: one[key] for key in ("id", "name", "aliases", "portrait")}
            for one in individuals.all_individuals(store())
        ]
    )


@pages.get("/api/sightings/next")
def next_sighting() -> ResponseReturnValue:
    number = review.next_pending(store(), request.args.get("after", 0, int))
    return sighting(number) if number else jsonify(None)


@pages.get("/api/sightings/<int:number>")
def sighting(number: int) -> ResponseReturnValue:
    with store().reading():
        row, seals = or_404(review.get_sighting(store(), number)), review.seals_of(store(), number)
        shown = (
            "id",
            "station",
            "first_at",
            "last_at",
            "frames",
            "review",
            "view",
            "verdict",
            "reason",
            "individual",
            "provisional",
        )
        return jsonify(
            {key: row[key] for key in shown}
            | {
                "seen": asdict(Seen.of(number, seals)),
                "pending": review.count_pending(store()),
                "shown": [_frame(one) for one in _telling_frames(seals)],
                "candidates": [
                    found
                    for one in review.candidates_of(store(), number)
                    if (found := _candidate(one))
                ],
                "neighbours": review.neighbours_of(store(), row),
            }
        )


@pages.get("/api/seals/<int:number>/sighting")
def sighting_of(number: int) -> ResponseReturnValue:
    """Undoing a split or join puts its poses back in the queue, so this waits a moment for them."""
    for _ in range(30):
        if found := or_404(review.get_seal(store(), number))["sighting_id"]:
            break
        time.sleep(0.05)
    return sighting(or_404(found))


def _telling_frames(seals: list[Row]) -> list[Row]:
    """The first, the last, the most different, and as many starts of other poses as fit."""
    starts = list({one["pose_id"]: one for one in reversed(seals)}.values())
    wanted = [
        *seals[:1],
        *seals[-1:],
        *(one for one in seals if one["chosen"] and one["id"] == one["pose_id"]),
    ]
    ids = list(dict.fromkeys(one["id"] for one in wanted + starts[:: 1 + len(starts) // 8]))[
        :_MOST_FRAMES
    ]
    return [one for one in seals if one["id"] in ids]


def _frame(seal: Row) -> Row:
    own = {key: seal[key] for key in ("id", "photo_id", "taken_at", "source_path")}
    return own | {
        "picture": url_for("pictures.seal", number=seal["id"]),
        "outline": within_window(outline_in(seal), outline_in(seal)),
    }


def _candidate(match: Row) -> Row | None:
    seal, own = (
        review.get_seal(store(), match["pose_id"]),
        poses.features_of(store(), match["pose_id"]),
    )
    if number := match["catalogue_photo_id"]:
        other, theirs = (
            catalogue.catalogue_photo(store(), number),
            catalogue.features_of(store(), number),
        )
        picture = url_for("pictures.catalogue_photo", number=number)
    else:
        other, theirs = (
            review.get_seal(store(), match["other_pose_id"]),
            poses.features_of(store(), match["other_pose_id"]),
        )
        picture = url_for("pictures.seal", number=match["other_pose_id"])
    if not (seal and other and own and theirs):
        return None
    agreement = _gallery(site().models()).between(own, theirs)
    return {key: match[key] for key in ("individual_id", "name", "score", "provisional")} | {
        "picture": picture,
        "beside": match["other_pose_id"] if match["provisional"] else 0,
        "view": other.get("view"),
        "frame": _frame(seal),
        "here": within_window(own.photo_points[agreement.here], outline_in(seal)),
        "there": within_window(theirs.photo_points[agreement.there], outline_in(other)),
    }


@lru_cache(maxsize=1)
def _gallery(models: Models) -> Gallery:
    return models.make_gallery(lambda _: None)
