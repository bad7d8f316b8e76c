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
from edge.reports.request import Request, period_of, selection_of
from edge.review.workspace import open_workspace
from edge.store import tallies
from edge.vocabulary import KnownView
from edge.web.site import or_404, site, store

pages = Blueprint("downloads", __name__)


class _Options(BaseModel):
    exact_positions: bool = False
    with_photos: bool = False
    separator: Literal[",", ";"] = ","
    occasions: str = "week"
    view: KnownView | None = None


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
        wanted = Request(workspace, selection, **_Options.model_validate(given).model_dump())
        output = Path(scratch, f"seal-edge-{name}{suffix}")
        write_report(wanted, name, output)
        output = output if suffix else Path(shutil.make_archive(str(output), "zip", output))
        # The open file outlives its folder.
        response = send_file(output.open("rb"), as_attachment=True, download_name=output.name)
    response.headers["X-Left-Out"] = quote(
        "; ".join(f"{what}: {count:,}" for what, count in (+wanted.left_out).items())
    )
    return response
