import csv
import json
import re

import frictionless
import jsonschema
import numpy as np
import openpyxl
import pytest
from PIL import Image
from pycocotools.coco import COCO

from edge.parsing.labels.formats import read_labels
from edge.render.card import save_photo
from edge.review import photos, sightings
from tests.kit import START, ground, make_card, real
from tests.review.helpers import individual, reviewing, seen

FORMULA = '=HYPERLINK("x");Вера */ ä'
STATIONS = """station,start,end,latitude,longitude,utc_offset,trigger
Demo-bay,2026-05-17,2026-05-21,61.54321,28.26789,+3,time-lapse
"""


@pytest.fixture
def reviewed(survey, tmp_path):
    (tmp_path / "stations.csv").write_text(STATIONS)
    survey("stations", tmp_path / "stations.csv")
    with reviewing(survey) as aino:
        sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
        sightings.set_view(aino, seen(aino, 2), "right")
        sightings.confirm_new(aino, seen(aino, 12), FORMULA)
        sightings.confirm(aino, seen(aino, 16), individual(aino, FORMULA))
        for photo in (12, 16):
            sightings.set_view(aino, seen(aino, photo), "left")
        sightings.set_aside(aino, seen(aino, 14), "not a seal")
        photos.correct_count(aino, 9, 3, seen=2)
    survey("reanalyse")
    survey.sql(
        "INSERT INTO detections VALUES (NULL, 5, 0, 'person', 0.9, 1, 1, 9, 9,"
        " '[[1,1],[9,1],[9,9]]', NULL, NULL)"
    )
    return survey


