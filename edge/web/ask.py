"""Drop in a photo, and ask who it is. Nothing is stored."""

import base64
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from flask import Blueprint, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from PIL import Image

from edge.analysis.inspection import DetectionResult, PhotoResult, photo_result
from edge.analysis.jobs import Examined, examine
from edge.analysis.known import KnownSeals
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.describe.features import Features
from edge.drawing import as_jpeg
from edge.review.evidence import photos_to_compare
from edge.store import catalogue
from edge.web.comparing import comparisons
from edge.web.pictures import cut, window_round, within_window
from edge.web.site import Site, or_404, site, store

pages = Blueprint("ask", __name__)
MOST_UPLOAD_BYTES = 100_000_000
_MOST_PHOTOS = 6  # of each candidate
_SIDE = 1400  # px


class Asker:
    """One question at a time, in a thread that keeps the catalogue ready between them."""

    def __init__(self, current: Site) -> None:
        self._site = current
        self._thread = ThreadPoolExecutor(1)
        self._workers = Workers.of(current.config, 1)
        self._known: dict[Models, KnownSeals] = {}

    def __call__(self, path: Path, cut_out: bool) -> tuple[PhotoResult, Examined]:
        return self._thread.submit(self._answer, path, cut_out).result()

    def _answer(self, path: Path, cut_out: bool) -> tuple[PhotoResult, Examined]:
        models = self._site.models()
        if models not in self._known:
            self._known = {models: KnownSeals(self._site.workspace(), models)}
        examined, _ = self._workers.outcome(self._workers.submit(examine, models, path, cut_out))
        return photo_result(path, examined, self._known[models]), examined


@pages.get("/ask")
def page() -> str:
    return render_template("ask.html")


@pages.post("/api/ask")
def ask() -> ResponseReturnValue:
    request.max_content_length = MOST_UPLOAD_BYTES
    with tempfile.NamedTemporaryFile(prefix=".asked-", dir=site().config.data) as upload:
        shutil.copyfileobj(request.stream, upload.file)
        upload.flush()
        path = Path(upload.name)
        photo, examined = current_app.extensions["asker"](path, "cut_out" in request.args)
        seals = [
            _seal(path, photo.detections[index], description.features) | {"number": index + 1}
            for index, description in examined.descriptions.items()
        ]
        picture = _inline(photo.picture(numbered=True))
    return jsonify(picture=picture, reason=photo.reason, seals=seals)


def _seal(path: Path, seal: DetectionResult, features: Features | None) -> dict[str, Any]:
    outline, candidates = np.array(seal.outline), []
    for candidate in seal.candidates:
        best = or_404(catalogue.get_photo(store(), candidate.catalogue_photo_id or 0))
        photos = photos_to_compare(store(), best.individual_id, best.id)[:_MOST_PHOTOS]
        compared = comparisons(features, outline, photos, best.id)
        candidates.append({"name": best.individual, "score": candidate.score, "photos": compared})
    return {
        "verdict": seal.verdict,
        "reason": seal.reason,
        "picture": _inline(cut(path, seal.frame, window_round(outline), _SIDE)),
        "outline": within_window(outline, outline),
        "candidates": candidates,
    }


def _inline(image: Image.Image) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(image)).decode()}"
