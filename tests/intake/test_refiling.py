"""Where stations meet scenes, editors' versions, withdrawal and other machines."""

import shutil
from datetime import timedelta

import pytest

from edge.config import Config
from edge.intake.assignment import assign_import, assign_photos, withdraw_import
from edge.intake.importer import CardImport
from edge.intake.plan import cards_in
from edge.render.card import save_photo
from edge.review.workspace import open_workspace
from edge.store import versions
from tests.intake.test_cameras import BY_STATION, shoot, take_in
from tests.kit import START, Edge, copy, ground
from tests.media.files import add_rating


def noted(workspace, folder, **options):
    (card,) = cards_in(workspace, [folder], None, boat_survey=False)
    job = CardImport(workspace, card, **options)
    job.note(card.take_inventory())
    return job


def scenes(edge):
    return [scene["scene"] for scene in edge.cards()[-1]["scenes"]]


def test_the_old_scene_of_a_moved_card_joins_no_run_of_its_new_station(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "KIVI@1", 1, 6, first=13))
    take_in(workspace, shoot(shoot(tmp_path / "KIVI@2", 2, 6), 1, 6, first=7, hours=24))
    assert edge.sql(BY_STATION) == [("KIVI", 18)]
    runs = "SELECT run FROM photos WHERE import_id = ?"
    assert not set(edge.column(runs, 1)) & set(edge.column(runs, 2))


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (2, 1, 3), (3, 2, 1)])
def test_scenes_can_be_answered_in_any_order(edge, workspace, tmp_path, order):
    for view in order:
        shoot(tmp_path / "NO NAME", view, 4, first=4 * view)
    take_in(workspace, tmp_path / "NO NAME")
    for answered, scene in enumerate(order):
        assert scenes(edge) == sorted(order[answered:])
        assign_photos(workspace, 1, f"Kivi-{scene}", scene=scene)
    assert edge.sql(BY_STATION) == [(f"Kivi-{scene}", 4) for scene in sorted(order)]
    assert scenes(edge) == []


def test_two_cameras_that_take_turns_in_a_folder_are_two_scenes(edge, workspace, tmp_path):
    for minute in range(41):
        pixels = ground(1, (48, 320)) if minute % 2 else ground(2, (48, 304))
        taken = START + timedelta(minutes=minute)
        save_photo(tmp_path / f"Kivi/{taken:%Y%m%d_%H%M}.jpg", pixels, taken)
    take_in(workspace, tmp_path / "Kivi")
    assert [scene["photos"] for scene in edge.cards()[0]["scenes"]] == [21, 20]


def test_a_rated_photo_keeps_its_place_when_an_import_is_divided(edge, workspace, tmp_path):
    take_in(workspace, card := shoot(tmp_path / "Kivi", 1, 6))
    add_rating(card / "IMG_0005.JPG")
    take_in(workspace, card)
    assert assign_photos(workspace, 1, "Luoto", first="IMG_0004.JPG") == 3
    assert assign_photos(workspace, 1, "Saari", first="IMG_0005.JPG") == 2


def test_an_import_of_rated_copies_holds_their_photos(edge, workspace, tmp_path):
    take_in(workspace, card := shoot(tmp_path / "a", 1), station="Wrong")
    for path in shutil.copytree(card, tmp_path / "NO NAME").iterdir():
        add_rating(path)
    take_in(workspace, tmp_path / "NO NAME")
    assert assign_import(workspace, 2, "Right") == 3
    withdraw_import(workspace, 1)
    assert edge.sql(BY_STATION) == [("Right", 3)]


def test_a_photo_that_was_rated_while_withdrawn_counts_once(edge, workspace, tmp_path):
    take_in(workspace, card := shoot(tmp_path / "Kivi", 1))
    withdraw_import(workspace, 1)
    add_rating(shutil.copytree(card, tmp_path / "copy") / "IMG_0002.JPG")
    take_in(workspace, tmp_path / "copy", station="Kivi")
    withdraw_import(workspace, 1, withdrawn=False)
    assert edge.sql(BY_STATION) == [("Kivi", 3)]


def test_an_import_that_is_withdrawn_in_mid_copy_counts_nowhere(edge, workspace, tmp_path):
    batches = noted(workspace, shoot(tmp_path / "Kivi", 1, 34), watched=True).copy()
    next(batches)
    withdraw_import(workspace, 1)
    list(batches)
    assert (edge.count("photos"), len(edge.archived())) == (0, 34)
    withdraw_import(workspace, 1, withdrawn=False)
    assert edge.sql(BY_STATION) == [("Kivi", 34)]


def test_a_merge_hands_withdrawn_photos_to_the_import_that_holds_them(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "a", 1), station="Wrong")
    take_in(workspace, shutil.copytree(tmp_path / "a", tmp_path / "b"), station="Right")
    (lab := Edge(tmp_path / "lab"))("merge", edge.data)
    withdraw_import(workspace, 1)
    for folder in (lab, Edge(tmp_path / "new")):
        folder("merge", edge.data)
        assert folder.sql(BY_STATION) == [("Right", 3)]
        assert folder.archived() == edge.archived()


@pytest.mark.parametrize("merged_before", [False, True])
def test_a_merge_brings_back_what_the_other_machine_did(edge, workspace, tmp_path, merged_before):
    take_in(workspace, shoot(tmp_path / "Kivi", 1))
    lab = Edge(tmp_path / "lab")
    if merged_before:
        lab("merge", edge.data)
    withdraw_import(workspace, 1)
    lab("merge", edge.data)
    withdraw_import(workspace, 1, withdrawn=False)
    assign_photos(workspace, 1, "Luoto", first="IMG_0003.JPG")
    lab("merge", edge.data)
    assert lab.sql(BY_STATION) == [("Kivi", 2), ("Luoto", 1)]


