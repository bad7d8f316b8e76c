"""The segmenter that `edge train segmenter` makes."""

import torch

from edge.inference.manifest import SegmenterManifest

from ..graphs import trace
from ..segmenter.frame import CLASSES, FRAME_SIZE
from ..segmenter.heads import Heads
from ..segmenter.manifest import ARCHITECTURE, MANIFEST
from ..segmenter.network import SealSegmenter
from .checkpoint import Weights, load_into
from .conversion import Conversion, in_pytorch
from .int8 import with_int8_products


def is_own(weights: Weights) -> bool:
    return "proposer.predict.weight" in weights


def convert_own(weights: Weights) -> Conversion[SegmenterManifest]:
    heads = Heads(len(CLASSES))
    load_into(heads, weights, ARCHITECTURE)
    network = SealSegmenter(heads)
    example = torch.zeros(1, 3, *FRAME_SIZE[::-1])
    return Conversion(
        MANIFEST,
        trace(network, example, MANIFEST.inputs[0], {2: "height", 3: "width"}, MANIFEST.outputs),
        in_pytorch(network),
        lambda graph, _: with_int8_products(graph, lambda node: node.name.startswith("/backbone")),
        weights,
    )
