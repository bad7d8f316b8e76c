import shutil

import pytest

from edge.review import individuals, sightings
from tests.kit import Edge, contents, make_card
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
    for copy, command in (
        (lab, lambda: lab("merge", edge.data)),
        (Edge(tmp_path / "backup"), lambda: edge("backup", tmp_path / "backup")),
    ):
        command()
        victim = copy.data / "archive" / copy.archived()[0]
        whole = victim.read_bytes()
        victim.write_bytes(whole[:-1] + b"?")
        copy("verify", exit_code=3)
        command()
        assert victim.read_bytes() == whole
