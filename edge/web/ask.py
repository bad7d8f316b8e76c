"""Drop in a photo, and ask who it is. Nothing is stored."""

import base64
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from flask import Blueprint, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from edge.analysis.inspection import photo_result
from edge.analysis.jobs import examine
from edge.analysis.known import KnownSeals
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.drawing import as_jpeg
from edge.web.site import Site, site

pages = Blueprint("ask", __name__)
MOST_UPLOAD_BYTES = 100_000_000


class Asker:
    """One question at a time, in a thread that keeps the catalogue ready between them."""

    def __init__(self, current: Site) -> None:
        self._site = current
        self._thread = ThreadPoolExecutor(1)
        self._workers = Workers.of(current.config, 1)
        self._known: dict[Models, KnownSeals] = {}

    def __call__(self, path: Path, cut_out: bool) -> dict[str, Any]:
        return self._thread.submit(self._answer, path, cut_out).result()

    def _answer(self, path: Path, cut_out: bool) -> dict[str, Any]:
        models = self._site.models()
        if models not in self._known:
            self._known = {models: KnownSeals(self._site.workspace(), models)}
        examined, _ = self._workers.outcome(self._workers.submit(examine, models, path, cut_out))
        photo = photo_result(path, examined, self._known[models])
        jpeg = base64.b64encode(as_jpeg(photo.picture(numbered=True))).decode()
        return photo.as_json(identified=True) | {
            "path": None,
            "picture": f"data:image/jpeg;base64,{jpeg}",
        }


@pages.get("/ask")
def page() -> str:
    return render_template("ask.html")


@pages.post("/api/ask")
def ask() -> ResponseReturnValue:
    request.max_content_length = MOST_UPLOAD_BYTES
    with tempfile.NamedTemporaryFile(prefix=".asked-", dir=site().config.data) as upload:
        shutil.copyfileobj(request.stream, upload.file)
        upload.flush()
        return jsonify(
            current_app.extensions["asker"](Path(upload.name), "cut_out" in request.args)
        )
