import csv
import re
import shutil

import pytest

import edge as api
from tests.catalogue.test_enrolment import lab
from tests.kit import Edge
from tests.review.helpers import reviewing, seen


@pytest.fixture(scope="module")
def muddled(demo, tmp_path_factory):
    """Usva is there twice, a photo of Lumi lies among Aalto's, and two photos need a pick."""
    root = tmp_path_factory.mktemp("muddled")
    photos = {
        f"{name}/{year}.jpg": f"{name}-{year}"
        for name in ("Aalto", "Lumi")
        for year in (2024, 2025)
    } | {"Aalto/stray.jpg": "IMG_0006", "Usva/a.jpg": "Usva-2024", "Twin/b.jpg": "Usva-2025"}
    photos |= {"Pair/two.jpg": "IMG_0009", "Empty/none.jpg": "IMG_0001"}
    Edge(root / "data")("enroll", lab(root / "lab", demo, photos), exit_code=3)
    return root


@pytest.fixture
def data(muddled, edge):
    shutil.copytree(muddled / "data", edge.data)
    with api.open(edge.data) as opened:
        yield opened


def files(data, name):
    return sorted(photo.source_path.rpartition("/")[2] for photo in data.catalogue.photos(name))


def doubts(data):
    return [(doubt.kind, *doubt.names) for doubt in data.catalogue.doubts()]


def test_doubts_stand_until_a_person_decides_and_return_with_undo(data):
    standing = [("duplicate", "Twin", "Usva"), ("misfiled", "Aalto", "Lumi")]
    assert doubts(data) == standing
    stray = data.catalogue.doubts()[1].photo
    assert stray.source_path.endswith("stray.jpg")
    for duplicate, misfiled in (
        (data.catalogue.merge, lambda: data.catalogue.move_photo(stray.id, "Lumi", "Aino")),
        (data.catalogue.keep_apart, lambda: data.catalogue.remove_photo(stray.id, "Aino")),
    ):
        made = duplicate("Twin", "Usva", "Aino"), misfiled()
        assert (doubts(data), files(data, "Aalto")) == ([], ["2024.jpg", "2025.jpg"])
        for decision in made:
            data.undo(decision, by="Aino")
        assert doubts(data) == standing


def test_a_pick_enrols_that_seal_and_undo_makes_it_wait_again(data, edge):
    empty, pair = data.catalogue.waiting()
    assert (len(empty.outlines), len(pair.outlines)) == (0, 2)
    said = edge("catalogue", "pick", pair.id, 2, "--by", "Aino").stdout
    (photo,) = data.catalogue.photos("Pair")
    assert photo.points.tolist() == pair.outlines[1].tolist()
    edge("catalogue", "pick", empty.id, 0)
    assert data.catalogue.waiting() == []
    edge("catalogue", *re.search(r"undo \d+", said)[0].split())
    assert (files(data, "Pair"), data.catalogue.waiting()) == ([], [pair])
    assert "has no seal 3" in edge.fails("catalogue", "pick", pair.id, 3)


def test_a_removed_photo_stays_out_when_its_folder_is_enrolled_again(data, edge, muddled):
    photo = data.catalogue.photos("Usva")[0]
    edge("catalogue", "view", photo.id, "Vasen")
    assert "Missing views: right, belly, back" in edge("catalogue", "show", "usva").stdout
    data.undo(data.catalogue.history("Usva")[0].id, by="Aino")
    assert data.catalogue.photos("Usva")[0].view == "unknown"
    edge("catalogue", "remove", photo.id)
    assert "a person has removed it" in edge("enroll", muddled / "lab", exit_code=3).stderr
    assert files(data, "Usva") == []


def test_a_confirmed_frame_is_removed_by_itself_but_moves_with_its_sighting(survey):
    with reviewing(survey) as aino:
        sighting = seen(aino, 6).sighting
    with api.open(survey.data) as data:

        def frames(name):
            return [photo.id for photo in data.catalogue.photos(name) if not photo.enrolled_as]

        def confirmed():
            return next(found.individual for found in data.sightings() if found.id == sighting)

        data.confirm(sighting, "Usva", by="Aino")
        first, *others = frames("Usva")
        removal = data.catalogue.remove_photo(first, "Aino")
        assert (frames("Usva"), confirmed()) == (others, "Usva")
        data.undo(removal, by="Aino")
        data.catalogue.move_photo(frames("Usva")[0], "Lumi", "Aino")
        assert (frames("Usva"), len(frames("Lumi")), confirmed()) == ([], 1 + len(others), "Lumi")


def test_every_edit_goes_through_a_merge_and_a_backup(data, edge, muddled, tmp_path):
    other = Edge(shutil.copytree(muddled / "data", tmp_path / "other"))
    data.catalogue.pick(data.catalogue.waiting()[1].id, 1, "Aino", name="Phs001", new=True)
    data.catalogue.remove_photo(data.catalogue.photos("Lumi")[0].id, "Aino")
    data.catalogue.move_photo(data.catalogue.doubts()[-1].photo.id, "Lumi", "Aino")
    data.catalogue.keep_apart("Twin", "Usva", "Aino")
    edge("catalogue", "edit", "Usva", "sex=f", "Flipper tag=red 31")
    edge("backup", tmp_path / "disk")
    (restored := Edge(tmp_path / "restored"))("restore", tmp_path / "disk")
    fresh = Edge(tmp_path / "fresh")
    for folder in (other, fresh):
        folder("merge", edge.data)
    edge("merge", muddled / "data")

    def state(folder):
        with api.open(folder.data) as opened:
            seals = opened.catalogue.individuals()
            waiting = [photo.individual for photo in opened.catalogue.waiting()]
            kept = {seal.name: (seal.details, files(opened, seal.name)) for seal in seals}
            return kept, waiting, ("duplicate", "Twin", "Usva") in doubts(opened)

    kept, *rest = state(edge)
    assert kept["Usva"][0] == {"sex": "female", "Flipper tag": "red 31"}
    assert (kept["Phs001"][1], len(kept["Lumi"][1]), rest) == (["two.jpg"], 2, [["Empty"], False])
    assert [state(folder) for folder in (other, fresh, restored)] == [(kept, *rest)] * 3


def test_a_partners_catalogue_is_compared_without_changing_ours(data, edge, demo, tmp_path):
    source = lab(
        tmp_path / "ladoga", demo, {"LA-001_R.jpg": "IMG_0007", "LA-002_R.jpg": "Pisara-2024"}
    )
    tables = ("individuals", "catalogue_photos", "named_photos", "originals", "decisions")
    before = [edge.sql(f"SELECT * FROM {table}") for table in tables], edge.archived()
    said = edge("catalogue", "compare", source, "--output", tmp_path / "out").stdout
    assert ([edge.sql(f"SELECT * FROM {table}") for table in tables], edge.archived()) == before
    assert "Of their 2 individuals, 1 likely shared" in said
    rows = list(csv.DictReader((tmp_path / "out/shared.csv").open(encoding="utf-8-sig")))
    (row,) = (row for row in rows if (row["theirs"], row["ours"]) == ("LA-001", "Lumi"))
    assert int(row["keypoints"]) > 20
    assert (tmp_path / "out" / row["picture"]).stat().st_size > 10_000
