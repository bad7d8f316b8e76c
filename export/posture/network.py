"""A small network from a seal's thumbnail to the log-odds that it faces left, and is whole."""

import torch
from torch import Tensor, nn

from edge.describe.posture import HEIGHT, WIDTH


class PostureNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 2
        for outputs, stride in ((12, 2), (24, 2), (32, 1), (48, 2), (48, 1), (48, 2)):
            layers += [
                nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(inplace=True),
            ]
            inputs = outputs
        cells = (HEIGHT // 16) * (WIDTH // 16)
        self.layers = nn.Sequential(
            *layers, nn.Flatten(), nn.Dropout(0.3), nn.Linear(inputs * cells, 2)
        )

    def forward(self, thumbnails: Tensor) -> Tensor:
        """N x 2 x HEIGHT x WIDTH to N x 2. In use, a seal and its mirror image are averaged, so
        that neither side is favoured."""
        logits: Tensor = self.layers(thumbnails)
        if self.training:
            return logits
        mirrored: Tensor = self.layers(thumbnails.flip(3))
        return (logits + mirrored * torch.tensor([-1.0, 1.0])) / 2
