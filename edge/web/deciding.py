"""What every request that makes a decision shares: who makes it, and that it is applied once."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, ParamSpec, TypeVar
from urllib.parse import unquote

from flask import abort, jsonify, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import AfterValidator, BaseModel, Field

from edge.review.reviewer import Reviewer
from edge.store import decisions
from edge.text import printable, tidy_name
from edge.web.site import or_404, store

Name = Annotated[
    str, Field(max_length=200), AfterValidator(lambda text: printable(tidy_name(text)))
]
Body = TypeVar("Body", bound=BaseModel)
Route = ParamSpec("Route")
_NAME_NEEDED = 428  # common.js then asks for it, and sends the request again


def body_of(kind: type[Body]) -> Body:
    return kind.model_validate_json(request.get_data())


def reviewer() -> Reviewer:
    typed = unquote(request.headers["X-Reviewer"])
    signed_in = request.authorization and request.authorization.username
    if not (name := printable(tidy_name(typed or signed_in or ""))[:80]):
        abort(_NAME_NEEDED, "Not saved. Give your name first, since each decision records it")
    return Reviewer(store(), name, _batch() or None)


def made(decision_id: int) -> ResponseReturnValue:
    decision = or_404(decisions.get_decision(store(), decision_id))
    undo = (
        url_for("decide.undo_batch", batch=decision.batch)
        if decision.batch
        else url_for("decide.undo", decision_id=decision_id)
    )
    return jsonify(decision=decision_id, summary=decision.summary, undo=undo)


def answer_to_repeat() -> ResponseReturnValue | None:
    """A request that has been applied, and not undone since, is only answered again."""
    earlier = request.method == "POST" and _batch() and decisions.in_batch(store(), _batch())
    return made(earlier[-1].id) if earlier and not earlier[-1].undone_at else None


def once(route: Callable[Route, ResponseReturnValue]) -> Callable[Route, ResponseReturnValue]:
    """Also when the repeat arrives while the first request is still being applied."""

    @wraps(route)
    def applied_once(*args: Route.args, **kwargs: Route.kwargs) -> ResponseReturnValue:
        with store().writing():
            return answer_to_repeat() or route(*args, **kwargs)

    return applied_once


def _batch() -> str:
    return request.headers.get("X-Batch", "")[:64]
