"""Grades, views and the upkeep of candidates, on the demo's data folder."""

import numpy as np
import pytest
from PIL import Image

from edge.analysis import waiting
from edge.analysis.identities import Identities
from edge.analysis.models import Models
from edge.config import Config
from edge.describe.describer import describe_photo
from edge.render.card import save_photo
from edge.review import exemplars, sightings
from edge.store import descriptions, review
from edge.store.catalogue import Exemplar
from tests.benchmarks import grades
from tests.kit import START, real
from tests.review.helpers import individual, reviewing, seen

CARD = "Demo-bay/DCIM/100MEDIA"
OF_PHOTO = "FROM seals WHERE source_path LIKE '%IMG_00' || ? || '.JPG'"


@pytest.fixture
def aino(survey):
    with reviewing(survey) as reviewer:
        yield reviewer


@pytest.fixture
def matched(monkeypatch):
    """The ids of the sightings that are matched from now on."""
    ids, match = [], Identities._match
    monkeypatch.setattr(
        Identities,
        "_match",
        lambda self, sighting: ids.append(sighting.id) or match(self, sighting),
    )
    return ids


def test_a_confirmation_touches_only_the_sightings_that_it_affects(
    survey, aino, matched, monkeypatch
):
    monkeypatch.setattr(waiting, "_FEW", -9)  # as if thousands were waiting
    first, later = seen(aino, 12), seen(aino, 16)
    sightings.confirm_new(aino, first, "Vieras")
    survey("retry")
    assert set(matched) == {first.sighting, later.sighting}
    assert survey.sql(f"SELECT best_candidate, verdict {OF_PHOTO}", "16") == [
        ("Vieras", "likely known")
    ]


def test_a_sighting_is_never_matched_against_its_own_frames(survey, aino):
    query = f"SELECT best_candidate, candidate_score {OF_PHOTO}"
    ((name, score),) = survey.sql(query, "02")
    wrong = sightings.confirm_new(aino, seen(aino, 2), "Erehdys")
    for _ in range(2):
        survey("retry")
        assert survey.sql(query, "02") == [(name, pytest.approx(score, abs=0.02))]
        wrong = wrong and aino.undo(wrong) and None


def test_a_confirmation_stores_the_view_and_a_person_can_correct_it(survey, aino):
    sighting_id = seen(aino, 2).sighting
    (shown,) = survey.column(
        """SELECT view FROM matches JOIN catalogue_photos ON id = catalogue_photo_id
        WHERE sighting_id = ? AND rank = 1""",
        sighting_id,
    )
    assert shown in ("left", "right")
    assert (
        survey.column("SELECT body_view FROM poses WHERE sighting_id = ?", sighting_id)[0] == shown
    )
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
    joined = "SELECT DISTINCT view FROM catalogue_photos WHERE enrolled_as IS NULL"
    assert survey.column(f"SELECT view {OF_PHOTO}", "02") == survey.column(joined) == [shown]
    sightings.set_view(aino, seen(aino, 2), "back")
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
    assert survey.column(f"SELECT view {OF_PHOTO}", "02") == survey.column(joined) == ["back"]


def test_likely_new_says_how_many_known_seals_lack_its_view(survey, aino, monkeypatch):
    monkeypatch.setattr(waiting, "_FEW", -9)
    query = f"SELECT verdict, reason {OF_PHOTO}"
    assert survey.sql(query, "12") == [("likely new", None)]
    for photo in (12, 2):
        sightings.set_view(aino, seen(aino, photo), "left")
    survey("retry")
    assert survey.sql(query, "12") == [("likely new", "of 6 known seals, 6 have no left view")]
    sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
    survey("retry")
    assert survey.sql(query, "12") == [("likely new", "of 6 known seals, 5 have no left view")]


def test_a_seal_that_cannot_be_identified_counts_but_needs_no_decision(
    survey, aino, demo, tmp_path
):
    pending = review.count_pending(aino.store)
    Image.open(demo / CARD / "IMG_0002.JPG").reduce(12).save(tmp_path / "far.jpg", quality=95)
    survey("run", tmp_path / "far.jpg")
    assert survey.sql(
        """SELECT seal_count, quality, seals.verdict, seals.reason, best_candidate, provisional
        FROM seals JOIN photos ON photos.id = photo_id JOIN sightings ON sightings.id = sighting_id
        WHERE seals.source_path LIKE '%far.jpg'"""
    ) == [(1, "unidentifiable", "cannot tell", "too small", None, None)]
    assert review.count_pending(aino.store) == pending


