"""The review page: one sighting at a time, beside its candidates."""

import time
from dataclasses import asdict
from functools import partial
from typing import Any

from flask import Blueprint, Response, jsonify, render_template, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from edge.match.ranking import MatchVerdict
from edge.review import sightings as rules
from edge.review.details import annotate
from edge.review.evidence import telling_frames
from edge.review.reviewer import ConflictError, found
from edge.review.sightings import Seen
from edge.store import (
    decisions,
    detections,
    disagreements,
    individuals,
    notes,
    sightings,
    staleness,
    tallies,
)
from edge.store.database import Store
from edge.store.sightings import NamedMatch, Sighting
from edge.vocabulary import View
from edge.web.comparing import frame_of
from edge.web.deciding import Name, body_of, made, once, reviewer
from edge.web.desks import asked_queue, skipped, taking, what_is_left
from edge.web.site import or_404, store

pages = Blueprint("review", __name__)
_MATCHING_SECONDS = 20


class _OnSighting(BaseModel):
    seen: Seen
    individual: int = 0
    beside: int = 0
    name: Name = ""
    view: View | None = None
    likely: int = 0  # the individual that the page showed as a sure match
    detection: int = 0
    other: Seen | None = None
    notes: str | None = None  # None leaves them as they are
    tags: str | None = None


@pages.get("/review")
def page() -> str:
    return render_template(
        "review.html",
        disagreements=disagreements.unsettled(store()),
        stations=tallies.stations(store()),
    )


@pages.get("/api/individuals")
def names() -> ResponseReturnValue:
    known = individuals.summaries(store())
    return jsonify([vars(seal) | {"aliases": seal.aliases} for seal in known])


@pages.get("/api/sightings/next")
def next_sighting() -> ResponseReturnValue:
    return _answer(None)


@pages.get("/api/sightings/<int:sighting_id>")
def one_sighting(sighting_id: int) -> ResponseReturnValue:
    return _answer(sighting_id)


@pages.get("/api/seals/<int:detection_id>/sighting")
def sighting_of(detection_id: int) -> ResponseReturnValue:
    """Without the queue, since a page asks for this every moment."""
    with store().reading(), taking() as (_, ours):
        seal = or_404(detections.get_detection(store(), detection_id))
        ours.append(or_404(seal.sighting_id))
        return jsonify(sighting=_shown(ours[0]))


@pages.post("/api/sightings/<any(confirm, new):action>")
def name(action: str) -> ResponseReturnValue:
    body, who = body_of(_OnSighting), reviewer()
    meant = action == "confirm" and rules.individual_meant(store(), body.individual, body.beside)
    if is_new := not meant or meant.provisional:
        await_matching(body.seen.sighting)

    @once
    def decide() -> ResponseReturnValue:
        body.seen.seals(store())
        if is_new:
            require_stranger(body.seen.sighting, body.likely)
        if action == "new":
            return made(rules.confirm_new(who, body.seen, body.name, body.view))
        return made(rules.confirm(who, body.seen, body.individual, body.beside, body.view))

    return decide()


@pages.post("/api/sightings/<any(not_a_seal, cannot_tell, view, split, join, note):action>")
@once
def amend(action: str) -> ResponseReturnValue:
    body, who = body_of(_OnSighting), reviewer()
    match action:
        case "view":
            return made(rules.set_view(who, body.seen, body.view or "unknown"))
        case "note":
            body.seen.seals(store())
            return made(annotate(who, body.seen.sighting, body.notes, body.tags))
        case "split":
            return made(rules.split(who, body.seen, body.detection))
        case "join":
            return made(rules.join(who, body.seen, found(body.other, "sighting")))
    return made(rules.set_aside(who, body.seen, action.replace("_", " ")))


def await_matching(sighting_id: int) -> None:
    """Nothing is called new before it has been tried against the seals named a moment ago."""
    _match_in_full(store(), sighting_id)
    deadline = time.monotonic() + _MATCHING_SECONDS
    while staleness.has_changed(store(), sighting_id):
        if time.monotonic() > deadline:
            raise ConflictError("Not saved, since it is still being matched. Try again in a moment")
        time.sleep(0.02)


