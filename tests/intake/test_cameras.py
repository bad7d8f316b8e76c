"""Frames of two cameras never share a run, event or sighting, and people can mend any filing."""

import shutil
from datetime import timedelta

import numpy as np
import pytest
from PIL import ExifTags, Image

from edge.intake.importer import CardImport
from edge.intake.plan import cards_in
from edge.intake.scene_changes import scene_changes
from edge.media.scenes import read_scene
from edge.render.card import save_photo
from edge.review import sightings
from tests.kit import START, Edge, contents, ground, real
from tests.reports.test_reports import table
from tests.review.helpers import individual, reviewing, seen

BY_STATION = "SELECT station, count(*) FROM photos GROUP BY 1 ORDER BY 1"


def shoot(folder, view, count=3, first=1, hours=0):
    """Frames of one view, ten minutes apart, each with its own noise."""
    for number in range(first, first + count):
        noise = np.random.default_rng([view, number, hours]).normal(0, 3, (160, 320, 1))
        pixels = (ground(view, (160, 320)) + noise).clip(0, 255).astype(np.uint8)
        taken = START + timedelta(hours=hours, minutes=10 * number)
        save_photo(folder / f"IMG_{number:04}.JPG", pixels, taken)
    return folder


def take_in(workspace, *paths, station=None):
    """As the service does: card by card, without the analysis."""
    for card in cards_in(workspace, paths, station, boat_survey=False):
        job = CardImport(workspace, card)
        job.note(card.take_inventory())
        list(job.copy())


def test_a_label_joins_two_cards_only_if_they_show_one_camera(edge, workspace, tmp_path):
    for insertion, view in enumerate((1, 2, 1)):
        card = tmp_path / f"NORPPA@{insertion}"
        take_in(workspace, shoot(card / "DCIM/100MEDIA", view, hours=24 * insertion).parents[1])
    assert [card["station"] for card in edge.cards()] == ["NORPPA", None, "NORPPA"]
    assert "Which station is this? It is kept apart" in edge("status", 2).stdout
    edge("assign", 2, "Luoto")
    assert edge.cards()[1]["question"] is None


def test_one_view_is_not_enough_against_the_serial_number_or_the_numbering(
    edge, workspace, tmp_path
):
    take_in(workspace, shoot(tmp_path / "NORPPA@1", 1))
    for path in shoot(tmp_path / "NORPPA@2", 1, hours=24).iterdir():
        with Image.open(path) as image:
            exif = image.getexif()
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.BodySerialNumber] = "B-2"
            image.save(path, exif=exif)
    for path in shoot(tmp_path / "NORPPA@3", 1).iterdir():  # the same names at the same times
        path.write_bytes(path.read_bytes() + bytes(9))
    take_in(workspace, tmp_path / "NORPPA@2", tmp_path / "NORPPA@3")
    assert [card["station"] for card in edge.cards()] == ["NORPPA", None, None]


def test_a_loaded_station_joins_any_cards(edge, workspace, tmp_path):
    (tmp_path / "stations.csv").write_text("station\nKivi")
    edge("stations", tmp_path / "stations.csv")
    take_in(workspace, shoot(tmp_path / "KIVI@1", 1), shoot(tmp_path / "KIVI@2", 2, hours=24))
    assert edge.sql(BY_STATION) == [("Kivi", 6)]


def test_an_archive_of_years_comes_in_as_its_dry_run_showed(edge, tmp_path):
    archive = tmp_path / "archive"
    shoot(archive / "2025/Saimaa/Kivi-1/2025-05-20", 1)
    shoot(archive / "2025/Saimaa/Kivi-1/2025-05-27", 1, hours=24)
    shoot(archive / "2025/Saimaa/Kivi-2/card 1/DCIM/100MEDIA", 2)
    shoot(archive / "2026/Saimaa/Kivi-1", 1, hours=48)
    shoot(archive / "2026/Ladoga/Kivi-2", 3, hours=48)
    plan = edge.json("run", archive, "--dry-run")
    assert "Nothing was imported" in edge("run", archive, "--dry-run").stdout
    assert not edge.data.exists()
    expected = [("Kivi-1", 6), ("Kivi-2", 3), (None, 3), ("Kivi-1", 3)]
    assert [(row["station"], row["photos"]) for row in plan] == expected
    cards = edge.json("run", archive)
    assert [(card["source"], card["station"]) for card in cards] == [
        (row["source"], row["station"]) for row in plan
    ]

    (tmp_path / "stations.csv").write_text("station\nKivi-2")
    edge("stations", tmp_path / "stations.csv")
    edge("run", archive)
    assert (edge.sql(BY_STATION), edge.count("imports")) == ([("Kivi-1", 9), ("Kivi-2", 6)], 4)


def test_a_declared_station_moves_photos_that_a_guess_had_filed(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "Saimaa", 1))
    shutil.copytree(tmp_path / "Saimaa", tmp_path / "Stuff")
    take_in(workspace, tmp_path / "Stuff")
    assert edge.sql(BY_STATION) == [("Saimaa", 3)]
    take_in(workspace, tmp_path / "Stuff", station="Kivi")
    assert edge.sql(BY_STATION) == [("Kivi", 3)]
    assert "Moved 3 photos to Luoto" in edge("assign", 2, "Luoto").stdout
    assert {path.split("/")[0] for path in edge.archived()} == {"Luoto"}
    assert [card["station"] for card in edge.cards()] == ["Luoto", "Luoto"]


