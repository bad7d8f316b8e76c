"""HardNet in the authors' and kornia's layout, kornia's HardNet8, and our own."""

from collections.abc import Iterable
from copy import deepcopy

import torch
from torch import nn
from torch.nn import functional

from edge.arrays import Floats
from edge.describe.patches import PATCH_SIZE
from edge.errors import EdgeError
from edge.inference.manifest import HardNetManifest, Origin

from ..graphs import trace
from ..hardnet.network import HardNet, HardNet8, SteerableHardNet
from .checkpoint import Weights, load_into
from .conversion import Conversion, in_pytorch
from .int8 import with_int8_convolutions

_FIRST = "features.0.weight"
_THREE_MORE = (0, 0, 0, 0, 0, 3)


def convert_hardnet(weights: Weights) -> Conversion[HardNetManifest]:
    if _FIRST not in weights or weights[_FIRST].shape[1:] != (1, 3, 3):
        raise EdgeError(
            f"not a HardNet: its first weight is {next(iter(weights))}, where a HardNet has "
            "features.0.weight for one grey channel. For a Mask R-CNN, use `edge export segmenter`"
        )
    width = weights[_FIRST].shape[0]
    frequencies = weights.get("turn_frequencies")
    network: HardNet
    if frequencies is not None:
        network = SteerableHardNet(width, frequencies.tolist())
        architecture = "seal-edge steerable HardNet"
    elif "components" in weights:
        network, architecture = HardNet8(), "HardNet8"
    else:
        network, architecture = HardNet(width), "HardNet"
    load_into(network, weights, architecture)
    manifest = HardNetManifest(
        origin=Origin(architecture=architecture, checkpoint=""),
        dimensions=128 if frequencies is None else 2 * len(frequencies),
        turn_frequencies=None if frequencies is None else tuple(frequencies.tolist()),
    )
    example = torch.rand(2, 1, PATCH_SIZE, PATCH_SIZE)

    def traced(module: nn.Module) -> bytes:
        return trace(module, example, manifest.inputs[0], {0: "count"}, manifest.outputs)

    def to_int8(_: bytes, batches: Iterable[Floats]) -> bytes:
        return with_int8_convolutions(
            traced(_with_four_channels(network)),
            batches,
            lambda node: node.name.startswith("/features"),
        )

    trainable = None if frequencies is None else weights
    return Conversion(manifest, traced(network), in_pytorch(network), to_int8, trainable)


def _with_four_channels(network: HardNet) -> HardNet:
    """onnxruntime's fast 8-bit convolution takes channels in fours, so three are added as zeros."""
    padded = deepcopy(network)
    first = padded.features[0]
    first.weight = nn.Parameter(functional.pad(network.state_dict()[_FIRST], _THREE_MORE))
    first.register_forward_pre_hook(lambda _, inputs: functional.pad(inputs[0], _THREE_MORE))
    return padded
