import json
from datetime import timedelta

import numpy as np

import edge as api
from edge.learn import features
from edge.render.card import save_photo
from edge.render.scene import render_scene
from edge.render.seal import Pose, render_seal
from edge.review import photos
from edge.review.reviewer import Reviewer
from edge.store import refits
from tests.kit import START, Edge
from tests.learn.lab import (
    BIRD,
    LEAF,
    READER,
    SEAL,
    analyse,
    box,
    counts,
    outline_in,
    reanalyse,
    thing,
)


def test_a_refit_changes_stored_and_later_counts_and_is_undone(aino, workspace, edge, tmp_path):
    frames = [
        [thing(LEAF, 5), thing(SEAL, odds=0.1, place=1)],
        [thing(BIRD)],
        [thing(LEAF, 6, odds=5)],
        [thing(LEAF, 7, second="person")],
        [thing(LEAF, 8, label="person")],
    ]
    stored = analyse(workspace, tmp_path, frames, 1)
    assert "dismisses 1 outline." in edge("learn", "--by", "Eero").stdout
    later = analyse(workspace, tmp_path, frames, 2)
    assert counts(edge, stored + later) == [1, 1, 1, 1, 0] * 2
    assert edge.column(
        "SELECT label FROM effective_decisions JOIN detections ON id = detection_id WHERE refit_id"
    ) == ["seal", "seal"]

    edge("learn")
    (version,) = edge.column("SELECT substr(sha256, 1, 12) FROM refits")
    shown = edge("learn", "--show").stdout
    assert all(words in shown for words in (version, "by Eero", "dismisses 2 outlines"))
    assert version in edge("use").stdout

    assert "brings back 2 outlines" in edge("learn", "--undo").stdout
    assert counts(edge, [1, 2, 3, *stored, *later]) == [0] * 3 + [2, 1, 1, 1, 0] * 2
    assert "nothing to undo" in edge.fails("learn", "--undo")


def test_what_a_person_says_holds_with_and_without_the_refit(aino, workspace, edge, tmp_path):
    edge("learn")
    still = thing(LEAF, 9)
    frames = [[still], [still], *([thing(LEAF, seed)] for seed in (5, 6, 7))]
    ids = restored, _, counted, redrawn, _ = analyse(workspace, tmp_path, frames, 1, 10)
    assert counts(edge, ids) == [0] * 5
    photos.restore(aino, outline_in(edge, restored))
    photos.correct_count(aino, counted, 1, 0)
    photos.mark_missed(aino, redrawn, 0, box(0) + 2)
    assert counts(edge, ids) == [1, 1, 1, 1, 0]
    assert edge.count("seals") == 4
    edge("learn", "--undo")
    assert counts(edge, ids) == [1] * 5


def test_learning_again_withdraws_a_refit_that_loses_a_seal(aino, workspace, edge, tmp_path):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, seed)] for seed in (0, 6)], 1)
    edge("learn")
    photos.restore(aino, outline_in(edge, ids[0]))
    said = edge("learn").stdout
    assert ("would lose 1 confirmed seal" in said, "no longer in use" in said) == (True, True)
    assert counts(edge, ids) == [1, 1]


def test_a_refit_stays_when_too_little_is_left_to_learn_from(aino, workspace, edge, tmp_path):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, 6)]], 1)
    edge("learn")
    reanalyse(workspace, [1, 2, 3], [[]] * 3)  # as with a higher threshold
    assert ("stays in use" in edge("learn").stdout, counts(edge, ids)) == (True, [0])


def test_a_refit_ends_when_its_dismissals_are_undone(aino, workspace, edge, tmp_path):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, 6)]], 1)
    edge("learn")
    for decision_id in edge.column("SELECT id FROM decisions ORDER BY id DESC"):
        aino.undo(decision_id)
    assert ("no longer in use" in edge("learn").stdout, counts(edge, ids)) == (True, [1])


