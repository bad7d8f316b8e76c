"""Put someone else's ONNX graph behind one of our signatures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from onnx import compose, version_converter
from torch import Tensor, nn

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.inference.manifest import Manifest
from edge.inference.model import open_session

from ..graphs import OPSET, trace
from .checkpoint import refuse_pointer
from .conversion import Run


@dataclass
class Foreign:
    """An ONNX file with one input."""

    model: onnx.ModelProto
    run: Run
    shape: list[int | None]  # of its input
    metadata: Mapping[str, str]

    @staticmethod
    def read(path: Path) -> "Foreign":
        refuse_pointer(path)
        try:
            model = onnx.load(path)
            session = open_session(model.SerializeToString())
        except Exception as error:  # protobuf and onnxruntime share no base class
            cause = str(error).partition("\n")[0]
            raise EdgeError(
                f"{path} is cut off, damaged or not an ONNX file ({cause}). Copy it again"
            ) from None
        inputs = session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type != "tensor(float)":
            raise EdgeError(
                f"{path} does not take one float32 picture. Save it again in full precision"
            )
        shape = [side if isinstance(side, int) else None for side in inputs[0].shape]
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        return Foreign(
            model, lambda batch: session.run(None, {inputs[0].name: batch}), shape, metadata
        )


def wrap(
    foreign: Foreign,
    before: nn.Module,
    after: nn.Module,
    example: Tensor,
    manifest: Manifest,
    free_axes: Mapping[int, str],
) -> tuple[bytes, Run]:
    """One graph, and the same steps run apart round the untouched original.

    `before` gives the original's input and then any values for `after`, which takes the
    original's outputs and then those values.
    """

    def middle(first: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return (*map(torch.from_numpy, foreign.run(first[0].numpy())), *first[1:])

    def apart(batch: Floats) -> list[Floats]:
        return [output.numpy() for output in after(*middle(before(torch.from_numpy(batch))))]

    opset = next(op.version for op in foreign.model.opset_import if op.domain in ("", "ai.onnx"))
    prepared = before(example)
    carried = [f"carried{place}" for place in range(len(prepared) - 1)]
    given = [f"given{place}" for place in range(len(middle(prepared)))]
    first = trace(before, example, manifest.inputs[0], free_axes, ["prepared", *carried])
    last = trace(after, middle(prepared), given, {}, manifest.outputs)
    original = compose.add_prefix(foreign.model, "original/")
    start, original, end = (
        version_converter.convert_version(part, max(opset, OPSET))
        for part in (onnx.load_from_string(first), original, onnx.load_from_string(last))
    )
    start = compose.add_prefix(start, "before", rename_inputs=False, rename_outputs=False)
    end = compose.add_prefix(end, "after", rename_inputs=False, rename_outputs=False)
    newest = max(part.ir_version for part in (start, original, end))
    start.ir_version = original.ir_version = end.ir_version = newest
    outputs = [output.name for output in original.graph.output]
    joined = compose.merge_models(start, original, [("prepared", original.graph.input[0].name)])
    joined = compose.merge_models(joined, end, list(zip([*outputs, *carried], given, strict=True)))
    return joined.SerializeToString(), apart
