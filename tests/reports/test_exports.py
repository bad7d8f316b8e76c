"""What other programs need of our files, and what a report says about itself."""

import json
import re

import pytest

from edge import api
from edge.reports import wildbook
from edge.reports.account import FIGURES
from edge.reports.formats import FORMATS
from edge.reports.request import Request
from edge.reports.tables import tables_of
from tests.kit import ROOT
from tests.reports.test_reports import table

PROJECT = "--title", "Seals", "--contact", "The lab", "--sampling-design", "targeted"


@pytest.fixture
def spring(field):
    field.deploy("Kivi", "2026-05-01", "2026-05-20", failures=[("2026-05-05", "2026-05-09")])
    field.sighting("Kivi", "2026-05-10T10:00", "2026-05-10T10:45", name="Kaisla")
    field.sighting("Kivi", "2026-05-10T10:45")
    field.sighting("Kivi", "2026-05-10T10:45")
    field.sighting("Kivi", "2026-05-12T10:00")
    field.photos("Kivi", ["2026-05-06T10:00", "2026-05-13T10:00", None])
    field.photo(None, "2026-05-10T10:00")
    return field


@pytest.mark.usefixtures("spring")
def test_camtrap_dp_has_events_whose_counts_add_up_and_no_effort_in_a_failure(edge, tmp_path):
    report = "report", "--format", "camtrap-dp", "--output", tmp_path, *PROJECT
    said = edge(*report).stdout
    observations = table(tmp_path / "observations.csv")
    events = [row for row in observations if row["observationLevel"] == "event"]
    assert [
        (row["count"], row["individualID"], row["eventEnd"], row["mediaID"]) for row in events
    ] == [
        ("1", "Kaisla", "2026-05-10T10:45:00+03:00", ""),
        ("2", "", "2026-05-10T10:45:00+03:00", ""),
        ("1", "", "2026-05-12T10:00:00+03:00", ""),
    ]
    animals = [row for row in observations if row["observationType"] == "animal"]
    assert {row["eventID"] for row in animals} == {row["eventID"] for row in events}
    deployments = table(tmp_path / "deployments.csv")
    assert [(row["deploymentStart"][5:10], row["deploymentEnd"][5:10]) for row in deployments] == [
        ("05-01", "05-04"),
        ("05-10", "05-20"),
    ]
    assert "or in a failure: 1" in said
    assert "reserves all rights" in said
    edge(*report, "--license", "cc-by-4.0")
    licences = json.loads((tmp_path / "datapackage.json").read_text())["licenses"]
    assert licences == [{"name": "CC-BY-4.0", "scope": scope} for scope in ("data", "media")]


@pytest.mark.parametrize("status", ["waiting", "failed", "done"])
def test_megadetector_gets_a_frame_rate_even_for_a_video_without_results(
    field, edge, tmp_path, status
):
    field.store.change(
        "UPDATE photos SET kind = 'video' WHERE id = ?", [field.photo("K", None, status)]
    )
    edge("report", "--format", "megadetector", "--output", tmp_path / "md.json")
    [video] = json.loads((tmp_path / "md.json").read_text())["images"]
    assert (video["frame_rate"], video["frames_processed"], video["detections"]) == (0, [], None)
    assert video["failure"]


@pytest.mark.usefixtures("spring")
def test_a_report_says_what_its_filters_drop_and_that_it_rounds(edge, tmp_path):
    report = "report", "--output", tmp_path, "--from", "2026-05-01", "--station", "Kivi"
    said = edge(*report).stdout
    assert "Left out photos that are undated or have a doubtful clock: 1" in said
    assert "Left out photos without a station: 1" in said
    assert "rounded to 0.1 degrees" in said
    assert "61.54" not in "".join(path.read_text() for path in tmp_path.glob("*.csv"))
    assert "rounded" not in edge(*report, "--exact-positions").stdout
    assert table(tmp_path / "sightings.csv")[0]["latitude"] == "61.5432"


@pytest.mark.usefixtures("spring")
@pytest.mark.parametrize("name", [name for name, kind in FORMATS.items() if kind.filtered])
def test_an_empty_report_is_refused(edge, tmp_path, name):
    report = "report", "--format", name, "--output", tmp_path / "out/report", "--exact-positions"
    said = edge.fails(*report, *PROJECT, "--from", "2026-06-01")
    assert "from 2026-06-01, so nothing was written" in said
    assert "doubtful clock: 1" in said
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


@pytest.mark.usefixtures("spring")
def test_a_script_is_told_too(edge, tmp_path, caplog):
    with caplog.at_level("INFO"), api.open(edge.data) as data:
        data.report(tmp_path / "out", first="2026-05-01")
    assert "doubtful clock: 1" in caplog.text


def test_the_labs_own_columns_cannot_displace_ours(field, edge, tmp_path):
    field.enrol("Old", "2015-05-20T12:00:00", **{"start": "Tuesday", "=tag": "7"})
    edge("report", "--output", tmp_path)
    edge("report", "--format", "xlsx", "--output", tmp_path)
    [row] = table(tmp_path / "past_encounters.csv")
    assert (row["lab_start"], row["'=tag"]) == ("Tuesday", "7")


def test_every_column_is_defined(spring, edge, tmp_path):
    """Each in the first cell of a row, under a heading that names its table."""
    columns = {found.name: found.columns for found in tables_of(Request(spring.workspace))}
    assert set(columns) > set(FIGURES)
    columns["wildbook.xlsx"] = wildbook.COLUMNS
    for name in ("capture-history", "secr", "camtrap-dp"):
        edge(
            "report", "--format", name, "--output", tmp_path / "out", "--exact-positions", *PROJECT
        )
    for path in (tmp_path / "out").glob("*.csv"):
        columns[path.name] = {name for row in table(path) for name, cell in row.items() if cell}
    for path in (tmp_path / "out").glob("*.txt"):
        columns[path.name] = (
            path.read_text().partition("\n")[0].partition(",")[0].strip("# ").split()
        )
    defined = {}
    for section in (ROOT / "docs/reports.md").read_text().split("\n#"):
        first_cells = " ".join(re.findall(r"^\| (.+?) \| \S", section, re.MULTILINE))
        for name in re.findall("`(.+?)`", section.partition("\n")[0]):
            defined.setdefault(name, set()).update(re.findall("`(.+?)`", first_cells))
    missing = {name: set(wanted) - defined.get(name, set()) for name, wanted in columns.items()}
    assert len(missing) == 26
    assert {name: lacking for name, lacking in missing.items() if lacking} == {}
