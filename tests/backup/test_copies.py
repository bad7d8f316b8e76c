import shutil
from unittest.mock import Mock

import pytest

from edge.backup.merge import Merge
from edge.config import load_config
from edge.inference.model import default_folder
from edge.intake.archive import Archive
from edge.review import individuals, sightings
from tests.kit import Edge, contents, copy, make_card
from tests.review.helpers import individual, reviewing, seen


@pytest.fixture
def lab(tmp_path):
    return Edge(tmp_path / "lab")


def test_a_backup_is_incremental_and_restores_whole(survey, lab, tmp_path):
    assert "28 copied" in survey("backup", tmp_path / "backup").stdout
    survey("assign", 1, "Moved")
    survey("run", make_card(tmp_path / "Kivi", 2))
    assert [one["copies"] for one in survey.cards()] == [2, 1]
    assert "2 copied" in survey("backup", tmp_path / "backup").stdout
    assert Edge(tmp_path / "backup").archived() == survey.archived()
    lab("restore", tmp_path / "backup")
    assert (lab.results(), lab.archived()) == (survey.results(), survey.archived())
    assert "30 sound" in lab("verify").stdout
    assert "there already" in lab.fails("restore", tmp_path / "backup")
    assert "not a backup" in lab.fails("backup", survey.data)


def test_damage_is_found_never_spreads_and_is_repaired(survey, tmp_path):
    survey("backup", tmp_path / "backup")
    victim = survey.data / "archive" / survey.archived()[0]
    whole = victim.read_bytes()
    victim.write_bytes(whole[:-1] + b"?")
    assert victim.name in survey("verify", exit_code=3).stderr
    assert not survey.cards()[0]["safe_to_wipe"]
    survey("backup", tmp_path / "second", exit_code=3)
    assert "1 repaired" in survey("verify", "--repair-from", tmp_path / "backup").stdout
    assert (victim.read_bytes(), survey.cards()[0]["safe_to_wipe"]) == (whole, True)


def test_a_merge_brings_everything_and_twice_changes_nothing(survey, lab):
    with reviewing(survey) as aino:
        decision = sightings.confirm_new(aino, seen(aino, 12), "Vieras")
        sightings.set_aside(aino, seen(aino, 14), "not a seal")
        individuals.rename(aino, individual(aino, "Kivi"), "Paasi", "Kivi")
    survey("reanalyse")
    theirs = contents(survey.data / "archive")
    lab("merge", survey.data)
    assert (lab.results(), lab.archived()) == (survey.results(), survey.archived())
    dump = [
        lab.sql(f"SELECT * FROM {one}")
        for one in ("photos", "detections", "individuals", "decisions", "files", "matches")
    ]
    assert "nothing new" in lab("merge", survey.data).stdout
    assert dump == [
        lab.sql(f"SELECT * FROM {one}")
        for one in ("photos", "detections", "individuals", "decisions", "files", "matches")
    ]
    assert (
        contents(survey.data / "archive"),
        lab.cards()[0]["safe_to_wipe"] or not lab.cards()[0]["present"],
    ) == (theirs, True)
    with reviewing(survey) as aino:
        aino.undo(decision)
    lab("merge", survey.data)
    assert lab.count("seals WHERE confirmed_individual IS NOT NULL") == 0


@pytest.mark.parametrize(("answer", "lumis"), [("--same", 1), ("--different", 2)])
def test_a_clash_of_names_is_reported_and_never_guessed(survey, lab, demo, tmp_path, answer, lumis):
    shutil.copytree(demo / "known-seals/Kivi", tmp_path / "known/Kivi")
    (tmp_path / "known/LUMI").mkdir()
    shutil.copy(demo / "Demo-bay/DCIM/100MEDIA/IMG_0012.JPG", tmp_path / "known/LUMI")
    lab("enroll", tmp_path / "known")
    assert "a seal called Lumi, and" in lab.fails("merge", survey.data)
    assert (lab.count("photos"), lab.count("individuals")) == (0, 2)
    lab("merge", survey.data, answer, "lumi")
    assert "nothing new" in lab("merge", survey.data).stdout
    assert (
        lab.count("individuals WHERE name_key LIKE 'lumi%'"),
        lab.count("individuals WHERE name = 'Kivi'"),
    ) == (lumis, 1)


