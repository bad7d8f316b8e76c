"""Tables as people save them: .xlsx, or CSV with any separator, and with titles and blank rows."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.parsing.workbooks import read_workbook

MOST_TABLE_BYTES = 50_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".ods", ".numbers")
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_BLANK = r"[-\u2013\u2014_.?/`\s]*|#?N/?A|n/a|NaN"
# An apostrophe is how a spreadsheet, and our own reports, say that a cell is just text.
_APOSTROPHE = re.compile(rf"^'(?=[=+@'-]|({_BLANK})$)")
csv.field_size_limit(MOST_TABLE_BYTES)  # a cell may hold an outline
Columns = Mapping[str, Sequence[str]]  # our name for a column: other names that people give it
_Line = tuple[str, list[str]]  # where a row is, for messages, and its cells


class HeaderError(EdgeError):
    """A column is missing, or two could be the same."""


@dataclass(frozen=True)
class Sheet:
    title: str  # empty for a CSV
    headings: list[str]
    header: list[str | None]  # our name for each column
    lines: list[_Line]

    @property
    def unused(self) -> list[str]:
        pairs = zip(self.headings, self.header, strict=True)
        return [heading for heading, name in pairs if heading and not name]

    def filled(self, origin: str, cells: list[str], names: Sequence[str | None]) -> dict[str, str]:
        """A row's cells that hold something, under these names for the columns."""
        if any(cell.strip() for cell in cells[len(names) :]):
            raise EdgeError(
                f"{origin}: more cells than the header has. Put quotes round a cell with a comma"
            )
        return {
            name: _APOSTROPHE.sub("", cell.strip())
            for name, cell in zip(names, cells, strict=False)
            if name and not re.fullmatch(_BLANK, cell.strip())
        }


def read_table(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields where each row is, for messages, and its filled cells. Other columns are ignored."""
    for sheet in read_sheets(path, columns, required):
        for origin, cells in sheet.lines:
            if filled := sheet.filled(origin, cells, sheet.header):
                yield origin, filled


def read_sheets(
    path: Path, columns: Columns, required: Sequence[str], chosen: Mapping[str, str] = {}
) -> list[Sheet]:
    """`chosen` gives the heading that the user has said one of our columns is under. A workbook's
    sheet that lacks the `required` columns comes back empty."""
    finder = _HeaderFinder(path, columns, required, chosen)
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise EdgeError(f"{path}: this format cannot be read. Save it as .xlsx or CSV")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = [_from_cells(path, *sheet, finder) for sheet in read_workbook(path).items()]
    else:
        sheets = [_from_text(path, finder)]
    if not any(sheet.header for sheet in sheets):
        wanted = " and ".join(chosen.get(name, name) for name in required)
        headings = ", ".join(dict.fromkeys(filter(None, map(str.strip, finder.widest))))[:600]
        raise HeaderError(
            f"{path}: found no header row with the columns {wanted}."
            + (f" Its columns are: {headings}" if headings else " It is empty")
        )
    return sheets


def as_text(cell: str) -> str:
    """How to write a cell so that it is read back as it is, even if it is NA or a dash."""
    return f"'{cell}" if re.fullmatch(_BLANK, cell) or cell.startswith("'") else cell


def plain_heading(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading).casefold()


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_TABLE_BYTES:
            raise EdgeError(f"{path}: over the limit of {MOST_TABLE_BYTES // 10**6} MB for a table")
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise EdgeError(
            f"{path}, line {line}: not UTF-8 text. In Excel, save it as 'CSV UTF-8'"
        ) from None


@dataclass
class _HeaderFinder:
    path: Path
    columns: Columns
    required: Sequence[str]
    chosen: Mapping[str, str]
    widest: Sequence[str] = ()  # of the rows looked at: the likely header, if none is found

    def find(self, readings: Mapping[str, Iterable[list[str]]]) -> tuple[str, int] | None:
        """Which of several readings of a file has the header, and in which row."""
        tops = {}
        for reading, rows in readings.items():
            for place, cells in enumerate(islice(rows, _MOST_TITLE_ROWS)):
                self.widest = max(self.widest, cells, key=lambda row: sum(map(bool, row)))
                if set(self.required) <= (names := set(self._names(cells))):
                    tops[reading, place] = len(names - {None}), sum(map(bool, cells))
        # A title such as "Site;Saimaa" may name a column too, but the header names more.
        return max(tops, key=tops.__getitem__, default=None)

    def sheet(self, title: str, headings: list[str], lines: Iterable[_Line]) -> Sheet:
        header = self._names(headings)
        if twice := next((name for name in header if name and header.count(name) > 1), None):
            both = (cell for cell, name in zip(headings, header, strict=True) if name == twice)
            raise HeaderError(
                f"{self.path}: two columns both give the {twice}: {' and '.join(both)}"
            )
        rows = [line for line in lines if line[1] != headings and any(map(str.strip, line[1]))]
        return Sheet(title, list(map(str.strip, headings)), header, rows)

    def _names(self, cells: list[str]) -> list[str | None]:
        """A column's other names count only where its own is absent: `time` is not `date` beside
        it."""
        headings = list(map(plain_heading, cells))
        names = {plain_heading(heading): name for name, heading in self.chosen.items()}
        for name, others in self.columns.items():
            spellings = [name] if plain_heading(name) in headings else others
            for spelling in () if name in self.chosen else spellings:
                names.setdefault(plain_heading(spelling), name)
        return [names.get(heading) if heading else None for heading in headings]


def _from_cells(path: Path, title: str, rows: list[list[str]], finder: _HeaderFinder) -> Sheet:
    if not (top := finder.find({title: rows})):
        return Sheet(title, [], [], [])
    lines = [(f"{path}, sheet {title}, row {row}", cells) for row, cells in enumerate(rows, 1)]
    return finder.sheet(title, rows[top[1]], lines[top[1] + 1 :])


def _from_text(path: Path, finder: _HeaderFinder) -> Sheet:
    text = text_of(path).replace("\0", "")
    used = [separator for separator in _SEPARATORS if separator in text]
    readings: dict[str, Iterable[list[str]]] = {
        separator: (row if len(row) > 1 or not used else [] for row in _rows(text, separator))
        for separator in used or ","
    }
    if not (top := finder.find(readings)):
        return Sheet("", [], [], [])
    separator, place = top
    rows = _rows(text, separator)
    *_, headings = islice(rows, place + 1)
    line, texts, lines = rows.line_num, io.StringIO(text, newline="").readlines(), []
    for row in rows:
        origin, spanned = f"{path}, line {line + 1}", texts[line : rows.line_num]
        line = rows.line_num
        try:  # a quote left open would swallow the rows below it
            list(_rows("".join(spanned), separator, strict=True) if len(spanned) > 1 else ())
        except csv.Error:
            raise EdgeError(f"{origin}: a quote is not closed at a cell's end") from None
        lines.append((origin, row))
    return finder.sheet("", headings, lines)


def _rows(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
