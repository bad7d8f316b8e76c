"""The review page: one sighting at a time, beside its candidates."""

import time
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from flask import Blueprint, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.analysis.models import Models
from edge.match.gallery import Gallery
from edge.review.evidence import Evidence, evidence_for, telling_frames
from edge.review.sightings import Seen
from edge.store import detections, disagreements, individuals, review, sightings
from edge.store.detections import StoredDetection
from edge.web.pictures import within_window
from edge.web.site import or_404, site, store

pages = Blueprint("review", __name__)


@pages.get("/review")
def page() -> str:
    return render_template("review.html", disagreements=disagreements.unsettled(store()))


@pages.get("/api/individuals")
def names() -> ResponseReturnValue:
    known = individuals.summaries(store())
    return jsonify([vars(seal) | {"aliases": seal.aliases} for seal in known])


@pages.get("/api/sightings/next")
def next_sighting() -> ResponseReturnValue:
    sighting_id = review.next_pending(store(), request.args.get("after", 0, int))
    return show_sighting(sighting_id) if sighting_id else jsonify(None)


@pages.get("/api/sightings/<int:sighting_id>")
def show_sighting(sighting_id: int) -> ResponseReturnValue:
    with store().reading():
        sighting = or_404(sightings.get_sighting(store(), sighting_id))
        seals = detections.in_sighting(store(), sighting_id)
        matches = sightings.matches_of(store(), sighting_id)
        evidence = (evidence_for(store(), match) for match in matches)
        disputed = disagreements.unsettled(store(), [seal.sha256 for seal in seals])
        return jsonify(
            **asdict(sighting),
            seen=Seen.of(sighting_id, seals),
            disagreements=list(map(str, disputed)),
            pending=review.count_pending(store()),
            shown=list(map(_frame, telling_frames(seals))),
            candidates=list(map(_candidate, filter(None, evidence))),
            neighbours=review.neighbours_of(store(), sighting),
        )


@pages.get("/api/seals/<int:detection_id>/sighting")
def sighting_of(detection_id: int) -> ResponseReturnValue:
    """Undoing a split or join puts its poses back in the queue, so this waits a moment for them."""
    for _ in range(30):
        if sighting_id := or_404(detections.get_detection(store(), detection_id)).sighting_id:
            break
        time.sleep(0.05)
    return show_sighting(or_404(sighting_id))


def _frame(seal: StoredDetection) -> dict[str, Any]:
    return {name: getattr(seal, name) for name in ("id", "photo_id", "taken_at", "source_path")} | {
        "picture": url_for("pictures.seal", detection_id=seal.id),
        "outline": within_window(seal.points, seal.points),
    }


def _candidate(evidence: Evidence) -> dict[str, Any]:
    match, seal, other = evidence.match, evidence.seal, evidence.other
    here, there = evidence.keypoints(_gallery(site().models()))
    return asdict(match) | {
        "picture": url_for("pictures.catalogue_photo", photo_id=other.id)
        if match.catalogue_photo_id
        else url_for("pictures.seal", detection_id=other.id),
        "beside": match.other_pose_id if match.provisional else 0,
        "view": other.view,
        "frame": _frame(seal),
        "here": within_window(here, seal.points),
        "there": within_window(there, other.points),
    }


@lru_cache(maxsize=1)
def _gallery(models: Models) -> Gallery:
    return models.make_gallery(lambda _: None)