@pytest.mark.parametrize("told_by", ["option", "marker"])
def test_a_boat_trips_dated_folders_are_one_survey(edge, tmp_path, told_by):
    trip = tmp_path / "Spring trip"
    for view, folder in enumerate(("2026-05-20", "21.5.2026/DCIM/100CANON", "22 May/second boat")):
        shoot(trip / folder, view, 1)
    if told_by == "marker":
        (trip / "station.txt").write_text("survey")
    (card,) = edge.json("run", trip, *(["--survey"] if told_by == "option" else []))
    assert (card["station"], card["kind"], card["photos"]["photos"]) == ("Spring trip", "survey", 3)


def test_a_card_that_moved_is_noticed_kept_apart_and_divided(edge, workspace, tmp_path):
    card = shoot(shoot(tmp_path / "Kivi", 1, 30), 2, 11, first=31)
    take_in(workspace, card)
    assert [(scene["photos"], scene["first"][-8:]) for scene in edge.cards()[0]["scenes"]] == [
        (30, "0001.JPG"),
        (11, "0031.JPG"),
    ]
    runs = "SELECT DISTINCT run FROM photos WHERE scene = ?"
    assert not set(edge.column(runs, 0)) & set(edge.column(runs, 1))
    assert "edge assign 1 STATION --scene 2" in edge("status").stdout
    assert "has no scene 3" in edge.fails("assign", 1, "Luoto", "--scene", 3)
    assert "Moved 11 photos" in edge("assign", 1, "Luoto", "--scene", 2).stdout
    take_in(workspace, shoot(card, 2, 1, first=42))
    (summary,) = edge.cards()
    assert (summary["scenes"], summary["safe_to_wipe"]) == ([], True)
    assert edge.sql(BY_STATION) == [("Kivi", 30), ("Luoto", 12)]
    assert sum(path.startswith("Luoto/") for path in edge.archived()) == 12
    assert summary["other_stations"] == {"Kivi": 30}


def test_two_cameras_on_one_card_share_no_event_or_sighting(edge, demo, tmp_path):
    """One seal in one place, but the second camera's photos are of another size."""
    frames = sorted(demo.glob("Demo-bay/DCIM/*/IMG_000[23].JPG"))
    for number in range(4):
        with Image.open(frames[number % 2]) as image:
            pixels = np.asarray(image)[:, : image.width - 16 * (number // 2)]
        save_photo(tmp_path / f"Kivi/{number}.JPG", pixels, START + timedelta(minutes=number))

    def events_and_sightings():
        edge(
            "report",
            "--format",
            "csv",
            "--output",
            report := tmp_path / str(edge.count("corrections")),
        )
        return len(table(report / "events.csv")), len(table(report / "sightings.csv"))

    edge("run", tmp_path / "Kivi")
    assert events_and_sightings() == (2, 2)
    edge("assign", 1, "Kivi")
    assert (events_and_sightings(), edge.cards()[0]["scenes"]) == ((1, 1), [])


def test_dividing_and_withdrawing_keep_reviews_and_reach_other_machines(survey, tmp_path):
    with reviewing(survey) as reviewer:
        sightings.confirm(reviewer, seen(reviewer, 6), individual(reviewer, "Lumi"))
    confirmed = (
        "SELECT DISTINCT station, confirmed_individual FROM seals WHERE review = 'confirmed'"
    )
    (lab := Edge(tmp_path / "lab"))("merge", survey.data)
    survey("assign", 1, "Luoto", "--from", "img_0006.jpg", "--to", "IMG_0008.JPG")
    for folder in (lab, Edge(tmp_path / "new")):
        folder("merge", survey.data)
        assert folder.sql(BY_STATION) == [("Demo-bay", 13), ("Luoto", 3)]
    assert survey.sql(confirmed) == [("Luoto", "Lumi")]

    before, archived = survey.sql(BY_STATION), contents(survey.data / "archive")
    survey("withdraw", 1)
    lab("merge", survey.data)
    for folder in (survey, lab):
        assert (folder.count("photos"), folder.count("sightings")) == (0, 0)
    assert contents(survey.data / "archive") == archived
    survey("withdraw", 1, "--undo")
    assert (survey.sql(BY_STATION), survey.sql(confirmed)) == (before, [("Luoto", "Lumi")])


def test_withdrawing_a_wrong_import_leaves_its_photos_to_the_right_one(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "a", 1), station="Wrong")
    take_in(workspace, shutil.copytree(tmp_path / "a", tmp_path / "b"), station="Right")
    edge("withdraw", 1)
    assert edge.sql(BY_STATION) == [("Right", 3)]
    assert {path.split("/")[0] for path in edge.archived()} == {"Right"}


def changes_in(paths):
    return scene_changes(len(paths), lambda place: read_scene(paths[place], "a"), lambda _: 0)


def frames_of(view):
    return sorted(real(f"fixed-cameras/{view}").glob("*.jpg"))


@pytest.mark.parametrize(
    "view", ["train/weir", "train/forest-snow", "train/beach-2", "val/flood-plain", "val/marsh"]
)
def test_night_snow_and_rain_are_no_other_camera(view):
    assert changes_in(frames_of(view)) == []


def test_two_real_views_of_one_make_of_camera_are_told_apart():
    first, second = frames_of("train/brook-1"), frames_of("train/brook-2")
    assert changes_in(first + second) == [len(first)]
