import csv
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from edge.errors import EdgeError
from edge.render.card import save_photo
from edge.review import individuals, photos, sightings
from edge.review.reviewer import ConflictError, Reviewer
from tests.kit import START
from tests.review.helpers import individual, reviewing, seen

CARD = "Demo-bay/DCIM/100MEDIA"


@pytest.fixture
def aino(survey):
    with reviewing(survey) as reviewer:
        yield reviewer


def pixels(demo, number):
    return np.asarray(Image.open(demo / CARD / f"IMG_{number:04}.JPG"))


def test_a_confirmed_sighting_joins_the_catalogue_until_it_is_undone(survey, aino):
    before = survey.results()
    decision = sightings.confirm_new(aino, seen(aino, 12), "Vieras")
    survey("reanalyse")
    assert survey.sql(
        "SELECT confirmed_individual, best_candidate, verdict FROM seals WHERE source_path LIKE"
        " '%16.JPG'"
    ) == [(None, "Vieras", "likely known")]
    aino.undo(decision)
    survey("reanalyse")
    assert survey.results() == before
    assert survey.count("individuals WHERE name_key = 'vieras'") == 0
    assert survey.sql("SELECT made_by, undone_by FROM decisions") == [("Aino", "Aino")]


def test_a_later_decision_replaces_an_earlier_one_and_undo_brings_it_back(survey, aino):
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kivi"))
    first = survey.results()
    second = sightings.set_aside(aino, seen(aino, 2), "not a seal")
    assert (survey.count("catalogue_photos"), survey.count("photos WHERE seal_count > 0")) == (
        12,
        7,
    )
    aino.undo(second)
    assert survey.results() == first
    assert survey.count("photos WHERE model_count != seal_count") == 0


def test_two_reviewers_do_not_overwrite_each_other_unseen(aino):
    on_both_screens = seen(aino, 2)
    sightings.confirm(aino, on_both_screens, individual(aino, "Kaisla"))
    with pytest.raises(ConflictError, match=r"Aino has just decided.*Kaisla"):
        sightings.set_aside(Reviewer(aino.store, "Boris"), on_both_screens, "not a seal")


def test_one_individual_is_never_two_seals_in_a_frame(survey, aino):
    sightings.confirm(aino, seen(aino, 9, 0), individual(aino, "Aalto"))
    with pytest.raises(EdgeError, match="two seals at once"):
        sightings.confirm(aino, seen(aino, 9, 1), individual(aino, "Aalto"))
    sightings.confirm(aino, seen(aino, 9, 1), individual(aino, "Pisara"))
    with pytest.raises(EdgeError, match="two seals at once"):
        individuals.merge(aino, individual(aino, "Aalto"), individual(aino, "Pisara"))
    with pytest.raises(EdgeError, match="same frame"):
        sightings.join(aino, seen(aino, 9, 0), seen(aino, 9, 1))
    assert survey.count("decisions") == 2


