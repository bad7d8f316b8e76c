import json

import cv2
import numpy as np
import torch
from edge_export.graphs import trace
from torch import nn

from edge.analysis.models import Models
from edge.config import Config
from edge.describe.cutout import cut_out
from edge.describe.norppa import NorppaPatches, pattern_input, tone_mapped
from edge.inference.manifest import PatternManifest
from edge.inference.model import Model
from edge.media.cut_outs import outline_on_black
from edge.render.portrait import render_portrait


def exported(edge, folder, *options, shape=(1, 1, 512, 512)):
    """A network that calls the bright pixels the pattern."""
    folder.mkdir()
    (folder / "net.onnx").write_bytes(trace(nn.ReLU(), torch.rand(shape), "x", {}, ["y"]))
    return edge("export", "pattern", folder / "net.onnx", "--output", folder / "model", *options)


def test_a_seal_keeps_its_shape_and_a_folder_of_format_1_still_stretches_it(edge, tmp_path):
    exported(edge, tmp_path / "net")
    folder = tmp_path / "net/model"
    pixels = render_portrait(1, True, 0, np.random.default_rng(0))
    body = cut_out(pixels, outline_on_black(pixels))
    models = Models.of(Config(data=tmp_path, pattern=folder, method="norppa"))
    model, key = Model(folder, PatternManifest), models.description_key()

    image = pattern_input(body, model.manifest)[0, 0]
    height = round(512 * len(body.mask) / body.mask.shape[1])
    seal = tone_mapped(body) * body.mask
    assert height < 400
    assert not image[height:].any()
    np.testing.assert_array_equal(image[:height], cv2.resize(seal, (512, height)))
    strokes = NorppaPatches(model).strokes(body)
    assert (strokes & (seal > 0.6)).sum() > 0.8 * (strokes | (seal > 0.6)).sum()

    content = json.loads((folder / "manifest.json").read_text()) | {"format": 1}
    del content["fit"]
    (folder / "manifest.json").write_text(json.dumps(content))
    released = Model(folder, PatternManifest).manifest
    np.testing.assert_array_equal(pattern_input(body, released)[0, 0], cv2.resize(seal, (512, 512)))
    assert released.sha256 in models.description_key()[0].split("+")
    assert models.description_key() != key
    exported(edge, tmp_path / "stretched", "--stretch")
    assert Model(tmp_path / "stretched/model", PatternManifest).manifest.version == released.version


def test_a_network_for_oblong_pictures_is_refused(edge, tmp_path):
    assert "not a square" in exported(edge.fails, tmp_path / "net", shape=(1, 1, 256, 512))
