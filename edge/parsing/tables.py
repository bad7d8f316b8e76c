"""CSV files as spreadsheets save them: any separator, any letter case, titles and blank rows."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from edge.errors import EdgeError

MOST_TABLE_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_BLANK = re.compile(r"[\W_]*|N/?A|n/a")
csv.field_size_limit(MOST_TABLE_BYTES)  # a cell may hold an outline
Columns = Mapping[str, Sequence[str]]  # our name for a column: other names that people give it


def read_table(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields where each row is, for messages, and its filled cells. Other columns are ignored."""
    text = text_of(path).replace("\0", "")
    tops = [
        (separator, place, cells, header)
        for separator in _SEPARATORS
        for place, cells in enumerate(islice(_rows(text, separator), _MOST_TITLE_ROWS))
        if set(required) <= set(header := _header(cells, columns))
        and (len(cells) > 1 or _is_one_column(text))
    ]
    if not tops:
        raise EdgeError(f"{path}: found no header row with the columns {' and '.join(required)}")
    # A title such as "Site;Saimaa" may name a column too, but the header names more.
    separator, place, cells, header = max(
        tops, key=lambda top: (len(set(top[3]) - {None}), sum(map(bool, top[2])))
    )
    _check_header(path, header)
    rows = _rows(text, separator)
    line = [rows.line_num for _ in islice(rows, place + 1)][-1]
    lines = io.StringIO(text, newline="").readlines()
    for row in rows:
        origin, spanned = f"{path}, line {line + 1}", lines[line : rows.line_num]
        line = rows.line_num
        try:  # a quote left open would swallow the rows below it
            list(_rows("".join(spanned), separator, strict=True) if len(spanned) > 1 else ())
        except csv.Error:
            raise EdgeError(f"{origin}: a quote is not closed at a cell's end") from None
        if row != cells and (filled := _filled(origin, header, row)):
            yield origin, filled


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


def _rows(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _header(cells: list[str], columns: Columns) -> list[str | None]:
    """A column's other names count only where its own is absent: `time` is not `date` beside it."""
    headings = [_plain(cell) for cell in cells]
    names = {
        _plain(spelling): name
        for name, others in columns.items()
        for spelling in ([name] if _plain(name) in headings else others)
    }
    return [names.get(heading) for heading in headings]


def _is_one_column(text: str) -> bool:
    return not any(separator in text for separator in _SEPARATORS)


def _check_header(path: Path, header: list[str | None]) -> None:
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise EdgeError(f"{path}: two columns both give the {twice}")


def _filled(origin: str, header: list[str | None], row: list[str]) -> dict[str, str]:
    if any(cell.strip() for cell in row[len(header) :]):
        raise EdgeError(
            f"{origin}: more cells than the header has. Put quotes round a cell with a comma"
        )
    # An apostrophe is how a spreadsheet, and our own reports, keep text from being a formula.
    cells = zip(header, (re.sub("^'(?=[=+@-])", "", cell.strip()) for cell in row), strict=False)
    return {name: cell for name, cell in cells if name and not _BLANK.fullmatch(cell)}


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading).casefold()