def test_frames_that_join_a_confirmed_sighting_stay_proposed(survey, aino, demo, tmp_path):
    sightings.confirm(aino, seen(aino, 6), individual(aino, "Lumi"))
    save_photo(
        tmp_path / "Demo-bay/late.jpg", pixels(demo, 7), START.replace(day=18, hour=10, minute=15)
    )
    survey("run", tmp_path / "Demo-bay", "--station", "Demo-bay")
    same = "SELECT confirmed_individual FROM seals WHERE sighting_id = ? ORDER BY taken_at"
    assert survey.column(same, seen(aino, 6).sighting) == ["Lumi", "Lumi", None]
    survey("report", "--output", tmp_path / "csv")
    with (tmp_path / "csv/sightings.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    (row,) = (row for row in rows if row["confirmed_individual"] == "Lumi")
    assert (row["review"], row["frames"], row["proposed_individual"]) == ("confirmed", "3", "")
    assert survey.count("sightings WHERE review = 'confirmed' AND needs_decision") == 1
    assert {row["proposed_individual"] for row in rows if row["verdict"] == "likely new"} == {""}


def test_another_seal_on_the_same_stone_starts_a_new_sighting(edge, demo, tmp_path):
    for step, number in enumerate((2, 3, 6, 7)):
        save_photo(
            tmp_path / f"Kivi/{step}.jpg",
            pixels(demo, number),
            START + timedelta(minutes=40 + 10 * step),
        )
    edge("run", tmp_path / "Kivi")
    assert edge.column("SELECT frames FROM sightings") == [2, 2]
    edge("assign", 1, "--survey")
    assert edge.column("SELECT frames FROM sightings") == [1] * 4


def test_sightings_can_be_joined_and_split_and_stay_so(survey, aino):
    frames = "SELECT frames FROM sightings WHERE first_at < '2026-05-18T11' ORDER BY first_at"
    sightings.join(aino, seen(aino, 2), seen(aino, 6))
    survey("assign", 1, "Moved")
    assert survey.column(frames) == [5]
    (later,) = survey.column("SELECT detection_id FROM seals WHERE source_path LIKE '%0006.JPG'")
    split = sightings.split(aino, seen(aino, 2), later)
    assert survey.column(frames) == [3, 2]
    aino.undo(split)
    assert survey.column(frames) == [5]


def test_rename_merge_and_split_are_undone_in_any_order(survey, aino):
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
    before = survey.results()
    kaisla, kivi = individual(aino, "Kaisla"), individual(aino, "Kivi")
    made = [individuals.merge(aino, kaisla, kivi), individuals.rename(aino, kivi, "Yksi", "Kivi")]
    assert survey.column(
        "SELECT DISTINCT confirmed_individual FROM seals WHERE review = 'confirmed'"
    ) == ["Yksi"]
    assert individual(aino, "kaisla") == kivi
    with pytest.raises(EdgeError, match="taken by Lumi"):
        individuals.rename(aino, kivi, "LUMI", "Yksi")
    enrolled = survey.column("SELECT id FROM catalogue_photos WHERE enrolled_as = ?", kaisla)
    made.append(individuals.split(aino, kivi, "Kaksi", [seen(aino, 2).sighting], enrolled))
    names = [name for name, _ in survey.results()["catalogue"]]
    assert (names.count("Yksi"), names.count("Kaksi")) == (2, 3)
    for decision in made:
        aino.undo(decision)
    assert survey.results() == before


def test_a_count_and_a_missed_seal_change_the_totals(survey, aino):
    total = "SELECT sum(photos * seal_count) FROM hourly_totals"
    counted = photos.correct_count(aino, 2, 4, seen=1)
    missed = photos.mark_missed(
        aino, 1, 0, np.array([(100, 700), (400, 650), (420, 800), (120, 820)])
    )
    survey("reanalyse", "--all")
    assert (survey.column(total), survey.count("seals"), survey.count("sightings")) == (
        [12 + 3 + 1],
        13,
        8,
    )
    with pytest.raises(ConflictError, match="just become 4"):
        photos.correct_count(aino, 2, 2, seen=1)
    aino.undo(counted)
    aino.undo(missed)
    assert (survey.column(total), survey.count("detections"), survey.count("sightings")) == (
        [12],
        12,
        7,
    )


def test_decisions_outlast_a_model_that_finds_nothing(survey, aino):
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
    sightings.set_aside(aino, seen(aino, 6), "not a seal")
    before = survey.results()
    survey("reanalyse", "--threshold", 1)
    assert survey.sql("SELECT confirmed_individual, count(*) FROM seals GROUP BY 1") == [
        ("Kaisla", 3)
    ]
    survey("reanalyse")
    assert survey.results() == before


def test_a_recurring_stone_takes_one_decision_and_hides_no_seal(survey, aino, demo, tmp_path):
    def card(name, days):
        for day, number in days.items():
            dimmed = (pixels(demo, number) * (1 - day / 40)).astype(np.uint8)
            save_photo(tmp_path / name / f"{day}.jpg", dimmed, START + timedelta(days=day))
        survey("run", tmp_path / name, "--station", "Luoto")

    counts = "SELECT seal_count FROM photos WHERE station = 'Luoto' ORDER BY taken_at"
    card("first", {1: 2, 2: 3, 3: 4})  # one unmoving shape stands in for the stone
    assert survey.count("static_objects WHERE last_day > first_day") == 1
    assert survey.column(counts) == [1, 1, 1]
    stone = photos.dismiss_stone(
        aino, survey.column("SELECT min(detection_id) FROM seals WHERE station = 'Luoto'")[0]
    )
    card("second", {4: 3, 5: 6})  # the stone again, and then a seal in its place
    assert survey.column(counts) == [0, 0, 0, 0, 1]
    assert survey.count("seals WHERE station = 'Demo-bay'") == 12
    aino.undo(stone)
    assert survey.column(counts) == [1] * 5


def test_accepting_one_stranger_twice_makes_one_individual(survey, aino):
    (stranger,) = survey.column("SELECT min(id) FROM individuals WHERE provisional")
    first, second = seen(aino, 12), seen(aino, 16)
    sightings.confirm(aino, first, stranger, beside=second.last_detection)
    sightings.confirm(aino, second, stranger, beside=first.last_detection)
    assert len(survey.column("SELECT DISTINCT individual_id FROM effective_decisions")) == 1


def test_a_corrected_new_seal_leaves_no_individual(survey, aino):
    sightings.confirm_new(aino, seen(aino, 2), "Vieras")
    correction = sightings.confirm(aino, seen(aino, 2), individual(aino, "Kivi"))
    assert survey.count("individuals WHERE name_key = 'vieras'") == 0
    aino.undo(correction)
    assert survey.count("seals WHERE confirmed_individual = 'Vieras'") == 3


def test_undoing_a_split_keeps_two_confirmed_individuals_apart(survey, aino):
    sightings.join(aino, seen(aino, 2), seen(aino, 6))
    split = sightings.split(aino, seen(aino, 2), seen(aino, 2).last_detection)
    for photo, name in ((2, "Kaisla"), (7, "Kivi")):
        sightings.confirm(aino, seen(aino, photo), individual(aino, name))
    aino.undo(split)
    assert survey.count("sightings WHERE individual_id") == 2


def test_a_dismissed_frame_stays_dismissed_when_its_sighting_is_confirmed(survey, aino):
    photos.dismiss(aino, seen(aino, 2).last_detection)
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kivi"))
    assert survey.count("effective_decisions WHERE individual_id") == 2
    assert survey.column("SELECT frames FROM sightings WHERE individual_id") == [2]


def test_only_one_haul_out_can_be_joined(survey, aino):
    with pytest.raises(EdgeError, match="within 12 hours"):
        sightings.join(aino, seen(aino, 12), seen(aino, 16))
    sightings.confirm(aino, seen(aino, 6), individual(aino, "Lumi"))
    with pytest.raises(EdgeError, match="different individuals"):
        sightings.join(aino, seen(aino, 2), seen(aino, 6))  # a sure match of Kaisla
    assert survey.count("decisions") == 1