def test_a_distant_seal_is_graded_without_reading_its_photo(tmp_path):
    outline = np.array([[0, 0], [50, 0], [50, 15], [0, 15]])
    describer = Models.of(Config()).make_describer()
    (seal,) = describe_photo(describer, tmp_path / "absent.jpg", [(0, outline)])
    assert (seal.declined, seal.grade < 0.1) == ("too small", True)


def test_descriptors_are_dropped_once_decided_and_made_again_when_needed(
    survey, aino, demo, tmp_path, monkeypatch
):
    monkeypatch.setattr(descriptions, "_NEWEST_KEPT", 0)
    before, sighting_id = survey.results(), seen(aino, 6).sighting
    kept = f"poses WHERE features IS NOT NULL AND sighting_id = {sighting_id}"
    decision = sightings.set_aside(aino, seen(aino, 6), "cannot tell")
    survey("retry")
    assert survey.count(kept) == 0
    of_known = "SELECT count(features), count(*) FROM poses WHERE sighting_id = ?"
    assert survey.sql(of_known, seen(aino, 2).sighting) == [(1, 3)]
    aino.undo(decision)
    survey("retry")
    assert (survey.count(kept), survey.results()) == (1, before)

    sightings.confirm(aino, seen(aino, 6), individual(aino, "Lumi"))
    survey("retry")
    assert survey.count(kept) == 0
    moved = np.roll(Image.open(demo / CARD / "IMG_0007.JPG"), 60, axis=1)
    save_photo(tmp_path / "Demo-bay/late.jpg", moved, START.replace(day=18, hour=10, minute=15))
    survey("run", tmp_path / "Demo-bay", "--station", "Demo-bay")
    assert survey.column("SELECT sighting_id FROM seals WHERE source_path LIKE '%late.jpg'") == [
        sighting_id
    ]


def test_a_run_by_another_method_leaves_earlier_descriptors_alone(survey, demo, tmp_path, matched):
    stored = """SELECT id, method_id, features FROM poses
        UNION SELECT photo_id, method_id, features FROM catalogue_descriptions"""
    before, earlier = set(survey.sql(stored)), survey.column("SELECT id FROM sightings")
    Image.open(demo / CARD / "IMG_0002.JPG").save(tmp_path / "again.jpg", quality=90)
    survey("run", tmp_path / "again.jpg", "--method", "hotspotter")
    best = "SELECT best_candidate FROM seals WHERE source_path LIKE '%again.jpg'"
    assert survey.column(best) == ["Kaisla"]
    survey("retry")
    assert before <= set(survey.sql(stored))
    assert (survey.column(best), set(matched) & set(earlier)) == (["Kaisla"], set())
    assert survey.count("(SELECT DISTINCT method_id FROM poses)") == 1


def test_the_catalogue_keeps_few_frames_of_a_view_and_undo_brings_one_back(
    survey, aino, monkeypatch
):
    monkeypatch.setattr(exemplars, "MOST_OF_A_VIEW", 1)
    joined = "SELECT sha256 FROM catalogue_photos WHERE enrolled_as IS NULL"
    for photo in (12, 16):
        sightings.set_view(aino, seen(aino, photo), "left")
    survey.sql("UPDATE poses SET grade = 0.5 WHERE sighting_id = ?", seen(aino, 12).sighting)
    sightings.confirm_new(aino, seen(aino, 12), "Vieras")
    poorer = survey.column(joined)
    better = sightings.confirm(aino, seen(aino, 16), individual(aino, "Vieras"))
    assert len(survey.column(joined)) == len(poorer) == 1
    assert survey.column(joined) != poorer
    aino.undo(better)
    assert survey.column(joined) == poorer


def test_the_kept_frames_are_spread_over_days_and_years():
    days = ["2025-05-01"] * 8 + ["2025-05-09", "2026-05-01"]
    frames = [
        Exemplar(str(place), 0, "", place // 3, day, "left", 0.9 - 0.2 * (place > 7), None)
        for place, day in enumerate(days)
    ]
    kept = exemplars.best_and_most_varied(frames)
    assert (len(kept), {frame.taken_at for frame in kept}) == (6, set(days))


@pytest.mark.parametrize("spoil", grades.SPOILS, ids=lambda spoil: spoil.__name__)
def test_a_badly_spoiled_real_seal_is_not_graded_good(spoil):
    _, photos = grades.read(real("reid/harbour-seal/database"))
    clear = [photo for photo in photos[14:17] if grades.describe(photo).grade >= 0.8]
    rng = np.random.default_rng(0)
    spoiled = [grades.describe(grades.spoiled(photo, [spoil], 0.9, rng)) for photo in clear]
    assert clear
    assert all(seal.grade < 0.8 and seal.flaw for seal in spoiled)
