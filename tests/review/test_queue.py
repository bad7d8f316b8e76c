"""The order of review and the making of sheets, on sightings that are only rows."""

import random
from collections import Counter

import pytest

from edge.review.queue import SHEET, Queue, SheetKind
from edge.store import individuals, review_queue
from edge.store.review_queue import QueueFilter

VERDICTS = ("likely known", "likely new", "cannot tell")


def fill(store, count, seed):
    """Sightings of 12 known seals, which have a right view alone, and of 6 groups of strangers."""
    rng = random.Random(seed)
    known = [individuals.insert_individual(store, f"Seal {n}").id for n in range(12)]
    groups = [individuals.insert_individual(store, f"new-{n}", f"{n}").id for n in range(6)]
    store.db.execute("PRAGMA foreign_keys = OFF")
    with store.writing():
        for seal in known:
            photo = {"sha256": "", "source_path": "", "view": "right", "outline": "[]"}
            store.insert("catalogue_photos", photo | {"id": seal, "individual_id": seal})
        for uid in range(count):
            verdict, (seal,) = rng.choice(VERDICTS), rng.choices(known, range(1, 13))
            row = {"uid": uid, "verdict": verdict, "matched_revision": 0, "grade": rng.random()}
            row["proposed_view"] = rng.choice(("left", "right"))
            row["provisional_id"] = rng.choice(groups) if verdict == "likely new" else None
            match = {"rank": 1, "individual_id": seal, "catalogue_photo_id": seal, "pose_id": 0}
            match |= {"sighting_id": store.insert("sightings", row), "keypoints": 9}
            store.insert("matches", match | {"score": rng.random()})


@pytest.mark.parametrize(("count", "seed"), [(40, 1), (150, 2), (900, 3)])
def test_every_proposal_is_on_one_sheet_of_its_kind(workspace, count, seed):
    fill(workspace.store, count, seed)
    queue = Queue(workspace.store, QueueFilter())
    sheets = list(queue.sheets(None, ()))
    shown = Counter(member.id for sheet in sheets for group in sheet for member in group.members)
    assert set(shown.values()) == {1}
    assert count - len(shown) <= 6  # strangers that were seen once
    for sheet in sheets:
        assert sum(len(group.members) for group in sheet) <= SHEET
        assert len({group.kind for group in sheet}) == 1
        assert sheet[0].kind != SheetKind.STRANGERS or len(sheet) == 1
        for group in sheet:
            for member in group.members:
                assert group.proposal == (member.provisional_id or member.best_id)
                assert (group.kind == SheetKind.SURE) == (member.verdict == "likely known")


def test_strangers_and_new_views_come_first_and_the_skipped_last(workspace):
    fill(workspace.store, 60, 4)
    queue = Queue(workspace.store, QueueFilter())
    by_id = {sighting.id: sighting for sighting in queue.waiting}
    in_order = queue.one_by_one([], ())
    lessons = [
        by_id[key].view if by_id[key].verdict == "likely known" else by_id[key].verdict
        for key in in_order
    ]
    assert lessons == sorted(lessons, key=["likely new", "left", "cannot tell", "right"].index)
    first, second, third, *rest = in_order
    assert queue.one_by_one([third, second], {first}) == [*rest, third, second, first]


def test_an_unticked_sighting_leaves_the_sheets_until_that_is_undone(workspace):
    store = workspace.store
    fill(store, 30, 5)

    def on_sheets():
        return [
            member.id for group in Queue(store, QueueFilter()).groups for member in group.members
        ]

    before, (group, *_) = on_sheets(), Queue(store, QueueFilter()).groups
    review_queue.untick(store, [group.members[0].id], group.proposal, "a batch")
    assert set(before) - set(on_sheets()) == {group.members[0].id}
    review_queue.forget_unticked(store, "a batch")
    assert on_sheets() == before
