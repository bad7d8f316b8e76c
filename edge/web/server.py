"""One port for the pages, /metrics and /healthz."""

import logging
import threading
from importlib import import_module
from typing import Any

from flask import Flask, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from pydantic import ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from edge.config import CONFIG_FILE, Config
from edge.errors import DamagedDatabaseError, EdgeError, MachineError, in_plain_words
from edge.parsing.documents import explain_refusal
from edge.review.reviewer import ConflictError
from edge.text import counted, printable, storable
from edge.vocabulary import KNOWN_VIEWS
from edge.web import ask
from edge.web.deciding import answer_to_repeat
from edge.web.desks import Desks
from edge.web.guard import Channel, Guard, is_loopback, protect
from edge.web.health import log
from edge.web.site import Site

_PAGES = (
    "ask",
    "cards",
    "comparing",
    "decide",
    "downloads",
    "history",
    "individuals",
    "learning",
    "partners",
    "photos",
    "pictures",
    "record",
    "review",
    "season",
    "times",
    "sheets",
    "stations",
    "upkeep",
)
_THREADS = 6
_MOST_BODY_BYTES = 2_000_000
_PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}


def require_password(config: Config) -> None:
    if not (is_loopback(config.host) or config.password):
        raise EdgeError(
            f"other machines could reach {config.host}, so it needs a password. "
            f"Set `password` in {config.data / CONFIG_FILE}, or set EDGE_PASSWORD"
        )


def listen(site: Site, registry: CollectorRegistry) -> str:
    """Serve from a thread of its own. Returns the address."""
    config = site.config
    require_password(config)
    logging.getLogger("waitress.queue").setLevel(
        logging.ERROR
    )  # a page of thumbnails is no overload
    host = "127.0.0.1" if config.host == "localhost" else config.host
    try:
        server: Any = create_server(
            make_app(site, registry),
            host=host,
            port=config.port,
            threads=_THREADS,
            ident="seal-edge",
            max_request_body_size=ask.MOST_UPLOAD_BYTES,
        )
    except (OSError, ValueError) as error:
        raise EdgeError(
            f"cannot listen on {config.host}:{config.port}: {error}. Is the service running"
            " already? Try another --port"
        ) from None
    server.channel_class = Channel
    threading.Thread(target=server.run, daemon=True).start()
    port = getattr(server, "effective_port", config.port)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def make_app(site: Site, registry: CollectorRegistry) -> Flask:
    app = Flask("edge.web")
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BODY_BYTES
    app.extensions["site"] = site
    app.extensions["asker"] = ask.Asker(site)
    app.extensions["desks"] = Desks()
    app.before_request(Guard(site.config).admit)
    app.before_request(answer_to_repeat)
    app.after_request(protect)
    app.context_processor(lambda: {"problems": site.problems})
    app.jinja_env.globals["views"] = KNOWN_VIEWS
    app.jinja_env.filters |= {
        "counted": counted,
        "when": _when,
        "file_name": lambda path: path.rpartition("/")[2],
    }
    for module in _PAGES:
        app.register_blueprint(import_module(f"edge.web.{module}").pages)
    app.register_error_handler(Exception, _explain)

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        return generate_latest(registry), {"Content-Type": CONTENT_TYPE_LATEST}

    @app.get("/healthz")
    def healthz() -> ResponseReturnValue:
        problems = site.failures()
        return storable("\n".join(problems or ["ok"])) + "\n", 503 if problems else 200, _PLAIN_TEXT

    return app


def _when(time: str | None) -> str:
    return time[:16].replace("T", " ") if time else "undated"


def _explain(error: Exception) -> ResponseReturnValue:
    headers = {}
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    elif isinstance(error, ValidationError):
        status, message = 400, printable(explain_refusal(error))
    elif plain := in_plain_words(error):
        if isinstance(plain, DamagedDatabaseError):
            current_app.extensions["site"].health.report("The pages", plain)
        statuses = {ConflictError: 409, MachineError: 503, EdgeError: 400}
        status = next(code for kind, code in statuses.items() if isinstance(plain, kind))
        message = storable(str(plain))
    else:
        log.error("%s failed", printable(request.path), exc_info=error)
        status, message = 500, "seal-edge has met a fault of its own. Its log has the details"
    message = message[:1].upper() + message[1:]
    if request.method != "GET" or request.path.startswith("/api/"):
        return jsonify(error=message), status, headers
    if status in (401, 403, 429):  # without the pages' banner, which is for those who get in
        return f"{message}\n", status, headers | _PLAIN_TEXT
    return render_template("error.html", message=message), status, headers
