"""Write tables as CSV or as an Excel workbook. Users' text stays text in both."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter

Row = dict[str, Any]  # of an exported table or JSON file
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_EXCEL_ROWS = 1_048_575
TIMES = (
    "taken_at",
    "camera_time",
    "start",
    "end",
    "first_at",
    "last_at",
    "first_seen",
    "last_seen",
)


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def guarded(text: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return f"'{text}" if text.startswith(_FORMULA) else text


def write_csv(table: Table, path: Path, separator: str = ",", encoding: str = "utf-8-sig") -> None:
    """The mark at the start tells Excel that it is UTF-8. Semicolons come with decimal commas."""

    def cell(value: Any) -> Any:
        if type(value) is str:
            return guarded(value)
        return str(value).replace(".", ",") if separator == ";" and type(value) is float else value

    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guarded, table.columns))
        writer.writerows(map(cell, row) for row in table.rows)


def write_workbook(tables: Iterable[Table], path: Path) -> None:
    """A table that is too long for one sheet goes on in the next."""
    text = {"strings_to_formulas": False, "strings_to_urls": False}
    large = {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}
    dates = {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(path, {**text, **large, **dates}) as book:
        for table in tables:
            sheet = _sheet(book, table, table.name)
            for index, row in enumerate(table.rows):
                page, line = divmod(index, _EXCEL_ROWS)
                if page and not line:
                    sheet = _sheet(book, table, f"{table.name} {page + 1}")
                for place, (column, value) in enumerate(zip(table.columns, row, strict=True)):
                    if isinstance(value, str) and column in TIMES and "T" in value:
                        sheet.write_datetime(line + 1, place, datetime.fromisoformat(value))
                    elif isinstance(value, str):
                        sheet.write_string(line + 1, place, value)
                    elif value is not None:
                        sheet.write(line + 1, place, value)


def _sheet(book: Any, table: Table, name: str) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    for place, column in enumerate(table.columns):
        sheet.set_column(place, place, 19 if column in TIMES else max(13, len(column) + 2))
        sheet.write_string(0, place, column, bold)
    sheet.freeze_panes(1, 0)
    return sheet
