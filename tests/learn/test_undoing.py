import pytest

from edge.review import photos
from edge.store.calibrations import CALIBRATION
from edge.store.decisions import Statement
from tests.learn.lab import BIRD, LEAF, analyse, counts, outline_in, reanalyse, thing


def test_an_undone_dismissal_counts_again_though_the_refit_learned_it(
    aino, workspace, edge, tmp_path
):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, 5)]] * 3, 1, 10)
    slip = photos.dismiss(aino, outline_in(edge, ids[0]))
    edge("learn")
    assert counts(edge, ids) == [0, 0, 0]
    aino.undo(slip)
    assert counts(edge, ids) == [1, 1, 1]
    photos.dismiss(aino, outline_in(edge, ids[0]))
    assert counts(edge, ids) == [0, 0, 0]


def test_a_seal_in_one_frame_is_a_seal_for_as_long_as_it_lies_still(
    aino, workspace, edge, tmp_path
):
    edge("learn")
    frames = [[thing(LEAF, 5), thing(LEAF, 6, place=1)]] * 3
    ids = analyse(workspace, tmp_path, frames, 1, 10)
    drawn = photos.mark_missed(aino, ids[1], 0, frames[0][0].outline + 2)
    assert counts(edge, ids) == [1, 1, 1]
    aino.undo(drawn)
    assert counts(edge, ids) == [0, 0, 0]


def test_late_frames_of_a_restored_seal_count(aino, workspace, edge, tmp_path):
    edge("learn")
    seal = thing(LEAF, 5)
    ids = analyse(workspace, tmp_path, [[seal], [], []], 1, 10)
    photos.restore(aino, outline_in(edge, ids[0]))
    reanalyse(workspace, ids, [[seal]] * 3)
    assert counts(edge, ids) == [1, 1, 1]


def test_undo_goes_back_one_refit_at_a_time(aino, workspace, edge, tmp_path):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, 5)], [thing(BIRD, 5)]], 1)
    edge("learn")
    for photo_id in analyse(workspace, tmp_path, [[thing(BIRD, seed)] for seed in range(3)], 2):
        photos.dismiss(aino, outline_in(edge, photo_id))
    edge("learn")
    assert counts(edge, ids) == [0, 0]
    first, _ = edge.column("SELECT substr(sha256, 1, 12) FROM refits")
    said = edge("learn", "--undo").stdout
    assert f"Refit {first} is in use again, and dismisses 1 outline" in said
    assert counts(edge, ids) == [0, 1]
    edge("learn", "--undo")
    assert counts(edge, ids) == [1, 1]


@pytest.mark.parametrize(
    ("refitted", "batch", "left"),
    [("2000", "a", (0, 0)), ("2000", "b", (1, 0)), ("2100", "b", (0, 1))],
)
def test_undo_takes_back_only_what_was_learned_last(aino, edge, refitted, batch, left):
    edge("learn")
    aino.decide(Statement(CALIBRATION, "Verdicts fitted", value="{}"))
    edge.sql("UPDATE decisions SET batch = 'a' WHERE kind = ?", CALIBRATION)
    edge.sql("UPDATE refits SET made_at = ?, batch = ?", refitted, batch)
    edge("learn", "--undo")
    fits = f"decisions WHERE kind = '{CALIBRATION}' AND undone_at IS NULL"
    assert (edge.count("refits WHERE ended_at IS NULL"), edge.count(fits)) == left
