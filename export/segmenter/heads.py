"""The trainable part of the segmenter: one head proposes animals, and one outlines each of them.

An empty frame pays only for the proposals. Outlining works on a window round each proposal, so
a small seal gets as fine a mask as a large one, and touching seals get one each.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbone import PATCH, TAPPED_BLOCKS, WIDTH

STRIDE = PATCH  # px of the image for each cell of the proposal grid: half a token
MASK_SIZE = 96
_MARGIN = 0.14  # of a box's side, so that a box that is a little short cuts nothing off
_TRUNK = 160
_CELL = 64
_LIKENESS_GROUPS = 8


class Proposals(NamedTuple):
    logits: Tensor  # B x classes x rows x columns
    boxes: Tensor  # B x 4 x rows x columns: left, top, right, bottom in px
    cells: Tensor  # B x channels x rows x columns


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, gap: int = 1) -> nn.Module:
    padding = gap * (kernel // 2) if kernel != stride else 0
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, gap, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residuals(nn.Module):
    def __init__(self, width: int, gaps: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_conv(width, width, gap=gap) for gap in gaps)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            features = features + layer(features)
        return features


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Proposer(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        tokens = WIDTH * len(TAPPED_BLOCKS)
        self.trunk = nn.Sequential(
            nn.Dropout2d(0.1), _conv(tokens, _TRUNK, 1), _Residuals(_TRUNK, (1, 2, 4, 6, 1))
        )
        self.split = nn.Sequential(_conv(_TRUNK, 4 * _CELL, 1), nn.PixelShuffle(2))
        self.stem = nn.Sequential(_conv(3, 24, 7, 7), _conv(24, _CELL, 3, 1))
        self.blend = _Residuals(_CELL, (1,))
        self.predict = nn.Conv2d(_CELL, classes + 4, 3, padding=1)
        nn.init.normal_(self.predict.weight, std=0.002)
        self.predict.bias = nn.Parameter(torch.tensor([-4.0] * classes + [1.3] * 4))

    def forward(self, tokens: Tensor, half_image: Tensor) -> Proposals:
        cells = self.split(self.trunk(tokens.permute(0, 3, 1, 2)))
        cells = self.blend(cells + self.stem(half_image))
        prediction = self.predict(cells).float()
        reach = prediction[:, -4:].clamp(max=5).exp() * STRIDE
        ones = torch.ones_like(reach[:, :1])
        centres = (torch.cat([ones.cumsum(3), ones.cumsum(2)], 1) - 0.5) * STRIDE
        boxes = torch.cat([centres - reach[:, :2], centres + reach[:, 2:]], 1)
        return Proposals(prediction[:, :-4], boxes, cells)


class Outliner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Conv2d(_CELL, 32, 1)
        self.fine = _conv(6, 8, 3)
        self.middle = _conv(8, 16, 3, 2)
        self.coarse = _conv(16, 24, 3, 2)
        self.fuse = _conv(_CELL + _LIKENESS_GROUPS + 24 + 4, 64, 1)
        self.context = nn.Sequential(_conv(64, 80, 3, 2), _Residuals(80, (1, 2, 3)))
        self.from_context = _conv(80, 64, 1)
        self.up_coarse = nn.Sequential(_conv(64, 48), _conv(48, 16, 1))
        self.up_middle = nn.Sequential(_Residuals(16, (1, 2)), _conv(16, 8, 1))
        self.up_fine = nn.Conv2d(8, 1, 3, padding=1)
        self.rough = nn.Conv2d(16, 1, 1)
        self.judge = nn.Sequential(nn.Linear(2 * 80 + _CELL, 96), nn.ReLU(), nn.Linear(96, 1))

    def gather(
        self, cells: Tensor, image: Tensor, windows: Tensor, seeds: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One image's view through N windows, each proposed by the cell at a seed's x, y.

        The likeness of every cell to the seed's tells which of two touching animals is meant.
        """
        size = image_size(image)
        cells = cells.float()
        grid = window_grid(windows, MASK_SIZE // 4)
        seen = sample(cells, grid / size)
        at_seed = sample(cells, seeds[:, None, None] / size)
        difference = (self.embed(seen) - self.embed(at_seed)).float().square()
        difference = difference.reshape(
            -1, _LIKENESS_GROUPS, 32 // _LIKENESS_GROUPS, *grid.shape[1:3]
        )
        offsets = (grid - seeds[:, None, None]) / (windows[:, 2:] - windows[:, :2])[:, None, None]
        offsets = offsets.permute(0, 3, 1, 2)
        likeness = 1 / (1 + difference.mean(2))
        fine_grid = window_grid(windows, MASK_SIZE) / size
        # A wide window steps over pixels, so it also gets a blurred copy.
        pixels = [sample(level, fine_grid) for level in (image, functional.avg_pool2d(image, 4))]
        features = torch.cat([seen, likeness, 3 * offsets, 4 * offsets.abs()], 1)
        return features, torch.cat(pixels, 1), at_seed.flatten(1)

    def forward(self, features: Tensor, pixels: Tensor, at_seed: Tensor) -> tuple[Tensor, Tensor]:
        """Mask logits, N x 96 x 96, and for each a logit of its being one whole animal."""
        pixels = pixels - pixels.mean((2, 3), keepdim=True)
        pixels = pixels / (pixels.abs().mean((1, 2, 3), keepdim=True) + 0.05)
        fine = self.fine(pixels.contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine)
        coarse = self.fuse(torch.cat([features, self.coarse(middle)], 1))
        context = self.context(coarse)
        coarse = self.up_coarse(coarse + _doubled(self.from_context(context)))
        middle = self.up_middle(middle + _doubled(coarse))
        masks = self.up_fine(fine + _doubled(middle)) + 2 * _doubled(_doubled(self.rough(coarse)))
        summary = torch.cat([context.mean((2, 3)), context.amax((2, 3)), at_seed], 1)
        return masks[:, 0].float(), self.judge(summary)[:, 0].float()


class Heads(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.proposer = Proposer(classes)
        self.outliner = Outliner()


def image_size(image: Tensor) -> Tensor:
    """Width and height, as a tensor that stays variable in a traced graph."""
    return torch._shape_as_tensor(image)[[3, 2]].to(image.device, torch.float32)


def windows_round(boxes: Tensor, size: Tensor) -> Tensor:
    margin = (boxes[:, 2:] - boxes[:, :2]) * _MARGIN + 4
    corners = (boxes[:, :2] - margin).clamp(min=0), torch.minimum(boxes[:, 2:] + margin, size)
    return torch.cat(corners, 1)


def window_grid(windows: Tensor, side: int) -> Tensor:
    """N x side x side x 2: the x, y of each pixel's centre when a window is `side` px across."""
    steps = (torch.arange(side, device=windows.device) + 0.5) / side
    unit = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    return windows[:, None, None, :2] + unit * (windows[:, 2:] - windows[:, :2])[:, None, None]


def sample(layers: Tensor, grid: Tensor, mode: str = "bilinear") -> Tensor:
    """Read 1 x C x H x W at N x S x S points that run from 0 to 1, giving N x C x S x S."""
    side = int(grid.shape[2])
    # Points are held inside, since onnxruntime is fast only when it may pad with zeros.
    edge = 1 - 1 / image_size(layers)
    points = (grid.reshape(1, -1, side, 2) * 2 - 1).minimum(edge).maximum(-edge)
    values = functional.grid_sample(layers, points, mode, "zeros", align_corners=False)
    return values.reshape(int(layers.shape[1]), -1, side, side).transpose(0, 1)
