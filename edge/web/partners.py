"""Compare with a partner's catalogue: the browser sends its folder, one file at a time."""

import shutil
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from flask import (
    Blueprint,
    abort,
    current_app,
    jsonify,
    render_template,
    request,
    send_from_directory,
)
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from edge.catalogue.entries import Hints
from edge.catalogue.names import ids_by_name
from edge.catalogue.partners import compare_with_partner
from edge.errors import EdgeError
from edge.media.listing import DEEPEST_FOLDER
from edge.reports.partners import PARTNERS_FOLDER, read_comparison, write_comparison
from edge.text import folder_name, name_key
from edge.web.ask import MOST_UPLOAD_BYTES
from edge.web.deciding import Name, body_of
from edge.web.site import Site, or_404, site, store

pages = Blueprint("partners", __name__)


class _Partner(BaseModel):
    name: Name
    cut_outs: bool = False
    layout: str = ""


@dataclass
class _Upload:
    """One at a time. Its files are deleted once they are compared, or when another starts."""

    folder: tempfile.TemporaryDirectory[str] | None = None
    comparing: Future[None] | None = None

    def path(self, key: str) -> Path:
        if not self.folder or self.comparing or Path(self.folder.name).name != key:
            abort(409, "Someone has started another comparison. Try again when that is over")
        return Path(self.folder.name)


@pages.record_once
def _prepare(state: BlueprintSetupState) -> None:
    state.app.extensions["partners"] = _Upload(), ThreadPoolExecutor(1)


@pages.get("/individuals/partners")
def page() -> str:
    folders = sorted((site().config.data / PARTNERS_FOLDER).glob("*"))
    comparisons = {folder.name: saved for folder in folders if (saved := read_comparison(folder))}
    ids = ids_by_name(store())
    return render_template(
        "partners.html",
        comparisons=comparisons,
        shown=request.args.get("partner") or next(iter(comparisons), None),
        id_of=lambda name: ids.get(name_key(name)),
    )


@pages.get("/individuals/partners/<partner>/<name>")
def result_file(partner: str, name: str) -> ResponseReturnValue:
    return send_from_directory(
        (site().config.data / PARTNERS_FOLDER).absolute(), f"{partner}/{name}"
    )


@pages.post("/api/partners")
def start_upload() -> ResponseReturnValue:
    upload, _ = current_app.extensions["partners"]
    if upload.comparing and not upload.comparing.done():
        abort(409, "Another comparison is still running")
    upload.folder = tempfile.TemporaryDirectory(prefix=".partner-", dir=site().config.data)
    upload.comparing = None
    return jsonify(key=Path(upload.folder.name).name)


@pages.post("/api/partners/<key>/file")
def add_file(key: str) -> ResponseReturnValue:
    request.max_content_length = MOST_UPLOAD_BYTES
    folder = current_app.extensions["partners"][0].path(key)
    if shutil.disk_usage(folder).free < MOST_UPLOAD_BYTES + site().config.reserve_gb * 1e9:
        raise EdgeError("the data disk is too full to hold the partner's photos")
    path = folder.joinpath(*map(folder_name, request.args["path"].split("/")[-DEEPEST_FOLDER:]))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(request.stream, file)
    return jsonify()


@pages.post("/api/partners/<key>/compare")
def compare(key: str) -> ResponseReturnValue:
    upload, thread = current_app.extensions["partners"]
    partner = body_of(_Partner)
    upload.comparing = thread.submit(_compare, site(), upload.path(key), partner)
    return jsonify(partner=folder_name(partner.name))


@pages.get("/api/partners/done")
def is_done() -> ResponseReturnValue:
    """It raises whatever stopped the comparison."""
    comparing = or_404(current_app.extensions["partners"][0].comparing)
    return jsonify(comparing.done() and comparing.result() is None)


def _compare(current: Site, source: Path, partner: _Partner) -> None:
    try:
        hints = Hints(layout=partner.layout or None)
        comparison = compare_with_partner(current.workspace(), source, partner.cut_outs, hints)
    finally:
        shutil.rmtree(source)
    for animal in comparison.shared:
        animal.their_photo = animal.their_photo.removeprefix(f"{source.absolute()}/")
    results = current.config.data / PARTNERS_FOLDER / folder_name(partner.name)
    write_comparison(comparison, partner.name, results)
