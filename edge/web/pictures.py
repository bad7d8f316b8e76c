"""Pictures, found by their rows alone, and sent as fresh JPEGs without metadata."""

import io

import numpy as np
from flask import Blueprint, Response, abort, request
from PIL import Image

from edge.arrays import Floats
from edge.errors import UnreadableError
from edge.media.video import read_frames
from edge.store import catalogue, review
from edge.store.database import Row
from edge.store.shapes import outline_in
from edge.web.site import or_404, site, store

pages = Blueprint("pictures", __name__, url_prefix="/pictures")
_MARGIN = 0.06
_LARGEST = 4000


def window_round(outline: Floats) -> Floats:
    """Two corners, which may lie outside the photo."""
    margin = _MARGIN * np.ptp(outline, axis=0).max() + 2
    return np.array([outline.min(0) - margin, outline.max(0) + margin])


def within_window(points: Floats, outline: Floats) -> list[list[float]]:
    """As shares of the width and height of the picture of this outline."""
    start, end = window_round(outline)
    return list(((points - start) / (end - start)).astype(float).round(4).tolist())


@pages.get("/photo/<int:number>")
def photo(number: int) -> Response:
    row = or_404(review.get_photo(store(), number))
    if row["status"] not in ("done", "unusable"):
        abort(404)  # only a worker may be the first to decode a file
    return _picture(
        row["sha256"],
        request.args.get("frame", 0, int),
        np.array([(0, 0), (row["width"], row["height"])]),
    )


@pages.get("/seal/<int:number>")
def seal(number: int) -> Response:
    return _cropped(or_404(review.get_seal(store(), number)))


@pages.get("/catalogue/<int:number>")
def catalogue_photo(number: int) -> Response:
    return _cropped(or_404(catalogue.catalogue_photo(store(), number)))


def _cropped(row: Row) -> Response:
    return _picture(row["sha256"], row["frame"], window_round(outline_in(row)))


def _picture(sha256: str, frame: int, window: Floats) -> Response:
    side = min(max(request.args.get("size", 1000, int), 16), _LARGEST)
    scale = side / np.ptp(window, axis=0).max()
    try:
        _, picture = or_404(
            next(
                read_frames(site().workspace().location_of(sha256), scale=scale, only={frame}), None
            )
        )
    except UnreadableError as error:
        abort(404, str(error))
    image = Image.fromarray(picture.pixels).crop(
        tuple((window * picture.reduction).round().ravel())
    )
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    content = io.BytesIO()
    image.save(content, "JPEG", quality=88)
    # Ids start again in another data folder, so the browser may keep a picture only briefly.
    return Response(
        content.getvalue(), mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=120"}
    )
