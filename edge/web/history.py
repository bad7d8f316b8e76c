"""The history of decisions."""

from flask import Blueprint, render_template, request

from edge.store import decisions, disagreements
from edge.web.site import store

pages = Blueprint("history", __name__)
_A_PAGE = 50


@pages.get("/history")
def history() -> str:
    page = max(0, request.args.get("page", 0, int))
    listed = decisions.history(store(), _A_PAGE + 1, page * _A_PAGE)
    return render_template(
        "history.html",
        history=listed[:_A_PAGE],
        page=page,
        more=len(listed) > _A_PAGE,
        disagreements=disagreements.unsettled(store()),
    )
