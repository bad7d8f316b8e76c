"""Reports for people to read, as HTML."""

from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from edge.reports.request import Request
from edge.text import counted


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:,.6f}".rstrip("0").rstrip(".")
    return f"{value:,}" if isinstance(value, int) else "–" if value is None else value


def _duration(minutes: float) -> str:
    return f"{minutes:.0f} min" if minutes < 90 else f"{minutes / 60:.1f} h"


TEMPLATES = Environment(
    loader=PackageLoader("edge.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"cell": _cell, "counted": counted, "duration": _duration}


def write_document(request: Request, template: str, path: Path, /, **contents: Any) -> None:
    """It is written as it goes, so that an album's photos need not fit in memory."""
    heading = {"title": request.workspace.config.title, "today": date.today(), "page": False}
    TEMPLATES.get_template(template).stream(heading | contents).dump(str(path), "utf-8")
