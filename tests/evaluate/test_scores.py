from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edge.evaluate.reid import score_ranks
from edge.evaluate.segmentation import Comparison, score_segmentation
from edge.media.masks import fill_polygons
from edge.parsing.labels.photo import Instance, LabelledPhoto
from edge.render.portrait import render_portrait
from edge.segment.detection import Detection
from tests.kit import ground


def square(place):
    return np.array([(0, 0), (20, 0), (20, 20), (0, 20)]) + np.array([30 * place, 0])


def compared(true, found, ignored=()):
    instances = [
        Instance("seal", fill_polygons([square(one)], 200, 30), one in ignored)
        for one in (*true, *ignored)
    ]
    return Comparison.of(
        LabelledPhoto(Path(), instances),
        [Detection("seal", score, square(one)) for one, score in found.items()],
        (200, 30),
    )


def test_segmentation_scores_of_a_worked_example():
    photos = [
        compared([0, 1], {0: 0.9, 1: 0.8}),
        compared([0, 1], {0: 0.9, 4: 0.9}, ignored=[4]),
        compared([], {2: 0.6}),
        compared([], {2: 0.2}),
    ]
    scores = score_segmentation(photos, 0.5)
    assert (scores.exact_counts, scores.mean_count_error, scores.f1, scores.iou) == (
        2,
        0.5,
        0.75,
        0.75,
    )
    assert (scores.empty_photos, scores.empty_photos_with_false_seal) == (2, 1)
    assert (scores.mask_ap50, scores.pearson_r) == pytest.approx((0.75, 0.707), abs=0.005)
    assert 0.6 < scores.best_threshold <= 0.8


def test_declining_counts_as_a_miss():
    scores = score_ranks("aaab", ["ab", "cda", "", "b"])
    assert (scores.top1, scores.top3, scores.declined, scores.top1_by_individual) == (
        2,
        3,
        1,
        pytest.approx(2 / 3),
    )


@pytest.fixture(scope="module")
def sealid(tmp_path_factory):
    """Three rendered seals in SealID's layout."""
    root = tmp_path_factory.mktemp("SealID")
    full, patches = (
        ["class_id,file,reid_split,segmentation_split"],
        ["class_id,file,split,testing_split"],
    )
    for individual, role in ((one, role) for one in range(3) for role in ("database", "query")):
        seal = np.pad(
            render_portrait(individual, False, 0.1, np.random.default_rng([individual, len(role)])),
            ((150, 150), (150, 150), (0, 0)),
        )
        name = f"{role}{individual}.png"
        patch = np.roll(ground(individual, (60, 60)), len(role) % 2, 0)
        pictures = {
            f"full images/segmented_{role}": seal,
            f"full images/source_{role}": np.where(
                seal > 0, seal, ground(len(full), seal.shape[:2]) // 4 + 130
            ),
        }
        for folder, pixels in (
            pictures | {"patches/source": patch, "patches/segmented": patch}
        ).items():
            (root / folder).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(root / folder / name, compress_level=1)
        full.append(f"{individual},{name},{role},{'testing' if role == 'query' else 'training'}")
        patches.append(f"{individual:03}_1,{name},testing,{role}")
    (root / "full images/annotation.csv").write_text("\n".join(full))
    (root / "patches/annotation.csv").write_text("\n".join(patches))
    return root


def test_one_command_gives_sealids_table(edge, sealid):
    rows = {
        (row["method"], row["photos"]): row["top1"] for row in edge.json("eval", "reid", sealid)
    }
    assert len(rows) == 3 * 2 + 2
    assert [rows[method, "preprocessed"] for method in ("default", "norppa", "hotspotter")] == [
        3,
        3,
        3,
    ]
    assert rows["hardnet alone", "patches"] == 3


@pytest.mark.parametrize("turn", [45, 90, 180])
def test_a_seal_that_has_rolled_is_still_known(edge, sealid, turn):
    assert edge.json("eval", "reid", sealid, "--method", "default", "--turn", turn)[1]["top1"] == 3


def test_segmenters_are_compared_and_plotted(edge, sealid, tmp_path):
    from edge.inference.model import default_folder

    first, second = edge.json(
        "eval", "segmentation", sealid, "--model", default_folder("segmenter"), "--plots", tmp_path
    )
    assert (first["photos"], first["iou"] > 0.85, first["iou"]) == (3, True, second["iou"])
    assert {Image.open(one).format for one in tmp_path.glob("*.png")} == {"PNG"}
