"""The cells of an Excel workbook, as the text that a person sees in them."""

import re
import warnings
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

from edge.errors import EdgeError

_MOST_UNPACKED_BYTES = 100_000_000
_MOST_CELLS = 3_000_000


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet, by its title. A formula gives the value that was saved with it."""
    import openpyxl  # slow to load

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if (
                sum(part.file_size for part in zipfile.ZipFile(file).filelist)
                > _MOST_UNPACKED_BYTES
            ):
                limit = _MOST_UNPACKED_BYTES // 10**6
                raise EdgeError(f"{path}: over the limit of {limit} MB for a workbook, unpacked")
            book = openpyxl.load_workbook(file, data_only=True, keep_links=False)
    except (EdgeError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises many kinds for a damaged file
        cause = getattr(error, "strerror", None) or "not a whole .xlsx workbook. Save it again"
        raise EdgeError(f"{path}: {cause}") from None
    return {sheet.title: _rows(path, sheet) for sheet in book.worksheets}


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    if sheet.max_row * sheet.max_column > _MOST_CELLS:
        raise EdgeError(
            f"{path}: the sheet {sheet.title} spans {sheet.dimensions}, over the limit of"
            f" {_MOST_CELLS:,} cells. Delete its empty rows and columns"
        )
    rows = [list(map(_text, row)) for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:  # a name that stands beside several rows
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        padded = re.fullmatch("0+", cell.number_format)  # 7 is shown as 007
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value)
