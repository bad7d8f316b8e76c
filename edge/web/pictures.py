"""Pictures, found by their rows alone, and sent as fresh JPEGs without metadata."""

from pathlib import Path

import numpy as np
from flask import Blueprint, Response, abort, request
from PIL import Image

from edge.arrays import Floats
from edge.drawing import as_jpeg
from edge.errors import UnreadableError
from edge.media.video import read_frames
from edge.store import catalogue, decisions, detections, photos
from edge.store.records import Outlined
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


@pages.get("/photo/<int:photo_id>")
def whole_photo(photo_id: int) -> Response:
    photo = or_404(photos.get_photo(store(), photo_id))
    if not photo.analysed:
        abort(404)  # only a worker may be the first to decode a file
    corners = np.array([(0, 0), (photo.width, photo.height)])
    return picture_in(photo.sha256, request.args.get("frame", 0, int), corners)


@pages.get("/seal/<int:detection_id>")
def seal(detection_id: int) -> Response:
    return _cropped(or_404(detections.get_detection(store(), detection_id)))


@pages.get("/catalogue/<int:photo_id>")
def catalogue_photo(photo_id: int) -> Response:
    return _cropped(or_404(catalogue.get_photo(store(), photo_id)))


@pages.get("/decision/<int:decision_id>")
def decided_on(decision_id: int) -> Response:
    return _cropped(or_404(decisions.best_anchor(store(), decision_id)))


def _cropped(shown: Outlined) -> Response:
    return picture_in(shown.sha256, shown.frame, window_round(shown.points))


def picture_in(sha256: str, frame: int, window: Floats) -> Response:
    side = min(max(request.args.get("size", 1000, int), 16), _LARGEST)
    try:
        image = cut(site().workspace().location_of(sha256), frame, window, side)
    except UnreadableError as error:
        abort(404, str(error))
    # Ids start again in another data folder, so the browser may keep a picture only briefly.
    return Response(
        as_jpeg(image), mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=120"}
    )


def cut(path: Path, frame: int, window: Floats, side: int) -> Image.Image:
    """The window of this frame, at most `side` px long."""
    frames = read_frames(path, scale=side / np.ptp(window, axis=0).max(), only={frame})
    _, picture = or_404(next(frames, None))
    image = Image.fromarray(picture.pixels).crop(
        tuple((window * picture.reduction).round().ravel())
    )
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return image
