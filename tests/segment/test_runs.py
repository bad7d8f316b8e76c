import json
import shutil
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from edge.analysis.models import Models
from edge.config import Config
from edge.inference.model import default_folder
from edge.media.pixels import Picture, read_picture
from edge.render import season
from edge.render.card import save_photo
from edge.render.scene import paste, render_scene
from edge.render.seal import Pose, render_seal
from edge.segment.detection import count_seals
from edge.segment.outlines import is_scrap_of, trace_outlines
from edge.segment.runs import Shot, segment_run
from edge.segment.segmenter import open_segmenter
from edge.segment.usability import why_unusable
from edge.store import queue
from tests.kit import START, copy, ground, real

RNG = np.random.default_rng(0)
SHORE = render_scene(3, (1280, 960), [], RNG).pixels
SEALS = [render_seal(one, Pose.random(RNG), 600, RNG) for one in range(2)]


@pytest.fixture(scope="module")
def segmenter():
    return Models.of(Config()).make_segmenter()


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """From dawn: a seal that is there first and never moves, and a small one that comes later."""
    visits = [
        season.Visit(SEALS[0], 0, 4, 0.4, restless=0),
        season.Visit(SEALS[1], 11, 9, 0.09, restless=0),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(season, "SIZE", (1280, 960))
        return dict(season.shoot_day(tmp_path_factory.mktemp("day"), SHORE, visits, 16, 1))


def counts(results):
    return [result.count for result in results]


def test_carrying_results_costs_no_seal(segmenter, day):
    results = segment_run(segmenter, [Shot(path) for path in day])
    assert counts(results) == list(day.values())
    with_seals = [result for result in results if result.count]
    assert sum(result.carried for result in with_seals) > len(with_seals) / 2
    assert len({finding.pose for result in results for finding in result.findings}) <= 4


def test_the_threshold_moves_the_seals_and_leaves_the_people():
    people = sorted(real("no-seals/people-boats-animals").rglob("*.jpg"))[:12]
    seals = sorted(real("seals/field/train").glob("*.jpg"))[:2]

    def found(threshold):
        segmenter = open_segmenter(default_folder("segmenter"), threshold)
        results = [segment_run(segmenter, [Shot(path)])[0] for path in people + seals]
        return Counter(seen.detection.label for result in results for seen in result.findings)

    loose, strict = found(0.01), found(1)
    assert loose["seal"] > strict["seal"] == 0
    assert loose["person"] == strict["person"] > 0


def test_every_frame_carries_nothing(segmenter, day):
    results = segment_run(segmenter, [Shot(path) for path in list(day)[:3]], every_frame=True)
    assert [(result.count, result.carried) for result in results] == [(1, False)] * 3


def test_a_visit_of_one_frame_is_counted_after_the_camera_is_knocked(segmenter, tmp_path):
    shots = []
    for step, shift in enumerate([0, 0, 70, 70, -50, -50, -50, -50]):
        picture = np.roll(SHORE, shift, (0, 1)) / np.float32(255)
        if step == 6:
            paste(picture, render_seal(1, Pose(), 200, np.random.default_rng(0)), (600, 720))
        shots.append(Shot(tmp_path / f"{step}.jpg"))
        save_photo(shots[-1].path, (255 * picture).astype(np.uint8), None)
    assert counts(segment_run(segmenter, shots)) == [0, 0, 0, 0, 0, 0, 1, 0]


def test_a_late_photo_shifts_the_bounds_of_no_run(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "MOST_IN_A_RUN", 8)

    def bounds(card, seconds):
        for second in seconds:
            save_photo(card / f"{second}.jpg", ground(second), START + timedelta(seconds=second))
        copy(workspace, card)
        workspace.store.change("UPDATE photos SET status = 'waiting', seal_count = NULL")
        starts = set()
        while run := queue.next_run(workspace.store, [], False, []):
            assert len(run) <= 8
            starts.add((run[0].taken_at, run[-1].taken_at))
            for photo in run:
                done = "UPDATE photos SET status = 'done', seal_count = 0 WHERE id = ?"
                workspace.store.change(done, [photo.id])
        return starts

    before = bounds(tmp_path / "first", range(0, 300, 10))
    assert len(before) > 3
    assert len(before - bounds(tmp_path / "late", [5])) <= 1


def test_a_damaged_judge_is_named_and_another_judge_is_another_model(edge, tmp_path):
    folder = shutil.copytree(default_folder("segmenter"), tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["judge"]["sha256"] = "0" * 64
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert "judge.onnx is missing or damaged" in edge.fails("use", folder)
    versions = {
        open_segmenter(path).manifest.version for path in (folder, default_folder("segmenter"))
    }
    assert len(versions) == 2


def test_a_region_leaves_out_what_is_outside_and_tiles_find_what_is_small(edge, tmp_path):
    picture = (
        np.tile(render_scene(5, (1000, 750), [], RNG).pixels, (4, 4, 1)).astype(np.float32) / 255
    )
    paste(picture, render_seal(1, Pose(), 900, RNG), (1000, 700))
    paste(picture, render_seal(2, Pose(), 60, RNG), (2500, 2100))
    save_photo(tmp_path / "Kivi/a.jpg", (picture.clip(0, 1) * 255).astype(np.uint8), START)
    edge("run", tmp_path / "Kivi")
    assert edge.column("SELECT y < 1000 FROM detections WHERE label = 'seal'") == [1]
    (tmp_path / "stations.csv").write_text("station,region,tiles\nkivi,0.5 0.5 1 1,3\n")
    assert "1 photo had another region" in edge("stations", tmp_path / "stations.csv").stdout
    edge("reanalyse")
    assert edge.sql("SELECT x, y FROM detections WHERE label = 'seal'") == [
        pytest.approx((2470, 2080), abs=12)
    ]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda pixels: pixels * 0.02, "black"),
        (lambda pixels: pixels * 12 + 200, "blown out"),
        (lambda pixels: pixels * 0.04 + 170, "fog, or snow on the lens"),
        (lambda pixels: pixels * 0.2, None),
    ],
)
def test_unusable_frames_are_told_from_dim_ones_despite_a_banner(spoil, reason):
    pixels = spoil(SHORE.astype(float)).clip(0, 255).astype(np.uint8)
    pixels[-40:] = RNG.choice([0, 255], (40, 1280, 1))
    assert why_unusable(pixels) == reason


