"""The cards page: progress, failures, and whether each may be wiped."""

import time
from functools import lru_cache

from flask import Blueprint, render_template, request

from edge.intake.summary import card_summary
from edge.intake.wipe_status import Verdict, recorded_state, verdict_on
from edge.store import imports, queue, review, tallies
from edge.store.imports import Import
from edge.web.site import Site, site, store

pages = Blueprint("cards", __name__)
_A_PAGE = 8
_LOOK_AGAIN_SECONDS = 2


@pages.get("/")
def cards() -> str:
    """Those that need a person come first, then those that are plugged in, then the newest."""
    page = max(0, request.args.get("page", 0, int))
    workspace = site().workspace()
    sources = sorted(
        imports.all_imports(store()),
        key=lambda one: (bool(one.copied_at or one.in_place), not one.present, -one.id),
    )
    summaries = []
    for source in sources[page * _A_PAGE :][:_A_PAGE]:
        # The page is drawn at once from the ledger, and says "safe" only after a second look.
        verdict = (
            _looked_at(site(), source, time.monotonic() // _LOOK_AGAIN_SECONDS)
            if "look" in request.args
            else recorded_state(workspace, source)
        )
        summaries.append(
            card_summary(workspace, source, verdict)
            | {"first_photo": review.first_photo(store(), source.id)}
        )
    return render_template(
        "cards.html",
        cards=summaries,
        looked="look" in request.args,
        page=page,
        more=len(sources) > (page + 1) * _A_PAGE,
        stations=[row["station"] for row in tallies.stations(store()) if row["station"]],
        queue=queue.depths(store()),
        pending=review.count_pending(store()),
    )


@lru_cache(maxsize=2 * _A_PAGE)
def _looked_at(current: Site, source: Import, _moment: float) -> Verdict:
    return verdict_on(current.workspace(), source)
