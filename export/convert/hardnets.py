"""HardNet in the authors' and kornia's layout, kornia's HardNet8, and our own."""

from collections.abc import Iterable

import torch
from torch import nn

from edge.arrays import Floats
from edge.describe.patches import PATCH_SIZE
from edge.errors import EdgeError
from edge.inference.manifest import HardNetManifest, Origin

from ..graphs import trace
from ..hardnet.network import HardNet, HardNet8, SteerableHardNet
from .checkpoint import Weights, load_into
from .conversion import Conversion, in_pytorch
from .int8 import with_int8_convolutions


def convert_hardnet(weights: Weights) -> Conversion[HardNetManifest]:
    if "features.0.weight" not in weights or weights["features.0.weight"].shape[1:] != (1, 3, 3):
        raise EdgeError(
            f"not a HardNet: its first weight is {next(iter(weights))}, where a HardNet has "
            "features.0.weight for one grey channel. For a Mask R-CNN, use `edge export segmenter`"
        )
    width = weights["features.0.weight"].shape[0]
    frequencies = weights.get("turn_frequencies")
    network: nn.Module
    if frequencies is not None:
        network, architecture = SteerableHardNet(width), "seal-edge steerable HardNet"
    elif "components" in weights:
        network, architecture = HardNet8(), "HardNet8"
    else:
        network, architecture = HardNet(width), "HardNet"
    load_into(network, weights, architecture)
    manifest = HardNetManifest(
        origin=Origin(architecture=architecture, checkpoint=""),
        turn_frequencies=None if frequencies is None else tuple(frequencies.tolist()),
    )
    example = torch.rand(2, 1, PATCH_SIZE, PATCH_SIZE)
    graph = trace(network, example, manifest.inputs[0], {0: "count"}, manifest.outputs)
    return Conversion(
        manifest, graph, in_pytorch(network), _to_int8, None if frequencies is None else weights
    )


def _to_int8(graph: bytes, batches: Iterable[Floats]) -> bytes:
    return with_int8_convolutions(graph, batches, lambda node: node.name.startswith("/features"))
