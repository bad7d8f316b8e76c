"""The cards page: progress, failures, and whether each may be wiped."""

import time
from functools import lru_cache
from typing import Annotated

from flask import Blueprint, Response, jsonify, render_template, request
from pydantic import BaseModel, Field

from edge.intake.assignment import assign_import, assign_photos, withdraw_import
from edge.intake.summary import card_summary
from edge.intake.wipe_status import WipeStatus, close_import, recorded_statuses, wipe_status
from edge.parsing.typed import Name
from edge.store import queue, review, tallies
from edge.store.imports import Import
from edge.text import counted
from edge.web.site import Site, site, store

pages = Blueprint("cards", __name__)
_A_PAGE = 8
_LOOK_AGAIN_SECONDS = 1


@pages.get("/")
def cards() -> str:
    """Those that need a person come first, then those that are plugged in, then the newest."""
    page = max(0, request.args.get("page", 0, int))
    workspace = site().workspace()
    statuses = recorded_statuses(workspace)
    sources = sorted(
        statuses,
        key=lambda source: (
            not (statuses[source].needs_attention or source.question),
            not source.present,
            -source.id,
        ),
    )
    shown = sources[page * _A_PAGE :][:_A_PAGE]
    # The page is drawn at once from the ledger, and says "safe" only after a second look.
    if "look" in request.args:
        moment = time.monotonic() // _LOOK_AGAIN_SECONDS
        statuses = {source: _looked_at(site(), source, moment) for source in shown}
    return render_template(
        "cards.html",
        cards=[card_summary(workspace, source, statuses[source]) for source in shown],
        first_photos={source.id: review.first_photo(store(), source.id) for source in shown},
        days={source.id: review.days_of(store(), source.id) for source in shown},
        looked="look" in request.args,
        page=page,
        more=len(sources) > (page + 1) * _A_PAGE,
        stations=[row.station for row in tallies.stations(store()) if row.station],
        queue=queue.depths(store()),
        pending=review.count_pending(store()),
    )


@pages.post("/api/imports/<int:import_id>/<any(close, reopen):action>")
def close(import_id: int, action: str) -> Response:
    close_import(site().workspace(), import_id, action == "close")
    return jsonify(summary=f"Import {import_id} is {'closed' if action == 'close' else 'open'}")


class _Assignment(BaseModel):
    name: Annotated[Name, Field(max_length=200)]
    scene: int | None = None
    first: str = ""
    last: str = ""


@pages.post("/api/imports/<int:import_id>/assign")
def assign(import_id: int) -> Response:
    body, workspace = _Assignment.model_validate_json(request.get_data()), site().workspace()
    if body.scene or body.first or body.last:
        moved = assign_photos(workspace, import_id, body.name, body.first, body.last, body.scene)
    else:
        moved = assign_import(workspace, import_id, body.name)
    return jsonify(summary=f"Moved {counted(moved, 'photo')} of import {import_id} to {body.name}")


@pages.post("/api/imports/<int:import_id>/<any(withdraw, restore):action>")
def withdraw(import_id: int, action: str) -> Response:
    withdraw_import(site().workspace(), import_id, action == "withdraw")
    outcome = "is withdrawn" if action == "withdraw" else "counts again"
    return jsonify(summary=f"Import {import_id} {outcome}")


@lru_cache(maxsize=2 * _A_PAGE)
def _looked_at(current: Site, source: Import, _moment: float) -> WipeStatus:
    return wipe_status(current.workspace(), source)
