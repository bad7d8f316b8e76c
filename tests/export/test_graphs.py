import onnx
import onnxruntime
import torch
from edge_export.convert.int8 import with_int8_convolutions
from edge_export.convert.winograd import Winograd
from edge_export.graphs import trace
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from edge.inference.model import default_folder, open_session

torch.manual_seed(0)
LAYER = nn.Conv2d(256, 8, 3, padding=1)
with Winograd([LAYER]):
    GRAPH = trace(LAYER, torch.rand(1, 256, 9, 6), "image", {2: "height", 3: "width"}, ["out"])


def operators_run(graph, folder):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(folder / "optimised.onnx")
    options.log_severity_level = 3
    onnxruntime.InferenceSession(graph, options)
    return [node.op_type for node in onnx.load(folder / "optimised.onnx").graph.node]


@given(st.integers(1, 13), st.integers(1, 13))
def test_winograd_gives_the_direct_convolution_at_any_size(height, width):
    image = torch.randn(1, 256, height, width)
    (found,) = open_session(GRAPH).run(None, {"image": image.numpy()})
    torch.testing.assert_close(torch.from_numpy(found), LAYER(image), atol=1e-4, rtol=0)
    assert "Conv" not in {node.op_type for node in onnx.load_from_string(GRAPH).graph.node}


def test_layers_with_equal_weights_all_run_in_8_bits(tmp_path):
    network = nn.Sequential(*(nn.Conv2d(8, 8, 3, padding=1) for _ in range(3)))
    for layer in network:
        nn.init.zeros_(layer.bias)
    image = torch.rand(1, 8, 16, 16)
    graph = trace(network, image, "image", {}, ["out"])
    graph = with_int8_convolutions(graph, [image.numpy()], lambda _: True)
    assert operators_run(graph, tmp_path).count("QLinearConv") == 3


def test_the_installed_models_run_fused_in_8_bits(tmp_path):
    hardnet = operators_run((default_folder("hardnet") / "model.onnx").read_bytes(), tmp_path)
    judge = operators_run((default_folder("segmenter") / "judge.onnx").read_bytes(), tmp_path)
    assert (hardnet.count("QLinearConv"), hardnet.count("Conv")) == (7, 0)
    fused = judge.count("MatMulIntegerToFloat") + judge.count("DynamicQuantizeMatMul")
    assert (fused, judge.count("MatMul")) == (12 * 6, 0)  # six products in each block