def test_a_second_outline_on_a_seal_teaches_nothing(workspace, edge, tmp_path):
    frames = [[thing(SEAL, seed), thing(SEAL, seed, place=0.2)] for seed in range(3)]
    for photo_id in analyse(workspace, tmp_path, frames):
        photos.dismiss(Reviewer(workspace.store, "Aino"), outline_in(edge, photo_id))
    assert "0 dismissed things" in edge("learn").stdout


def test_a_refit_learns_nothing_from_its_own_dismissals(aino, workspace, edge, tmp_path):
    (photo_id,) = analyse(workspace, tmp_path, [[thing(BIRD), thing(LEAF, 5, place=0.2)]], 1)
    photos.dismiss(aino, outline_in(edge, photo_id))
    assert edge("learn").stdout == edge("learn").stdout


def test_another_judges_outlines_are_left_alone(aino, workspace, edge, tmp_path):
    ids = analyse(workspace, tmp_path, [[thing(LEAF, seed)] for seed in (5, 6, 7)], 1)
    edge.sql("UPDATE judge_features SET judge = 'x' WHERE pose_id = ?", outline_in(edge, ids[0]))
    edge.sql("DELETE FROM judge_features WHERE pose_id = ?", outline_in(edge, ids[1]))
    assert "made 2 outlines, which a refit neither" in edge("learn").stdout
    assert counts(edge, ids) == [1, 1, 0]


def test_a_segmenter_without_a_judge_says_so(aino, edge, tmp_path):
    manifest = {"kind": "segmenter", "origin": {"architecture": "Mask R-CNN", "checkpoint": "a"}}
    manifest |= {"threshold": 0.5, "resize": {"longest": 640}, "classes": ["seal"]}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert "no judge to refit" in edge("learn", "--segmenter", tmp_path).stdout


def test_merged_photos_are_refitted_here_and_a_backup_keeps_the_refit(aino, edge, tmp_path):
    with api.open(tmp_path / "other") as other:
        analyse(other._workspace, tmp_path, [[thing(LEAF, 5)], [thing(SEAL)]], 1)
    with api.open(edge.data) as data:
        assert data.refit(by="Aino").kept
    edge("merge", tmp_path / "other")
    query = "SELECT seal_count FROM photos ORDER BY taken_at"
    assert edge.column(query) == [0, 0, 0, 0, 1]
    edge("backup", tmp_path / "backup")
    (restored := Edge(tmp_path / "restored"))("restore", tmp_path / "backup")
    assert restored.column(query) == [0, 0, 0, 0, 1]
    restored("learn", "--undo")
    assert restored.column(query) == [0, 0, 0, 1, 1]


def test_the_real_judge_is_refitted_and_sees_a_drawn_seal_once(
    edge, workspace, tmp_path, monkeypatch
):
    """A rendered seal stands in for a bird that comes back the next day."""
    monkeypatch.setattr(features, "_SURE", 1)
    rng, card = np.random.default_rng(0), tmp_path / "card"
    pixels = render_scene(1, (640, 480), [render_seal(1, Pose.random(rng), 260, rng)], rng).pixels
    for day in range(2):
        save_photo(card / f"{day}.jpg", pixels, START + timedelta(days=day), quality=90 - day)
    edge("run", card, "--station", "Kivi", "--workers", 1)
    reviewer = Reviewer(workspace.store, "Aino")
    for detection_id in edge.column("SELECT detection_id FROM seals"):
        photos.dismiss(reviewer, detection_id)
    photos.mark_missed(reviewer, 1, 0, box(1))
    assert "Of 1 confirmed seal it lost none" in edge("learn").stdout
    assert refits.unread_drawn(workspace.store, features.judge_of(READER.manifest)) == []
    assert edge.json("identify", card / "0.jpg")[0]["count"] == 0
    edge("learn", "--undo")
    assert edge.json("detect", card / "0.jpg")[0]["count"] == 1
