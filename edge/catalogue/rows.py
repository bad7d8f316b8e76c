"""Read a lab's table of individuals, photos and encounters. A bad cell costs only that cell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from edge.catalogue.details import YEAR, field_named, parse_detail
from edge.catalogue.entries import NOT_TAKEN, PASSED_OVER, READ, Entry, Reading
from edge.catalogue.words import is_no_name
from edge.errors import EdgeError
from edge.media.listing import list_files
from edge.parsing.documents import explain_refusal
from edge.parsing.labels.photo import PathFinder
from edge.parsing.tables import HeaderError, Sheet, as_text, plain_heading, read_sheets
from edge.store.individuals import DETAILS
from edge.text import name_key

COLUMNS = {
    "individual": (
        *("id", "name", "seal", "identity", "individual id", "seal id", "animal id", "class id"),
        *("individual name", "seal name", "nimi", "yksilö"),
    ),
    "file": ("photo", "path", "image", "file name", "kuva"),
    "view": ("side", "viewpoint", "flank"),
    "date": ("taken at", "encounter date", "time", "date time original", "pvm"),
    "place": ("location", "station", "site", "paikka"),
    "aliases": ("alias", "nickname", "other names", "name", "nimi"),
    "sex": ("gender", "sukupuoli"),
    "birth_year": ("born", "year of birth", "date of birth", "syntymävuosi"),
    "death": ("died", "dead", "death date", "date of death", "death year", "year of death"),
    "mother": ("mother id", "dam", "emo"),
    "notes": ("note", "comments", "comment", "remarks"),
    "outline": (),
    "frame": (),
}
_SLASHED_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})")
_DATED = ("date", "death", "birth_year")


@dataclass
class _Row:
    origin: str
    cells: dict[str, str]

    @property
    def is_an_encounter(self) -> bool:
        return not self.cells.keys().isdisjoint(("date", "place", "file"))


def read_rows(path: Path, chosen: Mapping[str, str], reading: Reading) -> None:
    """`chosen` gives the lab's heading for a column of ours."""
    rows: list[_Row] = []
    columns: dict[str, str] = {}
    for sheet in _sheets(path, chosen):
        if not sheet.header:
            reading.note("sheet", sheet.title, PASSED_OVER, "no column names the individual")
        names = _column_names(sheet, columns)
        rows += _named_rows(sheet, names, reading)
    _order_dates(rows)
    varying = _varying_fields(rows)
    for name, heading in columns.items():
        owner = "each encounter's" if name in varying else "each individual's"
        use = f"{owner} notes" if name == "notes" else f"{owner} own field"
        reading.note("column", heading, READ, name if name in COLUMNS.keys() - {"notes"} else use)
    find = _FileFinder(path.parent)
    for row in rows:
        if entry := _entry(row, varying, find, reading):
            reading.entries.append(entry)
            reading.note("row", row.origin, READ, "", entry.individual)


def _sheets(path: Path, chosen: Mapping[str, str]) -> list[Sheet]:
    ours = {plain_heading(name): name for name in COLUMNS}
    if unknown := [name for name in chosen if plain_heading(name) not in ours]:
        raise EdgeError(f"'{unknown[0]}' is none of the columns {', '.join(COLUMNS)}")
    chosen = {ours[plain_heading(name)]: heading for name, heading in chosen.items()}
    try:
        sheets = read_sheets(path, COLUMNS, ["individual"], chosen)
    except HeaderError as error:
        raise EdgeError(f"{error}. Say which is which, as in --column individual=ID") from None
    for name in chosen.keys() - {name for sheet in sheets for name in sheet.header}:
        headings = ", ".join(heading for sheet in sheets for heading in sheet.headings if heading)
        raise EdgeError(f"{path} has no column {chosen[name]}. Its columns are: {headings}")
    return sheets


def _column_names(sheet: Sheet, columns: dict[str, str]) -> list[str | None]:
    """Ours, or else the lab's own field. `columns` gathers the heading of each."""
    names: list[str | None] = []
    for place, (heading, name) in enumerate(zip(sheet.headings, sheet.header, strict=True)):
        if not heading and any(
            "".join(cells[place : place + 1]).strip() for _, cells in sheet.lines
        ):
            heading = f"column {place + 1}"
        name = name or (field_named(heading, columns) if heading else None)
        names.append(f"{name} (column {place + 1})" if name and name in names else name)
        if name := names[-1]:
            columns.setdefault(name, heading)
    return names


