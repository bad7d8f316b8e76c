"""The formats, and writing one so that it appears whole or not at all."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.reports.album import write_album
from edge.reports.annual import write_annual
from edge.reports.camtrap import write_camtrap
from edge.reports.captures import write_capture_history
from edge.reports.catalogue import write_catalogue
from edge.reports.coco import write_outlines
from edge.reports.labels import write_labels
from edge.reports.megadetector import write_megadetector
from edge.reports.request import Request
from edge.reports.secr import write_secr
from edge.reports.tables import write_tables, write_xlsx
from edge.reports.wildbook import write_wildbook


class Format(NamedTuple):
    write: Callable[[Request, Path], None]
    suffix: str  # empty for a folder
    purpose: str
    filtered: bool = True  # by station and date


FORMATS = {
    "csv": Format(write_tables, "", "Every table, from photos to abundance, for R"),
    "xlsx": Format(write_xlsx, ".xlsx", "The same tables in one Excel workbook"),
    "annual": Format(write_annual, ".html", "The annual report, to read and print"),
    "album": Format(write_album, ".html", "The catalogue to print, a page for each seal"),
    "camtrap-dp": Format(write_camtrap, "", "A Camtrap DP 1.0.2 package, for GBIF"),
    "capture-history": Format(
        write_capture_history, "", "Individuals by occasions, for MARK and RMark"
    ),
    "secr": Format(write_secr, "", "Captures and traps, for spatial capture-recapture"),
    "megadetector": Format(write_megadetector, ".json", "For Timelapse and AddaxAI"),
    "coco": Format(write_outlines, ".json", "Outlines"),
    "wildbook": Format(write_wildbook, "", "Wildbook's bulk-import sheet and photos"),
    "labels": Format(write_labels, "", "What people decided, as labels for edge train"),
    "catalogue": Format(write_catalogue, "", "Known seals, as edge enroll reads them", False),
}


def write_report(request: Request, name: str, output: Path) -> list[Path]:
    """Returns what it wrote. It replaces an earlier report's files, but never a folder."""
    if not (chosen := FORMATS.get(name)):
        raise EdgeError(f"there is no format {name}. The formats are: {', '.join(FORMATS)}")
    if chosen.suffix and output.is_dir():
        output /= f"{name}{chosen.suffix}"
    if chosen.suffix and not output.suffix:
        output = output.with_suffix(chosen.suffix)
    # Asked for one CSV file, it puts the photos there and the other tables beside it.
    beside = name == "csv" and output.suffix.lower() == ".csv"
    folder = output.parent if chosen.suffix or beside else output
    _refuse_own_data(request, output)
    if name == "camtrap-dp" and (output / "media").exists():  # its photos may be of people
        raise EdgeError(f"{output / 'media'} is there already. Choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as scratch,
        request.store.reading(),
    ):
        if chosen.filtered:
            request.count_unplaced()
        chosen.write(request, Path(scratch, output.name) if chosen.suffix else Path(scratch))
        places = {made: folder / made.name for made in sorted(Path(scratch).iterdir())}
        if beside:
            places = {
                made: output if made.stem == "photos" else folder / f"{output.stem}-{made.name}"
                for made in places
            }
        if taken := next((place for place in places.values() if place.is_dir()), None):
            raise EdgeError(f"{taken} is there already. Choose a new folder")
        return [made.replace(place) for made, place in places.items()]


def _refuse_own_data(request: Request, output: Path) -> None:
    place, archive = output.resolve(), request.workspace.archive.root.resolve()
    if place.is_relative_to(archive) or place == request.store.path.resolve():
        raise EdgeError(f"{output} is seal-edge's own data. Choose another place")
