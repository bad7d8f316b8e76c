import numpy as np

from edge.render.card import save_photo
from edge.render.portrait import render_portrait


def test_a_posture_model_can_be_trained_further_and_put_to_use(edge, tmp_path):
    for side in ("left", "right"):
        seal = render_portrait(1, side == "left", 0, np.random.default_rng(0))
        save_photo(tmp_path / f"sorted/{side}/seal.jpg", seal, None)
    (tmp_path / "empty").mkdir()
    arguments = ("--output", tmp_path / "run", "--steps", 2)
    assert "left, right or part" in edge.fails("train", "posture", tmp_path / "empty", *arguments)
    said = edge("train", "posture", tmp_path / "sorted", *arguments).stdout
    assert ("too little to tell: 1 held-out block" in said, "edge use" in said) == (True, False)
    everything = "train", "posture", tmp_path / "sorted", *arguments, "--held-out", 0
    assert "other labels" in edge.fails(*everything)
    edge("use", tmp_path / "run/model")
    save_photo(tmp_path / "known/Aalto/seal.jpg", seal, None)
    edge("enroll", tmp_path / "known", "--cut-outs")
    photos = edge.json("identify", tmp_path / "sorted", "--cut-outs")
    assert [photo["detections"][0]["view"] for photo in photos] == ["left", "right"]