def matching_ahead(response: Response, sighting_id: int) -> Response:
    """A stranger is matched while the reviewer looks at it, so that naming it need not wait."""
    response.call_on_close(partial(_match_in_full, store(), sighting_id))
    return response


def _match_in_full(store: Store, sighting_id: int) -> None:
    if not staleness.is_current(store, sighting_id, in_full=True):
        staleness.mark_stale(store, sighting_id)


def require_stranger(sighting_id: int, likely_as_shown: int = 0) -> None:
    sighting = found(sightings.get_sighting(store(), sighting_id), "sighting")
    best = sightings.matches_of(store(), sighting_id)[:1]
    sure = best and sighting.verdict == MatchVerdict.LIKELY_KNOWN
    if sure and best[0].individual_id != likely_as_shown:
        raise ConflictError(f"Not saved, since it now matches {best[0].name}. Look at it again")


def _answer(sighting_id: int | None) -> ResponseReturnValue:
    with store().reading():
        queue = asked_queue()
        with taking() as (taken, ours):
            in_order = queue.one_by_one(skipped(), taken)
            ours += [sighting_id] if sighting_id else in_order[:1]
        upcoming = next((key for key in in_order if key not in ours), None)
        shown = _shown(ours[0]) if ours else None
        response = jsonify(
            sighting=shown, upcoming=upcoming and _shown(upcoming), left=what_is_left(queue)
        )
    is_new = shown and shown["verdict"] == MatchVerdict.LIKELY_NEW
    return matching_ahead(response, ours[0]) if is_new else response


def _shown(sighting_id: int) -> dict[str, Any]:
    sighting = or_404(sightings.get_sighting(store(), sighting_id))
    seals = detections.in_sighting(store(), sighting_id)
    changed = staleness.has_changed(store(), sighting_id)
    outdated = not staleness.is_current(store(), sighting_id)
    matches = [] if changed else sightings.matches_of(store(), sighting_id)
    latest = decisions.get_decision(store(), max(seal.decision_id or 0 for seal in seals))
    checksums = [seal.sha256 for seal in seals]
    return asdict(sighting) | {
        "seen": Seen.of(sighting_id, seals),
        "changed": changed,
        "matching": changed or (outdated and sighting.verdict != MatchVerdict.LIKELY_KNOWN),
        "decided_by": latest and latest.made_by,
        "individual_id": max(seal.individual_id or 0 for seal in seals),
        "disagreements": list(map(str, disagreements.unsettled(store(), checksums))),
        "note": notes.of_sighting(store(), sighting_id),
        "shown": list(map(frame_of, telling_frames(seals))),
        "candidates": [_candidate(sighting, match) for match in matches],
        "neighbours": list(map(_neighbour, rules.joinable(store(), sighting))),
    }


def _candidate(sighting: Sighting, match: NamedMatch) -> dict[str, Any]:
    photo_id, frame = match.catalogue_photo_id, detections.get_detection(store(), match.pose_id)
    return {
        "individual": match.individual_id,
        "name": match.name,
        "score": match.score,
        "photo": photo_id or 0,
        "seal": match.other_pose_id or 0,
        "picture": url_for("pictures.catalogue_photo", photo_id=photo_id)
        if photo_id
        else url_for("pictures.seal", detection_id=match.other_pose_id),
        "view": rules.view_on_confirming(store(), sighting.id, match.individual_id),
        "frame": frame and frame_of(frame),
    }


def _neighbour(sighting: Sighting) -> dict[str, Any]:
    return {
        "other": Seen.of(sighting.id, detections.in_sighting(store(), sighting.id)),
        "first_at": sighting.first_at,
        "confirmed_as": sighting.individual,
        "seal": sighting.pose_id,
        "picture": url_for("pictures.seal", detection_id=sighting.pose_id),
    }
