"""Reports, from the pages."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal, get_args
from urllib.parse import quote

from flask import Blueprint, Response, render_template, request, send_file
from pydantic import BaseModel

from edge.config import SamplingDesign
from edge.reports.formats import FORMATS, write_report
from edge.reports.request import LICENCES, Request, period_of, selection_of
from edge.review.workspace import open_workspace
from edge.store import tallies
from edge.store.sources import SOURCES
from edge.web.site import or_404, site, store

pages = Blueprint("downloads", __name__)
FIELDS = {
    "from": "From",
    "to": "To",
    "title": "Project title",
    "contact": "Contact person",
    "sampling_design": "Sampling design",
    "licence": "Licence",
    "include_people": "Whole photos, also of people",
    "exact_positions": "Exact positions",
}
# Messages name the fields of the page, and not the options of the command.
LABELS = {option: f"“{label}”" for option, label in FIELDS.items()}
LABELS["stations"] = "on the Stations page"


class _Options(BaseModel):
    exact_positions: bool = False
    with_photos: bool = False
    separator: Literal[",", ";"] = ","
    occasions: str = "week"
    view: str | None = None
    quality: str | None = None
    licence: str | None = None


class _Project(BaseModel):
    title: str | None = None
    contact: str | None = None
    sampling_design: SamplingDesign | None = None


@pages.get("/reports")
def reports() -> str:
    stations = [row for row in tallies.stations(store()) if row.station]
    return render_template(
        "reports.html",
        formats=FORMATS,
        stations=stations,
        designs=get_args(SamplingDesign),
        licences=LICENCES,
        sources=SOURCES,
        fields=FIELDS,
        settings=site().config,
    )


@pages.post("/api/reports")
def download() -> Response:
    given = {key: value for key, value in request.form.items() if value}
    name = given.get("format", "")
    suffix = or_404(FORMATS.get(name)).suffix
    stations = filter(None, request.form.getlist("station"))
    period = period_of(given.get("from"), given.get("to"))
    selection = selection_of(store(), stations, period, "people" in given)
    config = site().config.model_copy(
        update=_Project.model_validate(given).model_dump(exclude_none=True)
    )
    with (
        tempfile.TemporaryDirectory(prefix=".download-", dir=config.data) as scratch,
        open_workspace(config) as workspace,
    ):
        options = _Options.model_validate(given).model_dump()
        sources = request.form.getlist("source")
        wanted = Request(workspace, selection, source=sources, labels=LABELS, **options)
        output = Path(scratch, f"seal-edge-{name}{suffix}")
        write_report(wanted, name, output)
        output = output if suffix else Path(shutil.make_archive(str(output), "zip", output))
        # The open file outlives its folder.
        response = send_file(output.open("rb"), as_attachment=True, download_name=output.name)
    response.headers["X-Remarks"] = quote("\n".join(wanted.remarks()))
    return response