def test_a_seal_is_found_at_dusk(segmenter, demo):
    picture = read_picture(demo / "Demo-bay/DCIM/100MEDIA/IMG_0006.JPG")
    assert count_seals(segmenter(replace(picture, pixels=picture.pixels // 4))) == 1
    assert segmenter(Picture.of(np.zeros((1, 1, 3), np.uint8))) == []


def test_an_outline_has_no_holes_and_a_repeat_is_dropped():
    ring = np.zeros((40, 40), np.float32)
    ring[5:35, 5:35], ring[15:25, 15:25] = 1, 0
    boxes = np.array([(0, 0, 40, 40), (2, 2, 42, 42), (50, 0, 90, 40)], np.float32)
    outlines = dict(trace_outlines(boxes, np.array([ring] * 3), (100, 50)))
    assert list(outlines) == [0, 2]
    assert np.ptp(outlines[0], axis=0) == pytest.approx((30, 30), abs=1)


@pytest.mark.parametrize(
    ("corner", "side", "scrap"),
    [((40, -22), 20, True), ((40, -60), 20, False), ((102, 0), 45, False)],
    ids=["flipper", "distant seal", "pup"],
)
def test_only_a_small_thing_against_a_body_is_a_scrap_of_it(corner, side, scrap):
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    assert is_scrap_of(corner + side * square, 100 * square) == scrap
