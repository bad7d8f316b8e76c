"""A YOLO segmentation model that its owner has saved as ONNX."""

import ast
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import nms

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.inference.manifest import Origin, Resize, SegmenterManifest
from edge.parsing.labels.photo import class_named
from edge.vocabulary import SEAL

from .conversion import Conversion
from .int8 import with_int8_convolutions
from .rcnn import LEAST_SCORE, name_classes
from .sampling import MASK_SIZE, image_size, sample, window_grid
from .wrapping import Foreign, wrap

_GREY = 114 / 255  # these three are YOLO's own defaults
_SAME_BOX = 0.7
_THRESHOLD = 0.25
_MOST_CANDIDATES = 300
_MOST_DETECTIONS = 100


def convert_yolo(
    path: Path, classes: Sequence[str], size: int | None
) -> Conversion[SegmenterManifest]:
    foreign = Foreign.read(path)
    trained = _literal(foreign.metadata.get("imgsz")) or (640, 640)
    height, width = (
        fixed or size or side for fixed, side in zip(foreign.shape[2:], trained, strict=True)
    )
    outputs = (
        foreign.run(np.zeros((1, 3, height, width), np.float32))
        if foreign.shape[:2] in ([1, 3], [None, 3])
        else []
    )
    if [one.ndim for one in outputs] != [3, 4]:
        raise EdgeError(
            f"{path} is not a YOLO segmentation model for one photo at a time, which gives"
            " detections and mask prototypes. Save it from a -seg checkpoint, or give the PyTorch"
            " file of a Mask R-CNN"
        )
    (_, rows, columns), prototypes = outputs[0].shape, outputs[1].shape[1]
    names = _literal(foreign.metadata.get("names")) or {}
    own = [str(name) for name in (names.values() if isinstance(names, dict) else names)]
    layout = (
        "raw"
        if rows < columns
        else "selected"
        if columns == 6 + prototypes and rows <= 1000
        else "v5"
    )
    count = {"raw": rows - 4 - prototypes, "v5": columns - 5 - prototypes}.get(
        layout, len(own or classes) or 1
    )
    manifest = SegmenterManifest(
        format=2,
        origin=Origin(architecture="YOLO segmentation", checkpoint=""),
        std=(255, 255, 255),
        resize=Resize(longest=max(height, width), within=(width, height)),
        classes=name_classes(
            count, classes or (own if count > 1 or SEAL in map(class_named, own) else ())
        ),
        threshold=_THRESHOLD,
    )
    canvas = torch.tensor([width, height])
    example = torch.rand(1, 3, min(height, width) // 2, min(height, width) - 10)
    graph, apart = wrap(
        foreign,
        _Letterbox(canvas),
        _Decoder(canvas, layout, prototypes),
        example,
        manifest,
        {2: "height", 3: "width"},
    )
    return Conversion(manifest, graph, apart, _to_int8)


def _literal(text: str | None) -> dict[int, str] | list[int] | None:
    try:
        value = ast.literal_eval(text or "None")
    except (ValueError, SyntaxError):
        return None
    return value if isinstance(value, dict | list) else None


def _to_int8(graph: bytes, images: Iterable[Floats]) -> bytes:
    return with_int8_convolutions(
        graph, images, lambda node: node.op_type == "Conv" and "dfl" not in node.name
    )


class _Letterbox(nn.Module):
    def __init__(self, canvas: Tensor) -> None:
        super().__init__()
        self.canvas = canvas

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        spare = self.canvas - image_size(image).long()
        corner = spare // 2
        margins = corner[0], spare[0] - corner[0], corner[1], spare[1] - corner[1]
        return functional.pad(image, margins, value=_GREY), corner.float()  # type: ignore[arg-type]


class _Decoder(nn.Module):
    def __init__(self, canvas: Tensor, layout: str, prototypes: int) -> None:
        super().__init__()
        self.canvas, self.layout, self.prototypes = canvas, layout, prototypes

    def forward(
        self, found: Tensor, prototypes: Tensor, corner: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        rows = found[0].T if self.layout == "raw" else found[0]
        boxes, chances, mixes = (
            rows[:, :4],
            rows[:, 4 : -self.prototypes],
            rows[:, -self.prototypes :],
        )
        if self.layout == "selected":
            scores, classes = chances[:, 0], chances[:, 1].long()
        else:
            scores, classes = (
                chances[:, 1:] * chances[:, :1] if self.layout == "v5" else chances
            ).max(1)
            boxes = torch.cat([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2], 1)
        best = scores.topk(min(_MOST_CANDIDATES, int(scores.shape[0]))).indices
        # The best always goes on, since not every operator takes an empty batch.
        best = best[(scores[best] > LEAST_SCORE) | (torch.arange(len(best)) == 0)]
        apart = boxes[best] + 2.0 * self.canvas.max() * classes[best, None]
        best = best[nms(apart, scores[best], _SAME_BOX)[:_MOST_DETECTIONS]]
        seen = sample(prototypes, window_grid(boxes[best], MASK_SIZE // 2) / self.canvas)
        masks = (seen * mixes[best, :, None, None]).sum(1).sigmoid()
        return boxes[best] - corner.repeat(2), scores[best], classes[best], masks
