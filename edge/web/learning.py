"""The Learning page: refit the judge, see what the refit dismisses, and undo it."""

from flask import Blueprint, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.review.learning import refit_judge, undo_refit
from edge.store import refits
from edge.web.deciding import reviewer
from edge.web.site import site, store

pages = Blueprint("learning", __name__)
_A_PAGE = 48


@pages.get("/learning")
def page() -> str:
    page = max(0, request.args.get("page", 0, int))
    dismissed = refits.surest_dismissed(store(), _A_PAGE + 1, page * _A_PAGE)
    return render_template(
        "learning.html",
        refit=refits.in_use(store()),
        ended=[refit for refit in refits.all_refits(store()) if refit.ended_at],
        outlines=refits.count_dismissed(store()),
        dismissed=dismissed[:_A_PAGE],
        page=page,
        more=len(dismissed) > _A_PAGE,
    )


@pages.post("/api/refit")
def refit() -> ResponseReturnValue:
    outcome = refit_judge(site().workspace(), site().models(), reviewer().name)
    undo = url_for("learning.undo") if outcome.kept else None
    return jsonify(summary=" ".join(outcome.sentences()), undo=undo, error=not outcome.kept)


@pages.post("/api/refit/undo")
def undo() -> ResponseReturnValue:
    return jsonify(summary=undo_refit(store(), reviewer().name))
