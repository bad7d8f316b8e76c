"""The Stations page: each station's deployments, as forms."""

import hashlib

from flask import Blueprint, jsonify, render_template
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ConfigDict

from edge.errors import EdgeError
from edge.intake.filing import load_stations
from edge.parsing.stations import Deployment
from edge.review.reviewer import ConflictError
from edge.store import tallies
from edge.store.stations import Stations, remove_deployments, spelling_of
from edge.text import counted, name_key
from edge.web.deciding import Name, body_of
from edge.web.site import site, store

pages = Blueprint("stations", __name__)
_FIELDS = ("start", "end", "latitude", "longitude", "utc_offset", "trigger", "region", "tiles")


class _Form(BaseModel):
    model_config = ConfigDict(extra="allow")
    station: Name
    seen: str


@pages.get("/stations")
def page() -> str:
    deployments = Stations(store()).deployments
    names = {*deployments, *(row.station for row in tallies.stations(store()) if row.station)}
    return render_template(
        "stations.html",
        stations={name: _stamped(deployments[name]) for name in sorted(names, key=name_key)},
    )


@pages.post("/api/stations/<any(save, remove):action>")
def change(action: str) -> ResponseReturnValue:
    form = body_of(_Form)
    station = spelling_of(store(), form.station)
    deployments = _stamped(Stations(store()).deployments[station])
    if (old := deployments.pop(form.seen, None)) is None and form.seen:
        raise ConflictError("Not saved, since this deployment has just been changed")
    if action == "save":
        kept = old.model_dump(exclude=set(_FIELDS)) if old else {}
        typed = {field: str(getattr(form, field, "")).strip() for field in _FIELDS}
        typed = {field: text for field, text in typed.items() if text}
        new = Deployment.model_validate(kept | typed | {"station": station})
        if any(map(new.overlaps, deployments.values())):
            raise EdgeError(f"not saved, since two deployments of {station} would overlap in time")
        deployments |= _stamped([new])
    # One that says nothing takes the removed one's dates and region out of force.
    blank = Deployment.model_validate({"station": station})
    changed = load_stations(site().workspace(), [*deployments.values()] or [blank])
    if not deployments:
        remove_deployments(store(), station)
    summary = f"The deployment of {station} is {'saved' if action == 'save' else 'removed'}"
    if changed:
        summary += f". {counted(changed, 'photo')} had another region or tiling: run edge reanalyse"
    return jsonify(summary=summary)


def _stamped(deployments: list[Deployment]) -> dict[str, Deployment]:
    """By a stamp that changes whenever the deployment does."""
    return {
        hashlib.sha256(deployment.model_dump_json().encode()).hexdigest()[:16]: deployment
        for deployment in deployments
    }
