"""The cheap network, which looks at every frame and says where an animal may be."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbone import WIDTH
from .frame import CLASSES, STRIDE
from .layers import Residual, convolution, doubled, levelled

HUB_NAME = "mobilenetv4_conv_small.e2400_r224_in1k"
_MOST_PROPOSALS = 96


class Cells(NamedTuple):
    logits: Tensor  # B x classes x rows x columns
    boxes: Tensor  # B x 4 x rows x columns: left, top, right, bottom in px
    middle: Tensor  # the features at twice the stride, which learn to mimic DINOv2's


def _mixer(width: int, kernel: int) -> nn.Module:
    return Residual(convolution(width, width, kernel, groups=width), convolution(width, width, 1))


class Proposer(nn.Module):
    """MobileNetV4 (Qin et al., 2024) under a feature pyramid, with a box for each cell."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        mobile = dict(timm.create_model(HUB_NAME, pretrained=pretrained).named_children())
        stages = list(mobile["blocks"].children())
        self.to_fine = nn.Sequential(mobile["conv_stem"], mobile["bn1"], *stages[:2])
        self.to_middle, self.to_coarse = stages[2:4]
        # A seal may fill the frame, so the coarsest cells must see far.
        self.context = nn.Sequential(
            convolution(128, 160, 1), _mixer(160, 7), _mixer(160, 7), convolution(160, 96, 1)
        )
        self.middle = nn.Sequential(_mixer(96, 5), _mixer(96, 3))
        self.from_middle = convolution(96, 64, 1)
        self.fine = nn.Sequential(_mixer(64, 3), convolution(64, 32), convolution(32, 32))
        self.predict = nn.Conv2d(32, len(CLASSES) + 4, 1)
        self.mimic = nn.Conv2d(96, WIDTH, 1)
        nn.init.normal_(self.predict.weight, std=0.01)
        self.predict.bias = nn.Parameter(torch.tensor([-4.0] * len(CLASSES) + [1.5] * 4))

    def cells(self, images: Tensor) -> Cells:
        fine = self.to_fine(levelled(images))
        middle = self.to_middle(fine)
        middle = self.middle(middle + doubled(self.context(self.to_coarse(middle))))
        features = self.fine(fine + doubled(self.from_middle(middle)))
        with torch.autocast(images.device.type, enabled=False):
            prediction = self.predict(features.float())
        reach = prediction[:, -4:].clamp(max=5).exp() * STRIDE
        ones = torch.ones_like(reach[:, :1])
        centres = (torch.cat([ones.cumsum(3), ones.cumsum(2)], 1) - 0.5) * STRIDE
        boxes = torch.cat([centres - reach[:, :2], centres + reach[:, 2:]], 1)
        return Cells(prediction[:, :-4], boxes, middle)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        boxes, scores = best_cells(self.cells(image), _MOST_PROPOSALS)
        return boxes[0], scores[0]


def best_cells(cells: Cells, count: int) -> tuple[Tensor, Tensor]:
    """Of the cells that outscore their neighbours: B x count x 4 boxes, and their class scores."""
    scores = cells.logits.sigmoid()
    best = scores.amax(1, keepdim=True)
    peaks = best * (best == functional.max_pool2d(best, 3, 1, 1))
    heights, places = peaks.flatten(1).topk(count)

    def chosen(layers: Tensor, depth: int) -> Tensor:
        return layers.flatten(2).gather(2, places[:, None].expand(-1, depth, -1)).transpose(1, 2)

    return chosen(cells.boxes, 4), chosen(scores, len(CLASSES)) * (heights > 0)[..., None]
