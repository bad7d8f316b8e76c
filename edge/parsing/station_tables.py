"""Read deployments from our own table or YAML list, and from camtrapR's and Camtrap DP's tables."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.parsing.documents import check, parse_yaml
from edge.parsing.stations import Deployment
from edge.parsing.tables import Sheet, plain_heading, read_sheets
from edge.text import name_key, tidy_name

_COLUMNS = {
    "station": ("name", "site", "station name", "station id", "location name", "location"),
    "start": ("from", "start date", "deployment start", "setup date"),
    "end": ("to", "until", "end date", "deployment end", "retrieval date"),
    "latitude": ("lat", "decimal latitude"),
    "longitude": ("lon", "long", "lng", "decimal longitude"),
    "utc_offset": ("offset", "utc"),
    "trigger": ("trigger mode", "mode"),
    "region": ("roi", "region of interest"),
    "tiles": (),
}
# Camtrap DP need not name its locations.
_STAND_INS = ("locationid", "deploymentid")
_CAMERAS = ("camera", "cameraid", "deploymentid")
_PROBLEM = re.compile(r"problem(\d*)(from|to)")
_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})(.*)")
_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)")
Cells = dict[str, str]
Note = Callable[[str], object]


def read_deployments(path: Path, note: Note = lambda _: None) -> list[Deployment]:
    """`note` is told what the file holds that is not used, or is used in a special way."""
    if path.suffix.lower() in (".yaml", ".yml"):
        content = parse_yaml(path)
        entries = content.get("stations") if isinstance(content, dict) else content
        if not isinstance(entries, list):
            raise EdgeError(f"{path}: expected a list of entries, each starting '- station: NAME'")
        listed = enumerate(entries, 1)
        rows = [(check(entry, Deployment, f"{path}, entry {place}"), "") for place, entry in listed]
    else:
        rows = [row for sheet in _sheets(path) for row in _from_sheet(sheet, note)]
    if not rows:
        raise EdgeError(f"{path} lists no station")
    by_station = defaultdict(list)
    for deployment, camera in dict.fromkeys(rows):
        by_station[name_key(deployment.station)].append((deployment, camera))
    return [
        deployment for rows in by_station.values() for deployment in _of_station(path, rows, note)
    ]


def _sheets(path: Path) -> list[Sheet]:
    try:
        return read_sheets(path, _COLUMNS, ["station"])
    except EdgeError as error:
        try:
            return read_sheets(path, _COLUMNS | {"deploymentID": ()}, ["deploymentID"])
        except EdgeError:
            raise error from None


def _from_sheet(sheet: Sheet, note: Note) -> list[tuple[Deployment, str]]:
    """Each deployment, and the camera that the table gives for it."""
    if not sheet.header:
        note(f"The sheet {sheet.title} is not used, since it has no column of stations")
    names = [
        name if name in _COLUMNS else plain_heading(heading)
        for heading, name in zip(sheet.headings, sheet.header, strict=True)
    ]
    unused = [heading for heading in sheet.unused if not _PROBLEM.fullmatch(plain_heading(heading))]
    if unused:
        note(f"Columns that are not used: {', '.join(unused)}")
    if any(name and name.startswith("utm") for name in names) and "latitude" not in names:
        note("For positions, add the columns latitude and longitude, in decimal degrees")
    lines = [(origin, sheet.filled(origin, cells, names)) for origin, cells in sheet.lines]
    _settle_day_and_month([cells for _, cells in lines])
    return [
        (check(fields, Deployment, origin), _first_of(cells, _CAMERAS))
        for origin, cells in lines
        if (fields := _fields(origin, cells))
    ]


def _settle_day_and_month(rows: Sequence[Cells]) -> None:
    """14/05/2009 anywhere in a table shows that its 02/04/2009 is in April."""
    dates = [
        (cells, name, date)
        for cells in rows
        for name, cell in cells.items()
        if (name in ("start", "end") or _PROBLEM.fullmatch(name))
        and (date := _SLASHED.fullmatch(cell))
    ]
    days = {place for *_, date in dates for place in (1, 2) if int(date[place]) > 12}
    if len(days) == 1:
        day = days.pop()
        for cells, name, date in dates:
            cells[name] = f"{date[3]}-{date[3 - day]}-{date[day]}{date[4]}"


def _fields(origin: str, cells: Cells) -> dict[str, Any]:
    fields: dict[str, Any] = {name: cell for name, cell in cells.items() if name in _COLUMNS}
    if stand_in := _first_of(cells, _STAND_INS):
        fields.setdefault("station", stand_in)
    problems: dict[str, Cells] = defaultdict(dict)
    for name, cell in cells.items():
        if problem := _PROBLEM.fullmatch(name):
            problems[problem[1]][problem[2]] = cell
    for label, period in problems.items():
        if len(period) != 2:
            raise EdgeError(f"{origin}: give both Problem{label}_from and Problem{label}_to")
        fields.setdefault("failures", []).append((period["from"], period["to"]))
    _take_offset(origin, fields)
    return fields


def _take_offset(origin: str, fields: dict[str, Any]) -> None:
    """A camera keeps the offset that it started with, even if summer time ends meanwhile."""
    if not (start := _WITH_OFFSET.fullmatch(fields.get("start", ""))):
        return
    offset = {"station": "any", "utc_offset": fields.setdefault("utc_offset", start[1])}
    zone = datetime.strptime(check(offset, Deployment, origin).utc_offset or "", "%z").tzinfo
    for end in ("start", "end"):
        if _WITH_OFFSET.fullmatch(fields.get(end, "")):
            with suppress(ValueError, OverflowError):  # the deployment's own check names it
                fields[end] = datetime.fromisoformat(fields[end]).astimezone(zone).isoformat()


def _first_of(cells: Cells, names: Sequence[str]) -> str:
    return next((cells[name] for name in names if name in cells), "")


def _of_station(path: Path, rows: list[tuple[Deployment, str]], note: Note) -> list[Deployment]:
    """Cameras that were in use at one station at once become a station each."""
    overlapping = [
        (camera, other_camera)
        for (deployment, camera), (other, other_camera) in combinations(rows, 2)
        if deployment.overlaps(other)
    ]
    station = rows[0][0].station
    if not overlapping:
        return list(dict.fromkeys(deployment for deployment, _ in rows))
    if any(name_key(camera) == name_key(other) for camera, other in overlapping):
        raise EdgeError(f"{path}: two deployments of {station} overlap in time")
    names = [tidy_name(f"{station}-{camera}") if camera else station for _, camera in rows]
    listed = ", ".join(dict.fromkeys(names))
    note(f"{station} had several cameras at once, so each is a station: {listed}")
    return [
        deployment.model_copy(update={"station": name})
        for (deployment, _), name in zip(rows, names, strict=True)
    ]
