import json
import re
from html import unescape

import pytest

from tests.season.test_abundance import HARES, record

MARKUP = "<img src=x onerror=alert(1)>"
ISLAND = [[28.25, 61.52], [28.35, 61.52], [28.35, 61.56, 80], [28.25, 61.52]]


def annual(edge, tmp_path, *options):
    edge("report", "--format", "annual", "--output", tmp_path / "report.html", *options)
    return (tmp_path / "report.html").read_text()


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html.partition("<body>")[2])).split())


def test_it_gives_the_latest_seasons_figures_in_one_file(field, edge, tmp_path):
    record(field, HARES)
    field.sighting("Kivi", "2025-05-01T10:00", name="Seal 0")
    field.sighting(MARKUP, "2026-05-02T10:00", name=MARKUP, view="back")
    field.sighting("Kivi", "2026-05-17T10:00")
    field.sighting("Mökki", "2027-01-01", kind="survey")
    field.photos("Kivi", ["2026-05-16T10:00"], "waiting")
    html = annual(
        edge, tmp_path, "--occasions", "2026-05-01,2026-05-02,3.5.2026,4.5.2026,5.5.2026,6.5.2026"
    )
    for expected in (
        "Annual report for 2026",
        "69 individuals: 68 new, 1 known",
        "80 estimated from the left side (95%: 72–100)",
        "Not yet reviewed: 1 of 147 sightings",
        "Waiting to be analysed: 1 of",
        "The median of 147 stays was 20 min",
        "Left out photos of other seasons, which --from and --to select: 2",
        "Positions are rounded",
        "over 6 occasions from 2026-05-01 to 2026-05-06",
        MARKUP,
    ):
        assert expected in words(html)
    assert not re.search(r"<(img|script|link)|https?:|url\(|61\.54|28\.26", html)


@pytest.mark.parametrize("time", ["2026-05-10", "2026-05-10T10:00"])
@pytest.mark.parametrize("station", [None, "Kivi"])
def test_a_single_photo_gives_a_report_without_an_estimate(field, edge, tmp_path, station, time):
    field.sighting(station, time, name="Kaisla")
    assert "No estimate from the left side: too few individuals" in words(annual(edge, tmp_path))


def test_the_map_is_the_same_wherever_a_station_lies_in_its_rounded_cell(field, edge, tmp_path):
    field.deploy("Kivi")
    field.sighting("Kivi", "2026-05-10T10:00")
    far = [[[10, 50], [11, 50]], [[20, 61.5], [40, 61.5]]]
    shapes = (
        {"type": "Polygon", "coordinates": [ISLAND]},
        {"type": "MultiLineString", "coordinates": far},
    )
    features = [{"type": "Feature", "geometry": shape} for shape in (*shapes, None)]
    shoreline = tmp_path / "shore.geojson"
    shoreline.write_text(
        json.dumps({"type": "FeatureCollection", "features": features}), "utf-8-sig"
    )
    before = annual(edge, tmp_path, "--shoreline", shoreline)
    assert len(re.findall("<path", before)) == 2
    field.store.change("UPDATE deployments SET latitude = 61.46, longitude = 28.34")
    assert annual(edge, tmp_path, "--shoreline", shoreline) == before
    assert "61.46" in annual(edge, tmp_path, "--exact-positions")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ({"type": "LineString", "coordinates": [[570000, 6820000], [0, 0]]}, "is not in degrees"),
        ({"type": "Point", "coordinates": [28, 61]}, "has no line or polygon"),
        ({"type": "Polygon", "coordinates": ISLAND}, "is not GeoJSON"),
        ({"type": "LineString", "coordinates": [[28], [29]]}, "is not GeoJSON"),
        ({"type": 3}, "is not GeoJSON"),
        ([], "is not GeoJSON"),
    ],
)
def test_a_shoreline_that_cannot_be_drawn_is_explained(field, edge, tmp_path, content, problem):
    field.photo("Kivi", "2026-05-10T10:00")
    (tmp_path / "shore.json").write_text(json.dumps(content))
    report = "report", "--format", "annual", "--output", tmp_path
    assert f"shore.json {problem}" in edge.fails(*report, "--shoreline", tmp_path / "shore.json")


def test_the_album_has_a_page_for_each_chosen_seal(field, edge, tmp_path):
    field.enrol(MARKUP, "2015-05-20T12:00:00", place="Kotaluoto")
    field.sighting("Kivi", "2026-05-10T10:00", name=MARKUP)
    field.enrol("Unseen")
    report = "report", "--format", "album", "--output", tmp_path / "album.html"
    edge(*report)
    assert (tmp_path / "album.html").read_text().count("<section") == 2
    edge(*report, "--from", "2026-01-01")
    text = words((tmp_path / "album.html").read_text())
    assert f"{MARKUP} First seen 2015-05-20 Last seen 2026-05-10" in text
    assert ("2015 1 Kotaluoto 2026 1 Kivi" in text, "Unseen" in text) == (True, False)


def test_waiting_photos_are_not_read_as_empty(field, edge, tmp_path):
    field.photos("Kivi", ["2026-05-10T10:00", "2026-05-10T11:00"], "waiting")
    assert "Waiting to be analysed: 2 of 2 photos" in words(annual(edge, tmp_path))
    for table in ("stations", "haul_out_by_day"):
        columns = "waiting_photos", "occupancy_percent", "max_count"
        assert field.table(table, *columns) == [(2, None, None)]
