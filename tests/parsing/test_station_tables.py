from datetime import datetime

import pytest

from edge.errors import EdgeError
from edge.parsing.station_tables import read_deployments
from edge.store.stations import Stations
from tests.kit import Edge, real

CAMTRAPR = """\
"","Station","utm_y","utm_x","Setup_date","Retrieval_date","Problem1_from","Problem1_to"
"1","Kivi",6840000,590000,"02/04/2026","14/05/2026","",""
"2","Luoto",6841000,591000,"03/04/2026","06/06/2026","10/05/2026","12/05/2026"
"""


def read(folder, content):
    (folder / "a.csv").write_text(content)
    notes = []
    return read_deployments(folder / "a.csv", notes.append), notes


def test_camtraprs_table_is_stored_with_its_failures_and_merged(edge, workspace, tmp_path):
    (tmp_path / "a.csv").write_text(CAMTRAPR)
    said = edge("stations", tmp_path / "a.csv").stdout
    assert "Columns that are not used: utm_y, utm_x\n" in said
    (luoto,) = Stations(workspace.store).deployments["Luoto"]
    assert (luoto.start, luoto.end) == (datetime(2026, 4, 3), datetime(2026, 6, 6, 23, 59, 59))
    assert luoto.failures == ((datetime(2026, 5, 10), datetime(2026, 5, 12, 23, 59, 59)),)
    lab = Edge(tmp_path / "lab")
    lab("merge", edge.data)
    assert lab.sql("SELECT * FROM deployments") == edge.sql("SELECT * FROM deployments")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("14/05", "12/05", "line 2.*more than one date"),
        ("06/06/2026", "06/16/2026", "more than one date"),
        ('"12/05/2026"', "NA", "line 3: give both Problem1_from and Problem1_to"),
        ("10/05/2026", "13/05/2026", "line 3: the failure .* is not within"),
    ],
)
def test_a_table_that_is_unclear_is_refused(tmp_path, old, new, cause):
    with pytest.raises(EdgeError, match=cause):
        read(tmp_path, CAMTRAPR.replace(old, new))


def test_two_cameras_at_one_station_are_never_one(tmp_path):
    rows = "Station,Camera,Setup_date,Retrieval_date\nKivi,A,2026-05-01,2026-06-01\nKivi,B,"
    deployments, notes = read(tmp_path, rows + "2026-05-01,2026-06-01")
    assert [deployment.station for deployment in deployments] == ["Kivi-A", "Kivi-B"]
    assert "each is a station: Kivi-A, Kivi-B" in notes[-1]
    deployments, _ = read(tmp_path, rows + "2026-06-01,2026-07-01")
    assert [deployment.station for deployment in deployments] == ["Kivi", "Kivi"]


def test_camtrap_dps_own_example_is_read_in_the_cameras_time():
    notes = []
    path = real("formats/camtrap-dp/example/deployments.csv")
    first, *_, spring = read_deployments(path, notes.append)
    assert (first.station, first.latitude) == ("B_HS_val 2_processiepark", 51.496)
    assert (first.start, first.utc_offset) == (datetime(2020, 5, 30, 4, 57, 37), "+02:00")
    assert (spring.end, spring.utc_offset) == (datetime(2021, 4, 18, 22, 25), "+01:00")
    assert "cameraModel" in notes[0]


@pytest.mark.parametrize("column", ["locationName", "habitat"])
def test_a_camtrap_dp_deployment_needs_no_name_and_may_outlast_summer_time(tmp_path, column):
    (deployment,), _ = read(
        tmp_path,
        f"deploymentID,{column},deploymentStart,deploymentEnd\n"
        "d7,,2026-10-01T12:00:00+03:00,2026-11-01T12:00:00+02:00",
    )
    assert (deployment.station, deployment.end) == ("d7", datetime(2026, 11, 1, 13))
