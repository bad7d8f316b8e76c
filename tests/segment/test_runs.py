from dataclasses import replace

import numpy as np
import pytest

from edge.analysis.models import Models
from edge.config import Config
from edge.media.pixels import Picture, read_picture
from edge.render import season
from edge.render.card import save_photo
from edge.render.scene import paste, render_scene
from edge.render.seal import Pose, render_seal
from edge.segment import change
from edge.segment.detection import count_seals
from edge.segment.outlines import trace_outlines
from edge.segment.runs import Run, Shot
from edge.segment.usability import why_unusable
from tests.kit import START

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
        season.Visit(SEALS[1], 11, 9, 0.15, restless=0),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(season, "SIZE", (1280, 960))
        return dict(season.shoot_day(tmp_path_factory.mktemp("day"), SHORE, visits, 16, 1))


def test_carrying_results_costs_no_seal(segmenter, day):
    results = Run(segmenter, [Shot(path) for path in day]).segment()
    assert [one.count for one in results] == list(day.values())
    assert sum(one.carried_from is not None for one in results) > len(day) / 2
    assert len({finding.pose for one in results for finding in one.findings}) <= 4


def test_a_seal_that_comes_unnoticed_is_found_by_looking_back(segmenter, day, monkeypatch):
    monkeypatch.setattr(change.Tolerance, "excess", lambda *_: 0)
    paths = list(day)[18:26]
    assert [one.count for one in Run(segmenter, [Shot(path) for path in paths]).segment()] == [
        0
    ] * 4 + [1] * 4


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
