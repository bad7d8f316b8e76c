"""One port for the pages, /metrics and /healthz."""

import logging
import sqlite3
import threading

from flask import Flask, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from pydantic import ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from edge.config import Config
from edge.errors import EdgeError
from edge.review.reviewer import ConflictError
from edge.text import counted, storable
from edge.vocabulary import KNOWN_VIEWS
from edge.web import ask, cards, decide, downloads, individuals, photos, pictures, review, season
from edge.web.guard import Guard, is_loopback, protect
from edge.web.site import Site

_THREADS = 6
_MOST_BODY_BYTES = 2_000_000


def require_password(config: Config) -> None:
    if not (is_loopback(config.host) or config.password):
        raise EdgeError(
            f"other machines could reach {config.host}, so it needs a password. "
            "Set `password` in the config file, or EDGE_PASSWORD"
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
        server = create_server(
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
    threading.Thread(target=server.run, daemon=True).start()
    port = getattr(server, "effective_port", config.port)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def make_app(site: Site, registry: CollectorRegistry) -> Flask:
    app = Flask("edge.web")
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BODY_BYTES
    app.extensions["site"] = site
    app.extensions["asker"] = ask.Asker(site)
    app.before_request(Guard(site.config.password).admit)
    app.after_request(protect)
    app.context_processor(lambda: {"problems": site.problems})
    app.jinja_env.globals["views"] = KNOWN_VIEWS
    app.jinja_env.filters |= {
        "counted": counted,
        "when": _when,
        "file_name": lambda path: path.rpartition("/")[2],
    }
    for module in (ask, cards, decide, downloads, individuals, photos, pictures, review, season):
        app.register_blueprint(module.pages)
    for kind in (
        HTTPException,
        EdgeError,
        ValidationError,
        OverflowError,
        OSError,
        sqlite3.OperationalError,
    ):
        app.register_error_handler(kind, _explain)

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        return generate_latest(registry), {"Content-Type": CONTENT_TYPE_LATEST}

    @app.get("/healthz")
    def healthz() -> ResponseReturnValue:
        problems = site.health.problems()
        return (
            storable("\n".join(problems or ["ok"])) + "\n",
            503 if problems else 200,
            {"Content-Type": "text/plain; charset=utf-8"},
        )

    return app


def _when(time: str | None) -> str:
    return time[:16].replace("T", " ") if time else "undated"


def _explain(error: Exception) -> ResponseReturnValue:
    headers = {}
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    elif isinstance(error, ValidationError):
        status, message = (
            400,
            "; ".join(
                f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:3]
            ),
        )
    else:
        status = (
            409
            if isinstance(error, ConflictError)
            else 400
            if isinstance(error, EdgeError | OverflowError)
            else 503
        )
        message = storable(str(error))
    if (
        request.method == "GET"
        and status not in (401, 403, 429)
        and not request.path.startswith("/api/")
    ):
        return render_template("error.html", message=message), status, headers
    return jsonify(error=message[:1].upper() + message[1:]), status, headers
