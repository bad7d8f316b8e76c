"""yolo-recording.npz holds the outputs of a YOLO11n-seg, 160 x 128 px, for a rendered scene of
640 x 400 px with two seals, and what ultralytics 8.4 made of them. The model was trained for 220
steps from random weights."""

from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
import torch
from edge_export.graphs import trace
from torch import nn

from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Model
from edge.media.masks import decode_mask, fill_polygons
from edge.media.pixels import Picture
from edge.segment.whole_frame import WholeFrameSegmenter

RECORDING = dict(np.load(Path(__file__).with_name("yolo-recording.npz")))


class Replay(nn.Module):
    def forward(self, image):
        outputs = (torch.tensor(RECORDING[name]).float() for name in ("output0", "output1"))
        return tuple(output + 0 * image.mean() for output in outputs)


def test_a_trained_yolos_outputs_are_decoded_as_ultralytics_decodes_them(edge, tmp_path):
    graph = onnx.load_from_string(
        trace(Replay(), torch.rand(1, 3, 128, 160), "images", {}, ["output0", "output1"])
    )
    onnx.helper.set_model_props(graph, {"names": "{0: 'person', 1: 'Ringed seal'}"})
    onnx.save(graph, tmp_path / "yolo.onnx")
    edge("export", "segmenter", tmp_path / "yolo.onnx", "--output", tmp_path / "out")
    model = Model(tmp_path / "out", SegmenterManifest)
    segmenter, scene = WholeFrameSegmenter(model), Picture.of(np.zeros((400, 640, 3), np.uint8))

    seals = segmenter(scene)
    assert [seal.label for seal in seals] == ["seal", "seal"]
    assert [seal.score for seal in seals] == pytest.approx(RECORDING["scores"])
    boxes = model.run(segmenter.prepare(scene))[0]
    np.testing.assert_allclose(4 * boxes[:2], RECORDING["boxes"], atol=0.01)
    for seal, mask in zip(seals, RECORDING["masks"], strict=True):
        differs = decode_mask(fill_polygons([seal.outline], 640, 400)) != mask
        # Only by a rim that is thinner than one of the network's pixels, which is 4 px here.
        assert not cv2.erode(differs.view(np.uint8), np.ones((3, 3), np.uint8)).any()
    assert model.manifest.resize.size_for(300, 400) == (96, 128)  # an upright photo still fits