def table(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def test_csv_keeps_confirmed_and_proposed_apart_and_counts_by_event(reviewed, tmp_path):
    assert (
        "Left out photos of people: 1"
        in reviewed("report", "--format", "csv", "--output", tmp_path / "out").stdout
    )
    tables = {path.stem: table(path) for path in (tmp_path / "out").iterdir()}
    assert (
        len(tables["photos"]),
        {(row["latitude"], row["utc_offset_hours"]) for row in tables["photos"]},
    ) == (15, {("61.5", "3.0")})
    assert [(row["photos"], row["max_count"]) for row in tables["events"]] == [
        ("3", "1"),
        ("2", "1"),
        ("2", "3"),
        ("1", "1"),
        ("1", "1"),
    ]
    for name in ("detections", "sightings"):
        assert not any(
            row["confirmed_individual"] and row["proposed_individual"] for row in tables[name]
        )
        assert {row["confirmed_individual"] for row in tables[name]} == {
            "",
            "Kaisla",
            f"'{FORMULA}",
        }
        assert {row["proposed_individual"] for row in tables[name]} == {
            "",
            "Lumi",
            "Aalto",
            "Pisara",
        }
    assert [(row["date"][-2:], row["usable"], row["max_count"]) for row in tables["effort"]] == [
        ("17", "0", ""),
        ("18", "15", "3"),
        ("19", "1", "1"),
        ("20", "0", ""),
        ("21", "0", ""),
    ]
    assert (tmp_path / "out/photos.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_filters_and_options(reviewed, tmp_path):
    reviewed(
        "report",
        "--output",
        tmp_path / "a.csv",
        "--from",
        "18.5.2026",
        "--to",
        "2026-05-18",
        "--station",
        "demo-BAY",
        "--separator",
        ";",
        "--include-people",
        "--exact-positions",
    )
    rows = table(tmp_path / "a.csv", delimiter=";")
    assert (len(rows), rows[0]["latitude"], len(table(tmp_path / "a-effort.csv"))) == (
        15,
        "61,54321",
        1,
    )
    assert "The stations are: Demo-bay" in reviewed.fails(
        "report", "--output", tmp_path / "b", "--station", "Nowhere"
    )
    assert "own data" in reviewed.fails(
        "report", "--format", "xlsx", "--output", reviewed.data / "edge.db"
    )


def test_empty_unusable_and_no_photo_stay_apart(edge, tmp_path):
    card = make_card(tmp_path / "Kivi", 1)
    save_photo(card / "fog.jpg", np.full((48, 320, 3), 180, np.uint8), START.replace(day=22))
    edge("run", card)
    edge("report", "--output", tmp_path / "out")
    effort = [
        (row["photos"], row["usable"], row["unusable"], row["max_count"])
        for row in table(tmp_path / "out/effort.csv")
    ]
    assert effort == [("1", "1", "0", "0"), ("0", "0", "0", ""), ("1", "0", "1", "")]


def test_a_surveys_photos_keep_their_own_position(edge, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "N", 2: (62, 30, 0), 3: "E", 4: (29, 6, 0)})
    for kind in ("camera", "boat"):
        (tmp_path / kind).mkdir()
        Image.fromarray(ground(len(kind))).save(tmp_path / kind / "a.jpg", exif=exif)
        edge("run", tmp_path / kind, *["--survey"] * (kind == "boat"))
    edge("report", "--output", tmp_path / "out")
    assert {
        (row["import_id"], row["latitude"], row["longitude"])
        for row in table(tmp_path / "out/photos.csv")
    } == {("1", "", ""), ("2", "62.5", "29.1")}


def test_the_workbook_holds_text_as_text_and_times_as_times(reviewed, tmp_path):
    reviewed("report", "--format", "xlsx", "--output", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {
        cell.data_type for row in book["sightings"] for cell in row if cell.value == FORMULA
    } == {"s"}
    assert (book["photos"].max_row, book["photos"]["D2"].value.isoformat()) == (
        16,
        "2026-05-18T06:00:20",
    )


def test_camtrap_dp_asks_for_what_it_cannot_know(survey, tmp_path):
    said = survey.fails("report", "--format", "camtrap-dp", "--output", tmp_path / "dp")
    for wanted in (
        "station Demo-bay: its latitude, longitude, utc_offset, trigger",
        "--title",
        "--contact",
        "--sampling-design",
    ):
        assert wanted in said
    assert not list((tmp_path / "dp").iterdir())


def test_camtrap_dp_is_valid(reviewed, tmp_path):
    standard, folder = real("formats/camtrap-dp"), tmp_path / "dp"
    reviewed("run", make_card(tmp_path / "Demo-bay", 1, start=None))
    said = reviewed(
        "report",
        "--format",
        "camtrap-dp",
        "--output",
        folder,
        "--with-photos",
        "--title",
        "T",
        "--contact",
        "C",
        "--sampling-design",
        "targeted",
    ).stdout
    assert "Left out photos that are undated or have a doubtful clock: 1" in said
    package = json.loads((folder / "datapackage.json").read_text())
    profile = json.loads((standard / "camtrap-dp-profile.json").read_text())
    # The two schemas that it refers to by address cannot be had offline.
    del profile["allOf"][0], profile["allOf"][0]["properties"]["spatial"]["$ref"]
    jsonschema.validate(package, profile)
    resources = [
        one | {"schema": json.loads((standard / one["schema"].rpartition("/")[2]).read_text())}
        for one in package["resources"]
    ]
    report = frictionless.Package({"resources": resources}, basepath=str(folder)).validate()
    assert report.valid, report.flatten(["message"])
    assert [task.stats["rows"] for task in report.tasks] == [1, 15, 21]
    assert table(folder / "deployments.csv")[0]["deploymentStart"] == "2026-05-17T00:00:00+03:00"
    assert {row["individualID"] for row in table(folder / "observations.csv")} == {
        "",
        "Kaisla",
        f"'{FORMULA}",
    }
    assert not any(
        Image.open(folder / row["filePath"]).getexif() for row in table(folder / "media.csv")
    )


def test_megadetector_and_coco_point_at_the_archive(reviewed, tmp_path):
    for name in ("megadetector", "coco"):
        reviewed("report", "--format", name, "--output", tmp_path / f"{name}.json")
    images = json.loads((tmp_path / "megadetector.json").read_text())["images"]
    boxes = np.array([one["bbox"] for image in images for one in image["detections"]])
    assert (len(images), len(boxes)) == (15, 11)
    assert 0 <= boxes.min() <= (boxes[:, :2] + boxes[:, 2:]).max() <= 1
    assert {one["file"] for one in images} < set(reviewed.archived())
    coco = COCO(tmp_path / "coco.json")
    assert (len(coco.imgs), len(coco.anns)) == (15, 11)
    assert all(
        coco.annToMask(one).sum() == pytest.approx(one["area"], 0.02) for one in coco.anns.values()
    )


def test_wildbook_names_only_confirmed_seals(reviewed, tmp_path):
    reviewed("report", "--format", "wildbook", "--output", tmp_path / "out")
    header, *rows = openpyxl.load_workbook(tmp_path / "out/wildbook.xlsx").active.values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [row["MarkedIndividual.individualID"] for row in rows] == [
        "Kaisla",
        None,
        None,
        None,
        FORMULA,
        FORMULA,
    ]
    assert {
        (row["Encounter.genus"], row["Encounter.year"], row["Encounter.decimalLatitude"])
        for row in rows
    } == {("Pusa", 2026, 61.5)}
    assert all(
        Image.open(tmp_path / "out/photos" / row["Encounter.mediaAsset0"]).width < 1000
        for row in rows
    )


@pytest.mark.parametrize(
    ("options", "histories", "unreviewed"),
    [
        (["--occasions", "day"], [".11..", ".10.."], ["0", "3", "0", "0", "0"]),
        (["--occasions", "day", "--view", "right"], [".10.."], ["0", "3", "0", "0", "0"]),
        (["--occasions", "2026-05-19..2026-05-25,1.5.2026..18.5.2026"], ["11", "10"], ["3", "0"]),
    ],
)
def test_capture_histories_count_only_confirmed_sightings(
    reviewed, tmp_path, options, histories, unreviewed
):
    reviewed("report", "--format", "capture-history", "--output", tmp_path / "out", *options)
    lines = (tmp_path / "out/history.inp").read_text().splitlines()
    assert [re.fullmatch(r"/\* [^*/;]+ \*/ ([01.]+) 1;", line)[1] for line in lines] == histories
    assert [row["ch"] for row in table(tmp_path / "out/history.txt", delimiter="\t")] == histories
    assert [
        row["unreviewed_sightings"] for row in table(tmp_path / "out/occasions.csv")
    ] == unreviewed


def test_corrections_become_labels(reviewed, tmp_path):
    said = reviewed("report", "--format", "labels", "--output", tmp_path / "out").stdout
    outlines = [
        [instance.label for instance in photo.instances if not instance.ignored]
        for photo in read_labels(tmp_path / "out")
    ]
    assert sorted(outlines) == [["seal"]] * 5 + [["stone"]]
    assert "5 seals (0 drawn by a person), 1 dismissed outline" in said
    assert "count is corrected but whose outlines are not: 1" in said


def test_a_confirmed_frame_follows_its_imports_station_and_clock(reviewed):
    reviewed("assign", 1, "Luoto")
    reviewed("shift-clock", 1, "-30d")
    query = """SELECT DISTINCT place, substr(taken_at, 1, 7) FROM catalogue_photos
        WHERE enrolled_as IS NULL"""
    assert reviewed.sql(query) == [("Luoto", "2026-04")]
