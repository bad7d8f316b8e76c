"""The Learning page: learn from the decisions, see what was learned, and undo it."""

from flask import Blueprint, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.review.learning import undo_refit
from edge.review.lessons import learn_all
from edge.store import decisions, refits
from edge.store.calibrations import CALIBRATION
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
        calibrations=decisions.in_force(store(), CALIBRATION),
        page=page,
        more=len(dismissed) > _A_PAGE,
    )


@pages.post("/api/refit")
def refit() -> ResponseReturnValue:
    lessons = learn_all(site().workspace(), site().models(), reviewer().name)
    changed = lessons.judge.kept or lessons.verdicts.decision
    undo = url_for("learning.undo") if lessons.judge.kept else None
    return jsonify(summary=" ".join(lessons.sentences()), undo=undo, error=not changed)


@pages.post("/api/refit/undo")
def undo() -> ResponseReturnValue:
    return jsonify(summary=undo_refit(store(), reviewer().name))
