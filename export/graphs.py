"""From a PyTorch module to the bytes of an ONNX graph."""

import io
import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


def trace(
    module: nn.Module,
    example: Tensor,
    input_name: str,
    free_axes: Mapping[int, str],
    output_names: Sequence[str],
) -> bytes:
    """The first axis of each output, and `free_axes` of the input, may have any length."""
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            (example,),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=[input_name],
            output_names=list(output_names),
            dynamic_axes={input_name: free_axes} | {name: {0: "count"} for name in output_names},
        )
    return graph.getvalue()


def with_int8_products(graph: bytes, under: str) -> bytes:
    """Store as int8 the weights of the matrix products whose node names start with `under`."""
    model = onnx.load_from_string(graph)
    logging.disable(logging.WARNING)  # it advises a clean-up that traced graphs do not need
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "int8.onnx"
            quantize_dynamic(
                model,
                path,
                op_types_to_quantize=["MatMul"],
                nodes_to_quantize=[n.name for n in model.graph.node if n.name.startswith(under)],
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on x86 processors without VNNI
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