def test_a_database_from_a_newer_version_is_left_alone(survey, lab):
    survey.sql("PRAGMA user_version = 99")
    before = (survey.data / "edge.db").read_bytes()
    for said in (survey.fails("status"), lab.fails("merge", survey.data)):
        assert "Install the newer version" in said
    assert (survey.data / "edge.db").read_bytes() == before


def test_files_that_were_saved_over_are_merged_too(edge, lab, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 3))
    lab("merge", edge.data)
    lab("backup", tmp_path / "backup")
    edge("run", make_card(tmp_path / "Kivi", 2, seed=1))
    for one in (lab, Edge(tmp_path / "other")):
        one("merge", edge.data)
        assert (one.count("photos"), one.archived()) == (5, edge.archived())
    assert lab.column("SELECT second_copy FROM imports") == [None]


def test_merging_or_backing_up_again_mends_a_damaged_copy(edge, lab, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 1))
    for second, command in (
        (lab, lambda: lab("merge", edge.data)),
        (Edge(tmp_path / "backup"), lambda: edge("backup", tmp_path / "backup")),
    ):
        command()
        victim = second.data / "archive" / second.archived()[0]
        whole = victim.read_bytes()
        victim.write_bytes(whole[:-1] + b"?")
        second("verify", exit_code=3)
        command()
        assert victim.read_bytes() == whole


def test_checking_a_backup_never_reads_the_main_archive_instead(tmp_path):
    edge = Edge(tmp_path / "home/data/seal-edge")  # the default, which the user's file speaks of
    (tmp_path / "home/config/seal-edge").mkdir(parents=True)
    (tmp_path / "home/config/seal-edge/config.yaml").write_text(f"archive: {tmp_path / 'disk'}")
    edge("run", make_card(tmp_path / "Kivi", 1))
    edge("backup", tmp_path / "backup")
    shutil.rmtree(tmp_path / "backup/archive/Kivi")
    backup, named = Edge(tmp_path / "backup"), tmp_path / "home/config/seal-edge/config.yaml"
    assert "1 damaged" in backup("verify", exit_code=3).stdout
    assert "1 damaged" in backup("verify", "--config", named, exit_code=3).stdout
    shutil.rmtree(tmp_path / "backup/archive")
    assert f"the archive is not at {tmp_path / 'backup/archive'}" in backup.fails("verify")


@pytest.mark.parametrize(
    ("names_data", "has_archive", "archive"),
    [(False, False, "disk"), (False, True, "other/archive"), (True, False, "other/archive")],
)
def test_which_archive_another_data_folder_uses(tmp_path, names_data, has_archive, archive):
    (user := tmp_path / "home/config/seal-edge").mkdir(parents=True)
    usual = f"data: {tmp_path / 'usual'}" if names_data else ""
    (user / "config.yaml").write_text(f"archive: {tmp_path / 'disk'}\n{usual}")
    (tmp_path / "other" / ("archive" if has_archive else "")).mkdir(parents=True)
    assert load_config().archive_folder == tmp_path / "disk"
    assert load_config(tmp_path / "other").archive_folder == tmp_path / archive


def test_an_older_database_never_replaces_a_newer_backup(survey, lab, tmp_path):
    survey("backup", backup := tmp_path / "backup")
    lab("restore", backup)
    survey("run", make_card(tmp_path / "Kivi", 2))
    with reviewing(survey) as aino:
        sightings.set_aside(aino, seen(aino, 14), "not a seal")
    survey("shift-clock", 1, "+1h")
    survey("backup", backup)
    assert "has 2 decisions and 2 photos that this data folder lacks" in lab.fails("backup", backup)
    lab("merge", backup)
    lab("backup", backup)
    assert Edge(backup).results() == survey.results()


