"""Drop in a photo, and ask who it is. Nothing is stored."""

import base64
import io
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from flask import Blueprint, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from edge.analysis.inspection import Record, photo_record
from edge.analysis.jobs import examine
from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.drawing import draw_outlines
from edge.media.pixels import read_picture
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

    def __call__(self, path: Path, cut_out: bool) -> Record:
        return self._thread.submit(self._answer, path, cut_out).result()

    def _answer(self, path: Path, cut_out: bool) -> Record:
        models, store = self._site.models(), self._site.workspace().store
        if models not in self._known:
            self._known = {models: KnownSeals(store, Methods(store, models))}
        examined, _ = self._workers.outcome(self._workers.submit(examine, models, path, cut_out))
        detections = [one.detection for one in examined.segmented.findings]
        captions = [f"{number} {one.label}" for number, one in enumerate(detections, 1)]
        content = io.BytesIO()
        draw_outlines(read_picture(path, 1200), detections, captions).save(
            content, "JPEG", quality=85
        )
        picture = f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
        return photo_record(path, examined, self._known[models]) | {
            "path": None,
            "picture": picture,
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
