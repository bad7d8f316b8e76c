import shutil

import numpy as np
import pytest

import edge as api
from edge.evaluate.intervals import share_interval, total_interval
from edge.evaluate.record import measure_record, missed_seals
from edge.evaluate.sampling import Answer, Pool, segmenters_of
from edge.review import individuals, photos
from edge.review.outcomes import outcomes_by_method
from edge.review.reviewer import Reviewer
from edge.store.samples import FrameGroup
from tests.benchmarks.record_coverage import CASES, coverage
from tests.kit import Edge, make_card
from tests.learn.lab import BIRD, LEAF, SEAL, analyse, backdate, outline_in, thing
from tests.review.helpers import individual, reviewing


@pytest.mark.parametrize(
    ("hits", "trials", "expected"),
    [(0, 300, (0, 0.01222)), (5, 20, (0.08657, 0.49105)), (10, 10, (0.69150, 1))],
)
def test_a_share_has_the_interval_of_rs_binom_test(hits, trials, expected):
    assert share_interval(hits, trials) == pytest.approx(expected, abs=1e-5)


def test_one_stone_in_many_frames_says_less_than_many_things():
    assert total_interval([1] * 100, 1) == pytest.approx((81.4, 121.6), abs=0.1)  # Poisson's
    assert total_interval([100], 1).high > 500


@pytest.mark.parametrize("case", [name for name in CASES if "60 seals" not in name])
def test_intervals_hold_the_truth(case):
    assert coverage(CASES[case], 60)[1] >= 0.88


def test_answers_after_a_gap_do_not_count_and_a_new_card_leaves_the_old_figure():
    empty, seal, open_ = (
        Answer(0, 1, 1, errors, 0, gap) for errors, gap in ((0, 0), (1, 0), (0, 1))
    )
    groups = [FrameGroup(1, 0, 1, 9000), FrameGroup(1, 0, 2, 1000)]
    drawn = [seal, *[empty] * 99, open_, *[seal] * 20]
    assert missed_seals(groups, drawn).per_1000_empty_frames.value == 10
    drawn.insert(3, open_._replace(import_id=2))
    missed = missed_seals(groups, drawn)
    assert missed.per_1000_empty_frames.value == 10
    assert (missed.empty_frames, missed.later_frames, missed.to_check) == (9000, 1000, 2)
    assert missed_seals(groups, [open_, *drawn]).per_1000_empty_frames is None


def outcomes(edge):
    with reviewing(edge) as reviewer:
        (listed,) = outcomes_by_method(reviewer.store).values()
    return [(outcome.verdict, outcome.right, outcome.stranger) for outcome in listed]


def test_the_proposal_is_kept_as_it_was_and_follows_corrections(survey, tmp_path):
    other = Edge(shutil.copytree(survey.data, tmp_path / "other"))
    with api.open(survey.data) as data, api.open(other.data) as theirs:
        known = next(seen for seen in data.sightings() if seen.verdict == "likely known")
        stranger = next(seen for seen in data.sightings() if seen.verdict == "likely new")
        name = known.candidates[0].individual
        for folder in (data, theirs):
            folder.confirm(known.id, name, by="Aino")
        data.confirm(stranger.id, "Uusi", by="Aino")
        data.reanalyse()
        expected = [("likely known", True, False), ("likely new", False, True)]
        assert outcomes(survey) == expected
        other("merge", survey.data)
        assert outcomes(other) == expected
        (first,) = theirs.record().identification
        assert (first.share_right, first.sightings, first.strangers) == (None, 1, 1)

        correction = data.confirm(known.id, "Toinen", by="Aino", new=True)
        assert outcomes(survey)[0] == ("likely known", False, True)
        data.undo(correction, by="Aino")
    with reviewing(survey) as reviewer:
        individuals.merge(reviewer, individual(reviewer, "Uusi"), individual(reviewer, name))
    assert [stranger for *_, stranger in outcomes(survey)] == [False, False]


def test_checks_give_the_missed_seals_and_outlast_reanalysis_merging_and_backup(edge, tmp_path):
    edge("run", make_card(tmp_path / "card", 54), "--station", "Kivi")
    assert edge("eval", "record").stdout.count("Too little to tell") == 2
    with reviewing(edge) as reviewer:
        (segmenter,) = segmenters_of(reviewer.store)
        first, second, *rest = (a.photo_id for a in segmenter.draw(reviewer.store, Pool.EMPTY))
        photos.mark_missed(reviewer, first, 0, np.array([(5, 5), (60, 5), (60, 40)]))
        photos.find_unclear(reviewer, second, 0)
        for photo_id in rest[:49]:
            photos.find_right(reviewer, photo_id, 0)
    assert [first, second, *rest] == edge.column("SELECT id FROM photos ORDER BY sha256")

    def missed(folder):
        (counting,) = folder.json("eval", "record")[0]["counting"]
        return counting["missed_seals"]

    expected = missed(edge)
    assert (expected["sampled_frames"], expected["unclear"], expected["to_check"]) == (51, 1, 3)
    assert expected["per_1000_empty_frames"] == pytest.approx(
        {"value": 20, "low": 0.496, "high": 134.6}, rel=0.01
    )
    edge("reanalyse", "--threshold", 0.77)
    assert "threshold 0.77" in edge("eval", "record").stdout
    merged = Edge(tmp_path / "merged")
    merged("merge", edge.data)
    edge("backup", tmp_path / "backup")
    assert [missed(folder) for folder in (edge, merged, Edge(tmp_path / "backup"))] == [
        expected
    ] * 3


