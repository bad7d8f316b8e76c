"""The segmenter that `edge train segmenter` makes."""

from collections.abc import Iterable

import torch

from edge.arrays import Floats
from edge.inference.manifest import SegmenterManifest

from ..graphs import trace
from ..segmenter.frame import CLASSES, FRAME_SIZE
from ..segmenter.heads import Heads
from ..segmenter.manifest import ARCHITECTURE, MANIFEST
from ..segmenter.network import SealSegmenter
from .checkpoint import Weights, load_into
from .conversion import Conversion, in_pytorch
from .int8 import with_int8_convolutions, with_int8_products

# The heads' layers that read pixels or give a result stay float.
_INNER_LAYERS = (
    *(f"/proposer/{name}" for name in ("trunk", "split", "blend", "stem/stem.1")),
    *(f"/outliner/{name}" for name in ("middle", "coarse", "fuse", "context", "from_context")),
    *(f"/outliner/{name}" for name in ("up_coarse", "up_middle")),
)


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
        _to_int8,
        weights,
    )


def _to_int8(graph: bytes, images: Iterable[Floats]) -> bytes:
    graph = with_int8_convolutions(graph, images, lambda node: node.name.startswith(_INNER_LAYERS))
    return with_int8_products(graph, lambda node: node.name.startswith("/backbone"))
