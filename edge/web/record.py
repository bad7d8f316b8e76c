"""The Record page, and the page on which people check the frames of a random sample."""

from flask import Blueprint, render_template

from edge.evaluate.record import measure_record
from edge.evaluate.record_words import NOTHING_YET, figures_of
from edge.evaluate.sampling import Pool, segmenters_of, to_check
from edge.intake.shelving import framing_for
from edge.review.photos import unanswered_outlines
from edge.store import photos
from edge.store.stations import Stations
from edge.web.site import or_404, store

pages = Blueprint("record", __name__, url_prefix="/record")


@pages.get("")
def record_page() -> str:
    figures = list(figures_of(measure_record(store())))
    return render_template("record.html", figures=figures, nothing_yet=NOTHING_YET)


@pages.get("/<segmenter_id>/<any(empty, seals):pool_name>")
def check(segmenter_id: str, pool_name: str) -> str:
    """Always the first unanswered frame, so that nobody can choose what to check."""
    pool = Pool(pool_name)
    with store().reading():
        segmenter = or_404({model.id: model for model in segmenters_of(store())}.get(segmenter_id))
        drawn = segmenter.draw(store(), pool)
        waiting = [answer.photo_id for answer in drawn if answer.unanswered]
        photo = photos.get_photo(store(), waiting[0]) if waiting else None
        return render_template(
            "check.html",
            pool=pool,
            left=to_check(drawn, pool),
            photo=photo,
            upcoming=waiting[1:2],
            refitted=segmenter.refitted,
            outlines=photo and unanswered_outlines(store(), photo.sha256, segmenter.refitted),
            roi=photo and framing_for(Stations(store()), photo).region,
        )
