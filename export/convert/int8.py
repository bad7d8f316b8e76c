"""Smaller and faster graphs, by way of 8-bit arithmetic."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import onnxruntime
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

from edge.arrays import Floats

# Weights keep to 7 bits, since 8 overflow on x86 processors without VNNI.
_SAFE = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
Chosen = Callable[[onnx.NodeProto], bool]


def with_int8_products(graph: bytes, chosen: Chosen) -> bytes:
    """For matrix products, which find their own range on each input and need no calibration."""
    model = onnx.load_from_string(graph)
    with _scratch() as path:
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul"],
            # It first turns each Gemm into a MatMul of a longer name.
            nodes_to_quantize=[
                name + end for name in _names(model, chosen) for end in ("", "_MatMul")
            ],
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            **_SAFE,
        )
        return path.read_bytes()


def with_int8_convolutions(
    graph: bytes, inputs: Iterable[Floats], chosen: Chosen, usual_range: bool = False
) -> bytes:
    """Also takes in the chosen layers between convolutions, so that values stay in 8 bits.

    `usual_range` spends the bits on the mean of the inputs' ranges, rather than on the widest.
    """
    model = _with_own_weights(onnx.load_from_string(graph))
    with _scratch() as path:
        quantize_static(
            model,
            path,
            _Feed(model.graph.input[0].name, iter(inputs)),
            quant_format=QuantFormat.QDQ,
            op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
            nodes_to_quantize=_names(model, chosen),
            activation_type=QuantType.QUInt8,
            extra_options={"CalibMovingAverage": usual_range},
            **_SAFE,
        )
        return path.read_bytes()


def _with_own_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """PyTorch writes equal weights once, with aliases. A layer that reads an alias stays float."""
    weights = {weight.name: weight for weight in model.graph.initializer}
    for node in list(model.graph.node):
        if node.op_type == "Identity" and node.input[0] in weights:
            copy = model.graph.initializer.add()
            copy.CopyFrom(weights[node.input[0]])
            copy.name = node.output[0]
            model.graph.node.remove(node)
    return model


class _Feed(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, inputs: Iterator[Floats]) -> None:
        self._feeds = ({name: batch} for batch in inputs)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def _names(model: onnx.ModelProto, chosen: Chosen) -> list[str]:
    return [node.name for node in model.graph.node if chosen(node)]


@contextmanager
def _scratch() -> Iterator[Path]:
    logging.disable(logging.WARNING)  # it advises a clean-up that traced graphs do not need
    onnxruntime.set_default_logger_severity(3)
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder) / "int8.onnx"
    finally:
        logging.disable(logging.NOTSET)
