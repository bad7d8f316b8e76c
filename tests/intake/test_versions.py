"""A JPEG that an editor has given a rating is the same photo."""

import shutil
from datetime import timedelta

import pytest

from edge.render.card import save_photo
from tests.kit import START, Edge, copy, ground, make_card
from tests.media.files import add_rating
from tests.store.write_release import RELEASES

FIRST = "DCIM/100MEDIA/IMG_0001.JPG"
REVIEWS = "SELECT photo_id, review, confirmed_individual FROM seals ORDER BY detection_id"


@pytest.mark.parametrize("start", [START, None])
def test_both_files_are_archived_and_either_keeps_the_card_unsafe(edge, workspace, tmp_path, start):
    card = make_card(tmp_path / "card", 2, start=start)
    copy(workspace, card)
    before = (card / FIRST).read_bytes()
    add_rating(card / FIRST)
    copy(workspace, card)
    archived = {(edge.data / "archive" / name).read_bytes(): name for name in edge.archived()}
    assert (edge.count("photos"), len(archived), before in archived) == (2, 3, True)
    assert (edge.cards()[-1]["safe_to_wipe"], edge.cards()[-1]["versions"]) == (True, 1)
    (edge.data / "archive" / archived[(card / FIRST).read_bytes()]).unlink()
    assert not edge.cards()[-1]["safe_to_wipe"]


def test_a_camera_that_repeats_a_frame_has_taken_two_photos(edge, workspace, tmp_path):
    for place, time in enumerate((START, START + timedelta(seconds=1), None)):
        save_photo(tmp_path / f"card/{place}.jpg", ground(0), time)
    copy(workspace, tmp_path / "card")
    assert edge.count("photos") == 3


def test_a_date_that_an_editor_adds_reaches_the_photo(edge, workspace, tmp_path):
    copy(workspace, make_card(tmp_path / "card", 1, start=None))
    copy(workspace, make_card(tmp_path / "card", 1))
    edge("run", tmp_path / "card")
    assert edge.column("SELECT taken_at FROM photos") == [START.isoformat()]


def test_a_photo_of_schema_1_keeps_its_review_here_and_in_a_merge(edge, tmp_path):
    shutil.copytree(RELEASES / "schema-1/data", edge.data)
    edge("status")
    reviews, photos = edge.sql(REVIEWS), edge.count("photos")
    (path,) = edge.column(
        """SELECT path FROM seals JOIN photos ON photos.id = photo_id JOIN originals USING (sha256)
        WHERE review = 'confirmed' LIMIT 1"""
    )
    (tmp_path / "rated").mkdir()
    add_rating(shutil.copyfile(edge.data / "archive" / path.decode(), tmp_path / "rated/a.jpg"))
    lab = Edge(tmp_path / "lab")
    lab("run", tmp_path / "rated")
    lab("merge", edge.data)
    edge("run", tmp_path / "rated")
    assert (edge.sql(REVIEWS), edge.count("photos")) == (reviews, photos)
    assert (lab.count("photos"), len(lab.archived())) == (photos, len(edge.archived()))
    assert lab.count("seals WHERE photo_id = 1 AND review = 'confirmed'") == 1


def test_a_photo_that_was_rated_where_it_lies_survives_a_merge(edge, tmp_path):
    card = make_card(tmp_path / "card", 8)
    edge("run", card, "--in-place")
    add_rating(card / FIRST)
    edge("run", card, "--in-place")
    lab = Edge(tmp_path / "lab")
    lab("merge", edge.data)
    assert edge.count("photos") == lab.count("photos") == 8
