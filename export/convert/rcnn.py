"""What Mask R-CNNs from different libraries share."""

import re
from collections.abc import Iterable, Sequence

import onnx
import torch
from torch import nn

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.inference.manifest import SegmenterManifest
from edge.parsing.labels.photo import class_named
from edge.vocabulary import SEAL

from ..graphs import trace
from .checkpoint import Weights
from .conversion import Conversion, in_pytorch
from .int8 import Chosen, with_int8_convolutions, with_int8_products
from .winograd import Winograd

THRESHOLD = 0.8  # the Ladoga thesis's, and NORPPA's
LEAST_SCORE = 0.05
_COCO_CLASSES = 80


def require_mask_head(weights: Weights) -> None:
    if not any(name.startswith("roi_heads.mask_") for name in weights):
        raise EdgeError(
            "this is a Faster R-CNN, which gives boxes and no outlines. Train a Mask R-CNN"
        )


def name_classes(count: int, given: Sequence[str]) -> tuple[str, ...]:
    """A checkpoint does not hold its classes' names."""
    if not given and count < _COCO_CLASSES:
        return (SEAL, *(f"class_{place}" for place in range(2, count + 1)))
    names = tuple(map(class_named, given))
    if len(names) != count or SEAL not in names:
        raise EdgeError(
            f"the model has {count} classes besides the background. Name each in order with "
            "--classes, one of them as seal, such as: --classes seal,person"
        )
    return names


def convert_rcnn(network: nn.Module, manifest: SegmenterManifest) -> Conversion[SegmenterManifest]:
    example = torch.rand(1, 3, 250, 330, generator=torch.Generator().manual_seed(0))
    example *= 255 / manifest.std[0]

    def traced() -> bytes:
        axes = {2: "height", 3: "width"}
        return _without_splits(trace(network, example, manifest.inputs[0], axes, manifest.outputs))

    with Winograd(layer for name, layer in network.named_modules() if "roi_heads" not in name):
        graph = traced()
    # Winograd's transforms would magnify the rounding of 8 bits.
    return Conversion(
        manifest,
        graph,
        in_pytorch(network),
        lambda _, images: _to_int8(traced(), images, _is_heavy),
        to_partly_int8=lambda _, images: _to_int8(traced(), images, _is_heavy_after_resnet),
    )


def _without_splits(graph: bytes) -> bytes:
    """Splitting a batch of one photo changes nothing, but fixes the traced number of boxes."""
    model = onnx.load_from_string(graph)
    for node in model.graph.node:
        if node.op_type == "Split" and len(node.output) == 1:
            node.op_type = "Identity"
            del node.input[1:], node.attribute[:]
    return bytes(model.SerializeToString())


def _to_int8(graph: bytes, images: Iterable[Floats], chosen: Chosen) -> bytes:
    graph = with_int8_convolutions(graph, images, chosen)
    return with_int8_products(graph, lambda node: "box_head" in node.name)


def _is_heavy(node: onnx.NodeProto) -> bool:
    """The last layers, which give scores and positions, stay float."""
    heavy = ("backbone", "head/conv", "box_head", "/res5/")
    return any(part in node.name for part in heavy) and "mask" not in node.name


def _is_heavy_after_resnet(node: onnx.NodeProto) -> bool:
    return _is_heavy(node) and not re.search(r"/(body|bottom_up|stem|res\d)/", node.name)
