import pytest

from edge.catalogue.details import parse_detail
from edge.catalogue.names import add_individual, find_individual, next_name
from edge.errors import EdgeError
from edge.review import individuals as deciding
from edge.review.details import annotate, edit_details
from edge.review.reviewer import ConflictError, Reviewer
from edge.store import individuals, notes
from edge.store.notes import Note
from tests.review.helpers import reviewing, seen


@pytest.fixture
def aino(workspace):
    return Reviewer(workspace.store, "Aino")


def known(reviewer, *names):
    seals = [add_individual(reviewer.store, name) for name in names]
    for seal in seals:
        seal.enrolled = True
        individuals.save_enrolment(reviewer.store, seal, [])
    return [seal.id for seal in seals]


def summary(reviewer, name):
    return next(seal for seal in individuals.summaries(reviewer.store) if seal.name == name)


def test_every_former_name_finds_its_seal(aino):
    lumi, usva = known(aino, "Lumi", "Usva")
    middle = deciding.rename(aino, lumi, "PH-014", "Lumi")
    deciding.rename(aino, lumi, "Terttu", "PH-014")
    assert summary(aino, "Terttu").aliases == ["Lumi", "PH-014"]
    with pytest.raises(EdgeError, match="taken by Terttu"):
        add_individual(aino.store, "ph-014")
    deciding.merge(aino, lumi, usva)
    assert {find_individual(aino.store, name).id for name in ("lumi", "PH-014", "Terttu")} == {usva}
    aino.undo(middle)
    assert find_individual(aino.store, "PH-014") is None


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Phs001", "Phs451", "Lumi", "KV-9000"], "Phs452"),
        (["PH-009", "ph-014"], "ph-015"),
        (["Phs999"], "Phs1000"),
        (["7", "12"], "13"),
        (["Lumi2", "Usva"], None),
    ],
)
def test_a_new_seal_takes_the_next_number(aino, names, expected):
    known(aino, *names)
    assert next_name(aino.store) == expected


def test_the_number_of_a_renamed_seal_is_not_given_again(aino):
    _, last = known(aino, "Phs001", "Phs002")
    deciding.rename(aino, last, "Terttu", "Phs002")
    assert next_name(aino.store) == "Phs003"


def test_details_are_edited_undone_and_follow_renames_and_merges(aino):
    pup, mother, twin = known(aino, "Pup", "Lumi", "Twin")
    edit_details(aino, pup, {"Sex": "F", "birth year": "2019", "mother": "lumi", "Tag": "red"})
    wrong = edit_details(aino, pup, {"sex": "male", "TAG": ""})
    assert (summary(aino, "Pup").sex, "Tag" in summary(aino, "Pup").details) == ("male", False)
    aino.undo(wrong)
    deciding.rename(aino, mother, "Terttu", "Lumi")
    edit_details(aino, twin, {"death": "3.5.2024", "sex": "male"})
    deciding.merge(aino, twin, pup)
    assert summary(aino, "Pup").details == {
        "sex": "female",
        "birth_year": "2019",
        "death": "2024-05-03",
        "mother": "Terttu",
        "Tag": "red",
    }
    query = "SELECT sex, birth_year FROM individuals WHERE id = ?"
    assert aino.store.row(query, [pup]) == {"sex": "female", "birth_year": 2019}


def test_a_stale_form_does_not_take_back_what_another_person_saved(aino):
    (lumi,) = known(aino, "Lumi")
    edit_details(aino, lumi, {"sex": "female"})
    edit_details(aino, lumi, {"sex": "", "notes": "Scar"}, seen={})
    assert summary(aino, "Lumi").details == {"sex": "female", "notes": "Scar"}
    with pytest.raises(ConflictError):
        edit_details(aino, lumi, {"sex": "male"}, seen={})


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"sex": "juvenile"}, "sex: 'juvenile' is neither female nor male"),
        ({"birth_year": "211"}, "birth year: '211' is not a year"),
        ({"mother": "LUMI"}, "its own mother"),
        ({"birth_year": "2019", "death": "2011"}, "cannot have died in 2011"),
    ],
)
def test_a_wrong_detail_is_refused_with_its_value(aino, typed, cause):
    with pytest.raises(EdgeError, match=cause):
        edit_details(aino, *known(aino, "Lumi"), typed)


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [("death", "Yes", "dead"), ("death", "alive", ""), ("birth_year", "2011,0", "2011")],
)
def test_details_are_read_as_people_type_them(field, typed, stored):
    assert parse_detail(field, typed) == stored


def test_a_sightings_note_outlives_reanalysis_and_can_be_undone(survey):
    with reviewing(survey) as aino:
        annotate(aino, seen(aino, 2).sighting, "Net mark", "Pup; moulting, pup")
        later = annotate(aino, seen(aino, 2).sighting, None, ["pup"])
    survey("reanalyse", "--all")
    with reviewing(survey) as aino:
        assert notes.by_sighting(aino.store) == {seen(aino, 2).sighting: Note("Net mark", ["pup"])}
        aino.undo(later)
        assert notes.of_sighting(aino.store, seen(aino, 2).sighting).tags == ["pup", "moulting"]
