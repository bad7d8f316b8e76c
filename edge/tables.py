"""CSV files as spreadsheets save them: any separator, any letter case, titles and blank rows."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from edge.errors import EdgeError

MOST_TABLE_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_BLANK = re.compile(r"[\W_]*|N/?A")
csv.field_size_limit(MOST_TABLE_BYTES)  # a cell may hold an outline
Columns = Mapping[str, Sequence[str]]  # our name for a column: other names that people give it


def read_table(
    path: Path, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields where each row is, for messages, and its filled cells. Other columns are ignored."""
    text = text_of(path)
    names = {_plain(other): name for name, others in columns.items() for other in (name, *others)}
    try:
        for separator in _SEPARATORS:
            rows = csv.reader(
                io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
            )
            for _, cells in zip(range(_MOST_TITLE_ROWS), rows, strict=False):
                header = [names.get(_plain(cell)) for cell in cells]
                if set(required) <= set(header) and (len(cells) > 1 or _is_one_column(text)):
                    _check_header(path, header)
                    for row in rows:
                        origin = f"{path}, line {rows.line_num}"
                        if row != cells and (filled := _filled(origin, header, row)):
                            yield origin, filled
                    return
    except csv.Error as error:
        raise EdgeError(f"{path}: {error}") from None
    raise EdgeError(f"{path}: found no header row with the columns {' and '.join(required)}")


def text_of(path: Path) -> str:
    if path.stat().st_size > MOST_TABLE_BYTES:
        raise EdgeError(f"{path}: over the limit of {MOST_TABLE_BYTES // 10**6} MB for a table")
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise EdgeError(
            f"{path}, line {line}: not UTF-8 text. In Excel, save it as 'CSV UTF-8'"
        ) from None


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
    return re.sub(r"\(.*\)|[\W_]", "", heading).casefold()
