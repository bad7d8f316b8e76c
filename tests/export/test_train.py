import numpy as np
import pytest
from edge_export.trainer import CHECKPOINT_FILE
from safetensors.torch import load_file

from edge.describe.steering import turned
from edge.inference.model import default_folder, open_any_model
from edge.render.noise import smooth_noise


def test_fine_tuning_resumes_and_ends_with_a_model_and_both_scores(survey, tmp_path):
    survey("report", "--format", "coco", "--output", tmp_path / "labels.json")
    arguments = [
        "train",
        "segmenter",
        tmp_path / "labels.json",
        "--photos",
        survey.data / "archive",
        "--output",
        tmp_path / "run",
        "--frames",
        4,
    ]
    said = survey(*arguments, "--steps", 2).stdout
    assert said.split()[:3] == ["Measure", "before", "after"]
    weights = [
        load_file(folder / "trainable.safetensors")["proposer.predict.weight"]
        for folder in (default_folder("segmenter"), tmp_path / "run/model")
    ]
    assert 0 < (weights[0] - weights[1]).abs().max() < 0.02
    saved = (tmp_path / "run" / CHECKPOINT_FILE).stat().st_mtime_ns
    survey(*arguments, "--steps", 2)
    assert (tmp_path / "run" / CHECKPOINT_FILE).stat().st_mtime_ns == saved
    assert "other labels" in survey.fails(*arguments, "--val", tmp_path / "labels.json")


def test_hardnet_training_gives_a_checkpoint_that_exports(edge, demo, tmp_path, monkeypatch):
    monkeypatch.setattr("edge_export.hardnet.photos.TRAINING_INDIVIDUALS", range(10_000, 10_003))
    edge("train", "hardnet", demo / "known-seals", "--output", tmp_path / "run", "--steps", 4)
    edge("export", "hardnet", tmp_path / "run" / CHECKPOINT_FILE, "--output", tmp_path / "out")
    assert (
        open_any_model(tmp_path / "out").manifest.turn_frequencies
        == open_any_model(default_folder("hardnet")).manifest.turn_frequencies
    )


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_our_descriptors_turn_as_their_patches_do(quarters):
    model = open_any_model(default_folder("hardnet"))
    patches = np.array(
        [smooth_noise(np.random.default_rng(seed), (32, 32), 4)[None] for seed in range(20)]
    )
    upright, rolled = (
        model.run(one.copy())[0] for one in (patches, np.rot90(patches, -quarters, (2, 3)))
    )
    assert (turned(upright, model.manifest.turn_frequencies, quarters * np.pi / 2) * rolled).sum(
        1
    ).mean() > 0.9
    assert (upright * rolled).sum(1).mean() < 0.5
