"""From a PyTorch module to the bytes of an ONNX graph."""

import io
import warnings
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

OPSET = 17


def trace(
    module: nn.Module,
    example: Tensor | tuple[Tensor, ...],
    inputs: str | Sequence[str],
    free_axes: Mapping[int, str],
    outputs: Sequence[str],
) -> bytes:
    """`free_axes` of the first input, and the first axis of each output, may have any length."""
    graph = io.BytesIO()
    names = [inputs] if isinstance(inputs, str) else list(inputs)
    free = {names[0]: free_axes} | {name: {0: f"{name}_count"} for name in outputs}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            example if isinstance(example, tuple) else (example,),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=names,
            output_names=list(outputs),
            dynamic_axes=free,
        )
    return graph.getvalue()