def _named_rows(sheet: Sheet, names: list[str | None], reading: Reading) -> Iterator[_Row]:
    for origin, line in sheet.lines:
        try:
            cells = sheet.filled(origin, line, names)
        except EdgeError as error:
            reading.note("row", origin, NOT_TAKEN, str(error).removeprefix(f"{origin}: "))
            continue
        name = cells.get("individual")
        if name and (as_text(name) != name or not is_no_name(name)):
            cells["individual"] = name[1:] if name[0] == "'" and is_no_name(name[1:]) else name
            yield _Row(origin, cells)
            continue
        typed = "".join(line[names.index("individual") :][:1]).strip()
        cause = f"'{typed}' is no name" if typed else "no individual is named"
        reading.note("row", origin, PASSED_OVER, cause)
        if "file" in cells:
            reading.unnamed_files.append(cells["file"].replace("\\", "/"))


def _order_dates(rows: list[_Row]) -> None:
    """One 25/06/2015 in a table shows that its 01/02/2015 is day first."""
    slashed = [
        (row, column, date)
        for row in rows
        for column in _DATED
        if (date := _SLASHED_DATE.match(row.cells.get(column, "")))
    ]
    days = {part for *_, date in slashed for part in (1, 2) if int(date[part]) > 12}
    for row, column, date in slashed if len(days) == 1 else ():
        day, month = date.group(min(days), 3 - min(days))
        row.cells[column] = f"{date[3]}-{month:0>2}-{day:0>2}{date.string[date.end() :]}"


def _varying_fields(rows: list[_Row]) -> set[str]:
    """Notes, or a column of the lab's own, that differ between one individual's rows tell of the
    encounter: an observer, or a weight."""
    values = defaultdict(set)
    for row in rows:
        for name in row.cells.keys() - (COLUMNS.keys() - {"notes"}):
            values[name, name_key(row.cells["individual"])].add(name_key(row.cells[name]))
    dated = {name for row in rows if row.is_an_encounter for name in row.cells}
    return {name for (name, _), seen in values.items() if len(seen) > 1} & dated


def _entry(row: _Row, varying: set[str], find: "_FileFinder", reading: Reading) -> Entry | None:
    given: dict[str, Any] = {"origin": row.origin, "details": {}, "encounter_details": {}}
    individual = row.cells["individual"]
    for name, cell in row.cells.items():
        if name in DETAILS or name not in COLUMNS:
            of = "encounter_details" if name in varying and row.is_an_encounter else "details"
            try:
                given[of] |= {name: value} if (value := parse_detail(name, cell)) else {}
            except ValueError as error:
                reading.note("cell", row.origin, NOT_TAKEN, f"{name}: {error}", individual)
        elif name == "date" and YEAR.fullmatch(cell):
            given["year"] = cell
        elif name == "individual" or name_key(cell) != "unknown":
            given[name] = find(cell) if name == "file" else cell
    try:
        return Entry.model_validate(given)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        # Without its outline or frame, the row might name another seal of the photo.
        lost = "row" if wrong & {"individual", "outline", "frame"} else "cell"
        reading.note(lost, row.origin, NOT_TAKEN, explain_refusal(error), individual)
        rest = {name: value for name, value in given.items() if name not in wrong}
        return None if lost == "row" else Entry.model_validate(rest)


class _FileFinder:
    """By its path from the table or, since tables outlive folders, by a name that only one file
    below the table has."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._find = folder, PathFinder()

    def __call__(self, cell: str) -> Path:
        path = self._folder / cell.replace("\\", "/")
        if file := self._find(path):
            return file
        tail = name_key(path.parent.name) if "/" in cell.replace("\\", "/") else None
        alike = self._by_name.get(name_key(path.name), [])
        alike = [other for other in alike if tail in (None, name_key(other.parent.name))]
        return alike[0] if len(alike) == 1 else path

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for entry in list_files(self._folder).entries:
            paths[name_key(Path(entry.path).name)].append(Path(entry.path))
        return paths
