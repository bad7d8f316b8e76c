import json
import shutil

import numpy as np
import pytest
import torch
from edge_export.trainer import CHECKPOINT_FILE, Trainer

from edge.describe.steering import turned
from edge.inference.model import default_folder, open_any_model
from edge.media.pixels import read_picture
from edge.render.noise import smooth_noise
from edge.segment.segmenter import open_segmenter


class InterruptionError(Exception):
    pass


def test_fine_tuning_learns_resumes_and_ends_with_a_model(demo, edge, tmp_path, monkeypatch):
    """The labels call one of the demo's seals a boat, which no shipped model believes."""
    photo = demo / "Demo-bay/DCIM/100MEDIA/IMG_0006.JPG"
    pair = photo.with_name("IMG_0002.JPG")
    found = [edge.json("detect", path)[0]["detections"][0] for path in (photo, pair)]
    labels = {
        "images": [
            {"id": place, "file_name": str(path), "width": 1280, "height": 960}
            for place, path in enumerate((photo, pair))
        ],
        "categories": [{"id": 0, "name": "boat"}, {"id": 1, "name": "seal"}],
        "annotations": [
            {
                "id": place,
                "image_id": place,
                "category_id": place,
                "segmentation": [np.ravel(detection["outline"]).tolist()],
            }
            for place, detection in enumerate(found)
        ],
    }
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    arguments = ["train", "segmenter", tmp_path / "labels.json"]
    arguments += ["--output", tmp_path / "run", "--steps", 8, "--rate", 0.002]
    # One photo of another day, and one of a day that it learns from.
    (tmp_path / "val").mkdir()
    for name in ("IMG_0007.JPG", "IMG_0016.JPG"):
        shutil.copy(photo.with_name(name), tmp_path / "val")
    scored = [*arguments, "--val", tmp_path / "val"]

    steps, descend = [], Trainer.descend

    def interrupted_once(trainer, loss):
        steps.append(trainer.step)
        if steps == [0, 1, 2, 3, 4]:
            raise InterruptionError
        descend(trainer, loss)

    monkeypatch.setattr("edge_export.trainer._SAVE_EVERY", 4)
    monkeypatch.setattr(Trainer, "descend", interrupted_once)
    with pytest.raises(InterruptionError):
        edge(*scored)
    said = edge(*scored).stdout
    assert "Scoring on 1 photo. Left out, since the training has their day or sighting: 1" in said
    assert "too little to tell: 0 held-out blocks with a seal" in said
    assert "Nothing shows that it still finds people" in said
    assert "edge use" not in said
    assert steps == [0, 1, 2, 3, 4, 4, 5, 6, 7]

    def odds_of_a_boat(folder):
        x, y, width, height = found[0]["bbox"]
        box = np.array([x, y, x + width, y + height], float)
        seal, _, boat, *_ = open_segmenter(folder).judge(read_picture(photo), box).logits
        return boat - seal

    assert odds_of_a_boat(tmp_path / "run/model") > odds_of_a_boat(default_folder("segmenter")) + 2
    labels["annotations"].pop(0)
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    assert "other labels" in edge.fails(*scored)


def test_a_save_that_is_cut_short_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def cut_short(_, path):
        path.write_bytes(b"half")
        raise InterruptionError

    monkeypatch.setattr("edge_export.trainer._SAVE_EVERY", 1)
    trainer = Trainer(torch.nn.Linear(9, 9), tmp_path, 2, 0.01)
    trainer.descend(trainer.network.weight.sum())
    saved = trainer.checkpoint.read_bytes()
    monkeypatch.setattr("edge_export.trainer.save_file", cut_short)
    with pytest.raises(InterruptionError):
        trainer.descend(trainer.network.weight.sum())
    assert trainer.checkpoint.read_bytes() == saved


def test_hardnet_training_gives_a_checkpoint_that_exports(edge, demo, tmp_path, monkeypatch):
    monkeypatch.setattr("edge_export.hardnet.photos.TRAINING_INDIVIDUALS", range(10_000, 10_003))
    training = "train", "hardnet", demo / "known-seals", "--output", tmp_path / "run", "--steps", 4
    assert "not scored" in edge(*training).stdout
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