def test_only_a_person_makes_an_outline_right_or_false(survey):
    def false():
        with api.open(survey.data) as data:
            return data.record().counting[0].false_seals

    outlines = survey.count("detections WHERE label = 'seal'")
    assert (false().outlines, false().unreviewed, false().sampled_frames) == (outlines, outlines, 0)
    counts = survey.sql("SELECT id, seal_count FROM photos WHERE seal_count ORDER BY sha256")
    with reviewing(survey) as reviewer:
        photos.correct_count(reviewer, counts[0][0], 0, counts[0][1])
        for photo_id, count in counts[1:]:
            photos.find_right(reviewer, photo_id, count)
    assert (false().dismissed, false().unreviewed, false().to_check) == (counts[0][1], 0, 0)
    assert survey.column("SELECT sum(seal_count) FROM photos") == [outlines - counts[0][1]]


def test_a_refit_is_measured_on_later_cards_and_keeps_the_seals_it_missed(
    workspace, edge, tmp_path
):
    store, reviewer = workspace.store, Reviewer(workspace.store, "Aino")
    analyse(workspace, tmp_path, [[thing(LEAF, seed)] for seed in range(4)])
    for detection_id in edge.column("SELECT id FROM detections LIMIT 3"):
        photos.dismiss(reviewer, detection_id)
    edge("learn")
    backdate(edge)
    frames = [[thing(LEAF, 5)], [thing(LEAF, 6)], [thing(LEAF, 7), thing(SEAL, place=1)]]
    lost, empty, beside = analyse(workspace, tmp_path, frames, 1)
    edge.sql("UPDATE photos SET method_id = ?", store.method_id("segment", "made up", {}))
    photos.correct_count(reviewer, lost, 1, 0)
    photos.find_right(reviewer, empty, 0, refitted=True)
    photos.find_right(reviewer, beside, 1, refitted=True)
    refitted, plain = measure_record(store).counting
    assert ("refit" in refitted.model, "refit" in plain.model) == (True, False)
    missed, false = refitted.missed_seals, refitted.false_seals
    assert (missed.empty_frames, missed.sampled_frames, missed.with_seal) == (2, 2, 1)
    assert (false.frames, false.outlines, false.unreviewed) == (3, 1, 0)
    assert edge.column("SELECT seal_count FROM photos WHERE id = ?", beside) == [1]
    # What only the refit has dismissed is no person's word on the segmenter.
    assert (plain.false_seals.dismissed, plain.false_seals.unreviewed) == (3, 1)


def test_learning_again_keeps_the_record_and_flatters_no_refit(workspace, edge, tmp_path):
    store, reviewer = workspace.store, Reviewer(workspace.store, "Aino")

    def card_of(kind, seed):
        ids = analyse(workspace, tmp_path, [[thing(kind, 3 * seed + n)] for n in range(3)], seed)
        edge.sql("UPDATE photos SET method_id = ?", store.method_id("segment", "made up", {}))
        return ids

    def learn_from(photo_ids):
        for photo_id in photo_ids:
            photos.dismiss(reviewer, outline_in(edge, photo_id))
        assert "is in use" in edge("learn").stdout
        backdate(edge)

    def refitted():
        counting = measure_record(store).counting[0]
        false, missed = counting.false_seals, counting.missed_seals
        return false.frames, false.outlines, false.dismissed, missed.sampled_frames

    learn_from(card_of(LEAF, 0))
    for photo_id in card_of(LEAF, 1):
        photos.find_right(reviewer, photo_id, 0, refitted=True)
    birds = card_of(BIRD, 2)
    assert refitted() == (6, 3, 0, 3)
    learn_from(birds)
    assert refitted() == (6, 3, 3, 3)  # the birds stay the first refit's mistakes
    card_of(BIRD, 3)
    assert refitted()[:3] == (9, 3, 3)
    assert measure_record(store).counting[0].model.endswith("2 refits in turn")
    edge("learn", "--undo")
    assert refitted()[:3] == (9, 6, 3)