def test_a_guessed_name_joins_no_two_cameras_in_a_merge(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "NORPPA@1", 1))
    take_in(workspace, shoot(tmp_path / "LUOTO@1", 3))
    lab = Edge(tmp_path / "lab")
    with open_workspace(Config(data=lab.data)) as other:
        take_in(other, shoot(tmp_path / "NORPPA@2", 2), shoot(tmp_path / "LUOTO@2", 3, hours=24))
    for _ in range(2):
        lab("merge", edge.data)
        assert lab.sql(BY_STATION) == [(None, 3), ("LUOTO", 6), ("NORPPA", 3)]


def test_a_merge_shelves_a_divided_import_by_station(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "Kivi", 1))
    assign_photos(workspace, 1, "Luoto", first="IMG_0003.JPG")
    (lab := Edge(tmp_path / "lab"))("merge", edge.data)
    assert lab.archived() == edge.archived()


def test_a_name_is_checked_even_if_a_log_arrives_before_the_photos(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "a/NORPPA", 1))
    (card := tmp_path / "b/NORPPA").mkdir(parents=True)
    (card / "camera.log").write_text("started")
    list(noted(workspace, card, watched=True).copy())
    list(noted(workspace, shoot(card, 2), watched=True).copy())
    assert edge.sql(BY_STATION) == [(None, 3), ("NORPPA", 3)]


def test_a_returning_card_keeps_the_station_that_a_person_gave(edge, workspace, tmp_path):
    (shoot(tmp_path / "SD@1", 1) / "station.txt").write_text("Old")
    noted(workspace, tmp_path / "SD@1")
    assign_import(workspace, 1, "Kivi")
    shutil.copytree(tmp_path / "SD@1", tmp_path / "SD@2")
    shutil.rmtree(tmp_path / "SD@1")
    take_in(workspace, tmp_path / "SD@2")
    assert (edge.sql(BY_STATION), edge.count("imports")) == ([("Kivi", 3)], 1)


def test_a_folder_of_favourites_gives_no_photo_a_station(edge, workspace, tmp_path):
    (tmp_path / "Best").mkdir()
    for view in (1, 2):
        take_in(workspace, card := shoot(tmp_path / f"NO NAME@{view}", view))
        shutil.copy(card / f"IMG_000{view}.JPG", tmp_path / "Best")
    take_in(workspace, tmp_path / "Best")
    assert edge.sql(BY_STATION) == [(None, 6)]


def test_a_survey_on_an_unwiped_card_leaves_the_last_trip_where_it_is(edge, workspace, tmp_path):
    take_in(workspace, may := shoot(tmp_path / "May trip", 1))
    june = shoot(shutil.copytree(may, tmp_path / "EOS_DIGITAL"), 2, first=4, hours=720)
    (june / "station.txt").write_text("June trip\nsurvey")
    take_in(workspace, june)
    assert edge.sql(BY_STATION) == [("June trip", 3), ("May trip", 3)]


def test_running_a_trip_again_as_a_survey_makes_it_one(edge, workspace, tmp_path):
    for day in (20, 21):
        shoot(tmp_path / f"Trip/2026-05-{day}/DCIM/100CANON", day, 2)
    take_in(workspace, tmp_path / "Trip")
    assert edge.sql(BY_STATION) == [(None, 2), ("Trip", 2)]
    (tmp_path / "Trip/station.txt").write_text("survey")
    take_in(workspace, tmp_path / "Trip")
    assert (edge.sql(BY_STATION), edge.count("photos WHERE run NOT NULL")) == ([("Trip", 4)], 0)


def test_the_advice_on_photos_filed_elsewhere_moves_those_alone(edge, workspace, tmp_path):
    take_in(workspace, shoot(tmp_path / "Saimaa", 1))
    (tmp_path / "Kivi").mkdir()
    shutil.copy(tmp_path / "Saimaa/IMG_0001.JPG", tmp_path / "Kivi")
    take_in(workspace, tmp_path / "Kivi")
    assert "(edge assign 2 STATION)" in edge("status", 2).stdout


def test_a_retry_brings_no_withdrawn_import_back(edge, workspace, tmp_path):
    take_in(workspace, card := shoot(tmp_path / "Kivi", 1, 1))
    withdraw_import(workspace, 1)
    shoot(card, 1, 1, first=2)
    edge("retry")
    assert (edge.count("photos"), edge.cards()[0]["safe_to_wipe"]) == (0, True)
    take_in(workspace, card)
    assert edge.count("photos") == 2


def test_a_frame_that_a_camera_repeats_is_looked_up_without_reading_each_repeat(
    workspace, tmp_path
):
    for minute in range(60):
        save_photo(tmp_path / f"Kivi/{minute}.jpg", ground(0), START + timedelta(minutes=minute))
    copy(workspace, tmp_path / "Kivi")
    store, steps = workspace.store, []
    last = store.value("SELECT sha256 FROM photos WHERE source_path LIKE '%/59.jpg'")
    file = versions.likeness_of(store, last)
    store.db.conn.set_progress_handler(lambda: steps.append(1), 10)
    assert versions.photo_like(store, file) == last
    assert versions.photo_like(store, file._replace(time="2030-01-01T00:00:00")) is None
    assert len(steps) < 30
