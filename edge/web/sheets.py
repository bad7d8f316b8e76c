"""Sheets: many sightings for which the model proposes the same, decided at once."""

from collections import Counter
from typing import Any

from flask import Blueprint, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from edge.review.evidence import photos_to_compare
from edge.review.queue import SHEET, Group, SheetKind
from edge.review.sheets import TickedGroup, decide_sheet
from edge.review.sightings import Seen
from edge.store import detections, individuals, sightings, tallies
from edge.store.review_queue import Waiting
from edge.web.comparing import frame_of
from edge.web.deciding import Name, body_of, once, reviewer
from edge.web.desks import asked_queue, skipped, taking, what_is_left
from edge.web.review import await_matching, matching_ahead, require_stranger
from edge.web.site import or_404, store

pages = Blueprint("sheets", __name__)
_SIGHTINGS_A_PHOTO = 5  # a catalogue photo stands beside each row


class _Sheet(BaseModel):
    kind: SheetKind
    groups: list[TickedGroup] = Field(min_length=1, max_length=SHEET)
    name: Name = ""


@pages.get("/review/sheets")
def page() -> str:
    return render_template("sheets.html", stations=tallies.stations(store()))


@pages.get("/api/sheets/next")
def next_sheet() -> ResponseReturnValue:
    kind = request.args.get("kind", None, SheetKind)
    with store().reading():
        queue, passed = asked_queue(), set(skipped())
        with taking() as (taken, ours):
            # What another reviewer has left open is still offered when nothing else is.
            sheets = queue.sheets(kind, passed | taken)
            sheet = next(sheets, []) or next(queue.sheets(kind, passed), [])
            ours += (member.id for group in sheet for member in group.members)
        response = jsonify(
            kind=sheet[0].kind if sheet else None,
            groups=list(map(_group, sheet)),
            upcoming=list(map(_group, next(sheets, []))),
            left=what_is_left(queue),
        )
    are_new = sheet and sheet[0].kind == SheetKind.STRANGERS
    return matching_ahead(response, ours[0]) if are_new else response


@pages.post("/api/sheets")
def decide() -> ResponseReturnValue:
    body, who = body_of(_Sheet), reviewer()
    strangers = body.groups[0].ticked if body.kind == SheetKind.STRANGERS else []
    for seen in strangers[:1]:
        await_matching(seen.sighting)

    @once
    def decide_all() -> ResponseReturnValue:
        for seen in strangers:
            seen.seals(store())
            require_stranger(seen.sighting)
        return jsonify(summary=decide_sheet(who, body.kind, body.groups, body.name))

    return decide_all()


def _group(group: Group) -> dict[str, Any]:
    if group.kind in (SheetKind.STRANGERS, SheetKind.FALSE):
        return {"proposal": group.proposal, "members": list(map(_member, group.members))}
    # Sightings stand near the catalogue photo that they matched.
    matched = Counter(member.catalogue_photo_id or 0 for member in group.members)
    places = {photo_id: place for place, (photo_id, _) in enumerate(matched.most_common())}
    members = sorted(group.members, key=lambda member: places[member.catalogue_photo_id or 0])
    photos = photos_to_compare(store(), group.proposal, next(iter(places)))
    photos.sort(key=lambda photo: places.get(photo.id, len(places)))
    return {
        "proposal": group.proposal,
        "members": list(map(_member, members)),
        "name": or_404(individuals.get_individual(store(), group.proposal)).name,
        "photos": [
            {"picture": url_for("pictures.catalogue_photo", photo_id=photo.id), "view": photo.view}
            for photo in photos[: 1 + (len(group.members) - 1) // _SIGHTINGS_A_PHOTO]
        ],
    }


def _member(member: Waiting) -> dict[str, Any]:
    sighting = or_404(sightings.get_sighting(store(), member.id))
    seals = detections.in_sighting(store(), member.id)
    # Of a confirmed sighting, it is the late frames that are to be judged.
    undecided = [seal for seal in seals if not seal.review] or seals
    best = member.pose_id or sighting.pose_id
    return {
        "seen": Seen.of(member.id, seals),
        "frame": frame_of(next((seal for seal in undecided if seal.id == best), undecided[-1])),
        "station": sighting.station,
        "frames": len(undecided),
        "score": member.score,
        "photo": member.catalogue_photo_id or 0,
    }
