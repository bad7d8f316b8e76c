import shutil

import numpy as np
import pytest

from edge.review import individuals, photos, sightings
from tests.kit import Edge
from tests.review.helpers import individual, reviewing, seen

STATE = "SELECT DISTINCT review, confirmed_individual FROM seals WHERE photo_id = 2"


@pytest.fixture
def lab(survey, tmp_path):
    return Edge(shutil.copytree(survey.data, tmp_path / "lab"))


def decide(edge, who, what, photo=2, seal=0):
    with reviewing(edge, who) as reviewer:
        shown = seen(reviewer, photo, seal)
        if what in ("not a seal", "cannot tell"):
            return sightings.set_aside(reviewer, shown, what)
        return sightings.confirm_as(reviewer, shown, what, new=False)


def merge(into, other):
    """The disagreements that it reports."""
    return [line for line in into("merge", other.data).stdout.splitlines() if "Disagree" in line]


@pytest.mark.parametrize("later", ["Kivi", "not a seal", "cannot tell"])
def test_a_disagreement_is_reported_once_and_goes_back_to_review(survey, lab, tmp_path, later):
    decide(survey, "Aino", "Vieras")
    decide(lab, "Boris", later)
    survey_before = Edge(shutil.copytree(survey.data, tmp_path / "before"))
    for into, other in ((survey, lab), (lab, survey_before)):
        (line,) = merge(into, other)
        assert all(word in line for word in ("Aino", "Vieras", "Boris", later))
        assert into.sql(STATE) == [("pending", None)]
        assert into.count("catalogue_photos") == 12
        assert into.count("individuals WHERE name_key = 'vieras'") == 1
    assert merge(survey, lab) == []
    assert survey.results() == lab.results()

    decide(survey, "Aino", "Vieras")
    assert merge(lab, survey) == []
    for edge in (survey, lab):
        assert (edge.sql(STATE), edge.count("disagreements")) == ([("confirmed", "Vieras")], 0)


def test_agreeing_or_knowingly_correcting_is_no_disagreement(survey, lab):
    decide(survey, "Aino", "Kaisla")
    decide(lab, "Boris", "Lumi")
    decide(lab, "Boris", "Kaisla")
    assert (merge(lab, survey), lab.sql(STATE)) == ([], [("confirmed", "Kaisla")])
    decide(lab, "Boris", "Kivi")
    assert (merge(survey, lab), survey.sql(STATE)) == ([], [("confirmed", "Kivi")])


def test_a_third_machine_gets_the_disagreement_and_undoing_ends_it(survey, lab, tmp_path):
    decide(survey, "Aino", "Kaisla")
    mistake = decide(lab, "Boris", "Kivi")
    merge(lab, survey)
    third = Edge(tmp_path / "third")
    assert (len(merge(third, lab)), third.sql(STATE)) == (1, [("pending", None)])
    with reviewing(lab) as boris:
        boris.undo(mistake)
    assert (merge(third, lab), third.sql(STATE)) == ([], [("confirmed", "Kaisla")])


def test_counts_views_names_and_marked_seals_can_disagree_too(survey, lab):
    outline = np.array([(100, 700), (400, 650), (420, 800), (120, 820)])
    sides = ((survey, 3, "left", "Paasi", 0), (lab, 4, "right", "Luoto", 1))
    for edge, count, view, name, seal in sides:
        with reviewing(edge) as reviewer:
            photos.correct_count(reviewer, 2, count, seen=1)
            sightings.set_view(reviewer, seen(reviewer, 6), view)
            individuals.rename(reviewer, individual(reviewer, "Kivi"), name, "Kivi")
            photos.mark_missed(reviewer, 1, 0, outline)
            if edge is lab:
                photos.dismiss(reviewer, edge.column("SELECT max(id) FROM detections")[0])
        decide(edge, "Aino", "Aalto", photo=9, seal=seal)  # two seals of one frame
    assert len(merge(survey, lab)) == 5
    assert survey.column("SELECT seal_count FROM photos WHERE id <= 2 ORDER BY id") == [1, 1]
    assert survey.count("seals WHERE review != 'pending'") == 0
    assert survey.column("SELECT view FROM seals WHERE photo_id = 6") == ["unknown"]
    with survey.serving("serve") as server:
        assert "5 disagreements" in server.fetch("/review")[1]
        assert server.fetch("/history")[1].count(" decided ") == 5
        (sighting,) = survey.column("SELECT DISTINCT sighting_id FROM seals WHERE photo_id = 6")
        shown = server.api(f"/sightings/{sighting}")[1]["sighting"]
        assert "'right'" in shown["disagreements"][0]
    with reviewing(survey) as aino:
        photos.correct_count(aino, 2, 3, seen=1)
        individuals.rename(aino, individual(aino, "Kivi"), "Paasi", "Luoto")
    assert survey.count("disagreements WHERE sha256 = ''") == 0
    assert survey.column("SELECT seal_count FROM photos WHERE id = 2") == [3]
