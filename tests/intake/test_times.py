"""Times from the card to the reports."""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import cv2
import pytest

import edge as api
from edge.analysis.linking import link_some
from edge.intake.archive import checksum
from edge.media.banner import read_banner
from edge.media.pixels import read_picture
from edge.render.card import save_photo
from edge.reports.summary import write_summary
from edge.store import poses
from tests.kit import START, Edge, ground, make_card, real
from tests.media.test_formats import HEIC
from tests.media.test_pixels import write_video
from tests.store.write_release import RELEASES

TIMES = "SELECT taken_at, place_name, latitude, photographer FROM photos ORDER BY source_path"


@pytest.fixture
def seal(demo):
    return read_picture(demo / "Demo-bay/DCIM/100MEDIA/IMG_0002.JPG").pixels


def test_a_video_between_two_photos_shares_their_event_and_sighting(
    edge, seal, workspace, tmp_path
):
    for name, seconds in (("IMG_0001.JPG", 0), ("IMG_0003.JPG", 30)):
        save_photo(tmp_path / "card" / name, seal, START + timedelta(seconds=seconds))
    write_video(tmp_path / "card/IMG_0002.AVI", [cv2.resize(seal, None, fx=0.6, fy=0.6)] * 2)
    with api.open(edge.data) as data:
        data.run(tmp_path / "card", station="Kivi")
        assert [event["photos"] for event in data.table("events")] == [3]
        assert [sighting.frames for sighting in data.sightings()] == [3]
    assert [name[:22] for name in edge.archived()][1] == "Kivi/2026-05-20/080015"
    # A seal that shows no pattern is linked by its place alone.
    store = workspace.store
    store.change("UPDATE poses SET declined = 'too blurred', features = NULL")
    poses.unlink_import(store, 1)
    link_some(store, store.meta("describe_method"), same_fur=lambda *_: False)
    assert edge.column("SELECT frames FROM sightings") == [3]


def test_a_doubtful_time_is_in_no_table_until_one_photo_corrects_it(
    edge, workspace, seal, tmp_path
):
    card = make_card(tmp_path / "card", 3)
    for place in (4, 5):
        save_photo(card / f"DCIM/100MEDIA/IMG_000{place}.JPG", seal, datetime(2020, 1, 1, 3, place))
    with api.open(edge.data) as data:
        data.run(card, station="Kivi")
        data.confirm(data.sightings()[0].id, "Pullervo", by="Aino")

        def everything():
            write_summary(workspace.store, tmp_path / "summary.db")
            with closing(sqlite3.connect(tmp_path / "summary.db")) as summary:
                shown = summary.execute(
                    "SELECT datetime(time, 'unixepoch') FROM hours UNION ALL"
                    " SELECT datetime(time, 'unixepoch') FROM sightings"
                ).fetchall()
            names = ("photos", "detections", "events", "sightings", "effort", "individuals")
            untimed = dict.fromkeys(("camera_time", "file", "provisional_group"))
            rows = [row | untimed for name in names for row in data.table(name)]
            return str([shown, rows, edge.sql("SELECT taken_at FROM catalogue_photos")])

        doubted = everything()
        assert "2020-01-01" not in doubted
        assert [(event["start"], event["photos"]) for event in data.table("events")] == [(None, 2)]
        decision = data.set_time(1, "IMG_0005.JPG", "23.5.2026 12:00", by="Aino")
        (sighting,) = data.sightings()
        assert (sighting.first_at, sighting.individual) == ("2026-05-23T11:59:00", "Pullervo")
        assert data.table("events")[0]["end"] == "2026-05-23T12:00:00"
        data.undo(decision, by="Aino")
        assert everything() == doubted


def test_what_a_person_types_survives_backup_and_merge_and_so_does_its_undoing(edge, tmp_path):
    card = make_card(tmp_path / "card", 2, start=None)
    save_photo(card / "dated.jpg", ground(9), START)
    edge("run", card)
    edge("set-details", 1, "--date", "23.5.2026", "--place", "Kotaluoto", "--position", "61,7 28,8")
    edge("set-details", 1, "IMG_0001.JPG", "--photographer", "Aino")
    assert "+3d4h: dated.jpg" in edge("set-time", 1, "dated.jpg", "2026-05-23", "12:00").stdout
    assert "Correct its clock" in edge.fails("set-details", 1, "dated.jpg", "--date", "2026-05-01")
    assert "more than one date" in edge.fails("set-time", 1, "dated.jpg", "05/06/2026")
    edge("backup", tmp_path / "backup")
    lab = Edge(tmp_path / "lab")
    lab("merge", tmp_path / "backup")
    assert lab.sql(TIMES) == [
        ("2026-05-23", "Kotaluoto", 61.7, "Aino"),
        ("2026-05-23", "Kotaluoto", 61.7, None),
        ("2026-05-23T12:00:00", None, None, None),
    ]
    with api.open(edge.data) as data:
        data.undo(1, by="Aino")
    lab("merge", edge.data)
    assert (lab.sql(TIMES)[0], lab.archived()) == ((None, None, None, "Aino"), edge.archived())


def test_real_banners_are_read_as_they_are_printed():
    pytest.importorskip("rapidocr")
    for name, printed in {
        "shore-time-lapse/CCAM6_D1_16.jpg": "07/06/2023 10:11:42am (US style)",
        "shore-time-lapse/CCAM6_D1_47.jpg": "07/06/2023 02:34:51pm (US style)",
        "mixed/DCIM/100MEDIA/IMAG0004.JPG": "04/08/2013 14:45:46",
        "mixed/DCIM/101RECNX/IMG_0002.JPG": "2010/11/06 4:04:00am",
        "mixed/DCIM/100CUDDY/IMG0001.JPG": "",
    }.items():
        assert read_banner(real(f"cards/{name}")) == printed


def test_a_banner_is_sought_once_a_boat_survey_turns_out_to_be_a_fixed_camera(edge, tmp_path):
    pytest.importorskip("rapidocr")
    (tmp_path / "trip").mkdir()
    shutil.copy(real("cards/shore-time-lapse/CCAM6_D1_16.jpg"), tmp_path / "trip")
    edge("run", tmp_path / "trip", "--survey")
    assert edge.sql("SELECT banner, taken_at, status FROM photos") == [(None, None, "done")]
    edge("assign", 1, "--camera")
    assert edge.sql("SELECT taken_at, status FROM photos") == [("2023-07-06T10:11:42", "done")]


def test_a_heic_that_schema_1_only_archived_is_dated_and_counted(edge):
    shutil.copytree(RELEASES / "schema-1/data", edge.data)
    shutil.copy(HEIC, edge.data / "archive/a.heic")
    row = checksum(HEIC), HEIC.stat().st_size
    edge.sql("INSERT INTO originals VALUES (?, ?, 1, ?, NULL)", *row, b"a.heic")
    edge.sql(
        "INSERT INTO files VALUES (1, ?3, 'other', ?2, '', 'stored', NULL, ?1)", *row, b"A.HEIC"
    )
    edge("retry")
    query = "SELECT taken_at, status IN ('done', 'unusable') FROM photos WHERE sha256 = ?"
    assert edge.sql(query, row[0]) == [("2026-05-20T08:30:15", True)]
