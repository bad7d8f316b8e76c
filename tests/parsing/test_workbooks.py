from datetime import datetime

import openpyxl
import pytest

from edge.errors import EdgeError
from edge.parsing.station_tables import read_deployments
from edge.parsing.tables import read_table


def workbook(path, *rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Table")
    for row in rows:
        sheet.append(row)
    book.save(path)
    return book, sheet


def test_stations_are_the_same_in_a_workbook(tmp_path):
    (tmp_path / "a.csv").write_text(
        "station,start,end,latitude,longitude\n7,1.5.2026,2.6.2026,61.5,28"
    )
    rows = ["Station", "Start", "End", "Lat", "Lon"], [7.0, datetime(2026, 5, 1)]
    workbook(
        tmp_path / "a.XLSX", ["Cameras"], [], rows[0], [*rows[1], datetime(2026, 6, 2), 61.5, 28]
    )
    assert read_deployments(tmp_path / "a.XLSX") == read_deployments(tmp_path / "a.csv")


def test_cells_are_read_as_they_are_shown(tmp_path):
    book, sheet = workbook(tmp_path / "a.xlsx", ["id", "seen"], [7, "a"], [None, "b"])
    sheet["A2"].number_format = "000"
    sheet.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    rows = list(read_table(tmp_path / "a.xlsx", {"id": (), "seen": ()}, ["id"]))
    assert [row for _, row in rows] == [{"id": "007", "seen": "a"}, {"id": "007", "seen": "b"}]
    assert rows[1][0].endswith("a.xlsx, sheet Table, row 3")


def test_a_wrong_workbook_is_refused_with_its_cause(tmp_path):
    workbook(path := tmp_path / "a.xlsx", ["Paikka nro", "Alku"])
    with pytest.raises(EdgeError, match=r"no header row .* Its columns are: Paikka nro, Alku"):
        read_deployments(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(EdgeError, match=r"a\.xlsx: not a whole \.xlsx workbook"):
        read_deployments(path)
