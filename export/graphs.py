"""From a PyTorch module to the bytes of an ONNX graph."""

import io
import warnings
from collections.abc import Mapping, Sequence

import torch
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
