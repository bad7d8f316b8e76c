"""What static/compare.js needs to show two seals side by side, with the keypoints that match."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from flask import Blueprint, jsonify, request, url_for
from flask.typing import ResponseReturnValue

from edge.analysis.models import Models
from edge.arrays import Floats
from edge.describe.features import Features
from edge.match.gallery import Gallery
from edge.review.evidence import compared_with, features_of, photos_to_compare
from edge.store import detections
from edge.store.catalogue import CataloguePhoto
from edge.store.detections import StoredDetection
from edge.web.pictures import within_window
from edge.web.site import or_404, site, store

pages = Blueprint("comparing", __name__)


@pages.get("/api/seals/<int:detection_id>/beside")
def beside(detection_id: int) -> ResponseReturnValue:
    """Another `seal`, or the photos of an `individual` with `photo` first."""
    seal = or_404(detections.get_detection(store(), detection_id))
    other, individual, first = (
        request.args.get(name, 0, int) for name in ("seal", "individual", "photo")
    )
    others: Iterable[StoredDetection | CataloguePhoto] = (
        [or_404(detections.get_detection(store(), other))]
        if other
        else photos_to_compare(store(), individual, first)
    )
    return jsonify(comparisons(features_of(store(), seal), seal.points, others, first))


def comparisons(
    features: Features | None,
    outline: Floats,
    others: Iterable[StoredDetection | CataloguePhoto],
    first: int,
) -> list[dict[str, Any]]:
    evidence = compared_with(store(), _gallery(site().models()), features, others)
    return [
        {
            "picture": picture_of(match.other),
            "view": match.other.view or "unknown",
            "taken_at": match.other.taken_at,
            "here": within_window(match.here, outline),
            "there": within_window(match.there, match.other.points),
        }
        for match in sorted(evidence, key=lambda match: match.other.id != first)
    ]


def picture_of(seal: StoredDetection | CataloguePhoto) -> str:
    if isinstance(seal, CataloguePhoto):
        return url_for("pictures.catalogue_photo", photo_id=seal.id)
    return url_for("pictures.seal", detection_id=seal.id)


def frame_of(seal: StoredDetection) -> dict[str, Any]:
    return {name: getattr(seal, name) for name in ("id", "photo_id", "taken_at", "source_path")} | {
        "picture": picture_of(seal),
        "outline": within_window(seal.points, seal.points),
    }


@lru_cache(maxsize=1)
def _gallery(models: Models) -> Gallery:
    return models.make_gallery(lambda _: None)
