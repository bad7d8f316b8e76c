import shutil

import numpy as np
import pytest

import edge as api
from edge.catalogue.likeness import Resemblance
from edge.catalogue.subject import Group, choose_seals
from tests.benchmarks.right_seal import file_by_name, outcomes
from tests.kit import real


def group(seals, day=None, needs_a_match=False):
    """`seals` gives the area of each animal, whose name stands in for its descriptors."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    outlines = [square * area**0.5 + 100 * place for place, area in enumerate(seals.values())]
    return Group(outlines, list(seals), day, needs_a_match)


def same_animal(seals, references):
    return [Resemblance(0.98, 2000) if seal in references else Resemblance() for seal in seals]


@pytest.mark.parametrize(
    ("groups", "references", "expected"),
    [
        ([group({"large": 300, "ours": 100})], ["ours"], ["ours"]),
        ([group({"large": 300, "ours": 100})], [], [None]),
        ([group({"ours": 500, "far off": 100})], [], ["ours"]),
        ([group({"huge": 90_000, "ours": 100})], ["ours"], [None]),
        ([group({"a": 100, "b": 100})], ["a", "b"], [None]),
        ([group({"a": 100}, needs_a_match=True)], ["b"], [None]),
        ([group({"a": 9, "ours": 9}), group({"ours": 90, "b": 9})], [], ["ours", "ours"]),
        ([group({"a": 9, "ours": 9}, "1"), group({"b": 9, "ours": 9}, "2")], [], ["ours", "ours"]),
        # On one day, the seal in both photos may be a neighbour that has lain still.
        ([group({"a": 9, "still": 9}, "1"), group({"b": 9, "still": 9}, "1")], [], [None, None]),
        ([group({"a": 9, "still": 9}), group({"b": 9, "still": 9})], [], [None, None]),
    ],
)
def test_a_seal_is_taken_only_where_little_doubt_is_left(groups, references, expected):
    chosen = choose_seals(groups, references, same_animal)
    assert [it.features[chosen[it]] if it in chosen else None for it in groups] == expected


def test_in_real_frames_the_matching_seal_is_taken_and_an_unclear_one_waits(tmp_path):
    masks = file_by_name(real("seals/field/train.json"), tmp_path / "all")
    for name in ("Puerca", "Fetida"):
        shutil.copytree(tmp_path / "all" / name, tmp_path / "some" / name)
    masks = {path.replace("/all/", "/some/"): mask for path, mask in masks.items()}
    with api.open(tmp_path / "data") as data:
        data.enroll(tmp_path / "some")
        found = {path[-7:-4]: outcome for path, outcome in outcomes(data, masks).items()}
    # In 032 and 035 the named seal is the smaller of two, and no other photo shows it.
    assert [found[frame] for frame in ("059", "032", "035")] == ["right", "waiting", "waiting"]