def test_moves_that_are_cut_short_lose_no_photo(edge, lab, tmp_path, monkeypatch):
    edge("run", make_card(tmp_path / "Kivi"))
    edge("backup", backup := tmp_path / "backup")
    move = Archive.move

    def cut_short(archive, moves):
        move(archive, dict(list(moves.items())[:2]))
        raise OSError("the power is cut")

    for station in ("Luoto", "Saari"):
        with monkeypatch.context() as patch:
            patch.setattr(Archive, "move", cut_short)
            edge.fails("assign", 1, station)
        assert edge.cards()[0]["safe_to_wipe"]
        assert "3 sound" in edge("verify").stdout
        edge("assign", 1, station)
        with monkeypatch.context() as patch:
            patch.setattr(Archive, "move", cut_short)
            edge.fails("backup", backup)
        assert "3 copied" in Edge(tmp_path / station)("restore", backup).stdout
    (backup / ".snapshot-killed").mkdir()
    (backup / ".snapshot-killed/in-use.lock").touch()
    assert "3 there already" in edge("backup", backup).stdout
    assert (Edge(backup).archived(), list(backup.glob(".snap*"))) == (edge.archived(), [])


def test_a_backup_forgets_a_setting_that_was_taken_back(edge, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 1))
    for choice, named in ((default_folder("hardnet"), True), ("--default=hardnet", False)):
        edge("use", choice)
        edge("backup", tmp_path / "backup")
        assert ("hardnet" in (tmp_path / "backup/config.yaml").read_text()) == named


def test_a_later_merge_takes_one_sides_corrections_and_reports_both(edge, lab, tmp_path):
    edge("run", make_card(tmp_path / "Kivi"))
    edge("backup", tmp_path / "older")
    lab("merge", edge.data)
    edge("assign", 1, "Luoto")
    edge("shift-clock", 1, "+12h", "--from", "IMG_0002.JPG")
    lab("merge", edge.data, tmp_path / "older")
    assert (lab.results(), lab.archived()) == (edge.results(), edge.archived())
    lab("assign", 1, "--survey")
    edge("merge", lab.data)
    assert edge.cards()[0]["kind"] == "survey"
    lab("assign", 1, "Saari")
    assert lab("merge", edge.data).stdout.endswith("nothing new\n")
    edge("shift-clock", 1, "0")
    edge("assign", 1, "Niemi")
    assert "another station there" in lab("merge", edge.data).stdout
    assert lab.sql("SELECT station, max(clock_shift) FROM photos") == [("Saari", 0)]


def test_a_merge_that_is_cut_short_still_joins_two_individuals(survey, lab, monkeypatch):
    with reviewing(survey) as aino:
        for photo, name in ((2, "Kaisla"), (6, "Lumi")):
            sightings.confirm(aino, seen(aino, photo), individual(aino, name))
    lab("merge", survey.data)
    with reviewing(lab) as boris:
        sightings.confirm(boris, seen(boris, 12), individual(boris, "Kaisla"))
    with reviewing(survey) as aino:
        individuals.merge(aino, individual(aino, "Kaisla"), individual(aino, "Lumi"))
    with monkeypatch.context() as patch:
        patch.setattr(Merge, "_take_import", Mock(side_effect=OSError("the power is cut")))
        lab.fails("merge", survey.data)
    lab("merge", survey.data)
    assert lab.column(
        "SELECT DISTINCT confirmed_individual FROM seals WHERE review != 'pending'"
    ) == ["Lumi"]


def test_a_damaged_or_half_written_photo_holds_up_no_backup(edge, workspace, lab, tmp_path):
    photo = next(make_card(tmp_path / "Kivi", 1).rglob("*.JPG"))
    whole = photo.read_bytes()
    photo.write_bytes(whole[:2000])
    copy(workspace, tmp_path / "Kivi")
    edge("backup", backup := tmp_path / "backup")
    photo.write_bytes(whole)
    copy(workspace, tmp_path / "Kivi")
    edge("backup", backup)
    lab.configure(threshold=0.5)
    lab("restore", backup)
    assert "0.5" in (lab.data / "config.yaml").read_text()
    edge("run", make_card(tmp_path / "Luoto", 1, seed=1))
    edge("backup", backup)
    next(backup.glob("archive/Luoto/*/*")).write_bytes(b"damaged")
    assert "1 there already" in lab("backup", backup).stdout
