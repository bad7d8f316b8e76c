"""The costly network, which says what the thing in a crop is, and outlines it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbone import GRID, PATCH, TAPPED_BLOCKS, WIDTH, Backbone
from .frame import CLASSES
from .layers import Residual, convolution, doubled, levelled

SIDE = 160  # px of a crop, and of its mask
QUICK_SIDE = 96  # for a first look, which dismisses most stones at half the cost
_CELL = SIDE // GRID
_EMBEDDING = 192
_APPEARANCE = 64


class Verdicts(NamedTuple):
    logits: Tensor  # N x (classes + 1). The last is for anything else
    masks: Tensor  # N x SIDE x SIDE logits
    fits: Tensor  # N logits of the mask's IoU with one whole animal
    embeddings: Tensor  # `logits` are a linear function of these
    appearances: Tensor  # unit vectors, alike for one thing in any light


class Judge(nn.Module):
    """A crop has four channels: RGB, and 1 inside the box of the thing that is meant."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.prompt = nn.Parameter(torch.zeros(WIDTH, 1, 1))
        self.embed = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * WIDTH, _EMBEDDING), nn.GELU())
        self.classify = nn.Linear(_EMBEDDING, len(CLASSES) + 1)
        self.appear = nn.Sequential(
            nn.Linear(len(TAPPED_BLOCKS) * WIDTH, 192), nn.GELU(), nn.Linear(192, _APPEARANCE)
        )
        self.outliner = _Outliner()

    def logits(self, crops: Tensor) -> Tensor:
        """Without the cost of outlining."""
        logits: Tensor = self.classify(self._look(crops)[2])
        return logits.float()

    def verdicts(self, crops: Tensor) -> Verdicts:
        patches, pooled, embeddings = self._look(crops)
        pixels = torch.cat([levelled(crops[:, :3]), crops[:, 3:]], 1)
        masks, fits = self.outliner(patches, pixels)
        return Verdicts(
            self.classify(embeddings).float(),
            masks.float(),
            fits.float(),
            embeddings,
            functional.normalize(self.appear(pooled).float()),
        )

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        logits, masks, fits, embeddings, appearances = self.verdicts(crops)
        return logits, masks.sigmoid(), fits.sigmoid(), embeddings, appearances

    def _look(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        images = levelled(crops[:, :3])
        images = functional.interpolate(images, scale_factor=PATCH / _CELL, mode="bilinear")
        in_box = functional.avg_pool2d(crops[:, 3:], _CELL)
        tapped = self.backbone(images, in_box * self.prompt)
        patches = torch.cat(tapped, 2)[:, 1:].transpose(1, 2)
        shares = in_box.flatten(2) / (in_box.sum((2, 3))[..., None] + 1e-3)
        pooled = (patches * shares).sum(2)
        embeddings = self.embed(torch.cat([tapped[-1][:, 0], pooled[:, -WIDTH:]], 1))
        return (
            patches.reshape(-1, len(TAPPED_BLOCKS) * WIDTH, *in_box.shape[2:]),
            pooled,
            embeddings,
        )


class _Outliner(nn.Module):
    """A U-Net whose deepest level is DINOv2's patches."""

    def __init__(self) -> None:
        super().__init__()
        widths = (16, 32, 64, 128)
        self.down = nn.ModuleList(
            convolution(inputs, outputs, stride=2)
            for inputs, outputs in zip((4, *widths[:2]), widths[:3], strict=True)
        )
        self.deepest = nn.Sequential(
            convolution(len(TAPPED_BLOCKS) * WIDTH, 128, 1), Residual(convolution(128, 128))
        )
        self.narrow = nn.ModuleList(convolution(2 * width, width, 1) for width in widths[2::-1])
        self.blend = nn.ModuleList(
            nn.Sequential(Residual(convolution(width, width)), Residual(convolution(width, width)))
            for width in widths[2::-1]
        )
        self.predict = nn.Conv2d(16, 1, 3, padding=1)
        self.fit = nn.Sequential(nn.Linear(2 * 128 + 2 * 64, 96), nn.ReLU(), nn.Linear(96, 1))

    def forward(self, patches: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        skips = []
        pixels = pixels.contiguous(memory_format=torch.channels_last)
        for layer in self.down:
            skips.append(pixels := layer(pixels))
        levels = [self.deepest(patches.contiguous(memory_format=torch.channels_last))]
        for narrow, blend in zip(self.narrow, self.blend, strict=True):
            levels.append(blend(skips.pop() + doubled(narrow(levels[-1]), "bilinear")))
        summary = [
            part for level in levels[:2] for part in (level.mean((2, 3)), level.amax((2, 3)))
        ]
        masks = doubled(2 * self.predict(levels[-1]), "bilinear")
        return masks[:, 0], self.fit(torch.cat(summary, 1))[:, 0]
