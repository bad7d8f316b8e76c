"""HardNet (Mishchuk et al., 2017): a 32 x 32 grey patch to a vector of unit length."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

# See edge.describe.steering. Low frequencies forgive a small turn; high ones tell more apart.
TURN_FREQUENCIES = (0,) * 6 + (1,) * 7 + (2,) * 7 + (3,) * 5 + (4,) * 4 + (5,) * 3


class HardNet(nn.Module):
    """Layers are numbered as in the authors' checkpoints, which have a `width` of 32."""

    def __init__(self, width: int, dimensions: int = 128) -> None:
        super().__init__()
        self.features = tower(width, dimensions)

    def forward(self, patches: Tensor) -> Tensor:
        """N x 1 x 32 x 32, on any scale, to N x `dimensions`."""
        features = self.features(standardised(patches))
        return functional.normalize(features.flatten(1).float(), dim=1)


class SteerableHardNet(HardNet):
    """Ours. At half of the paper's width it takes a third of the time, and its 64 values half
    of the room."""

    turn_frequencies: Tensor

    def __init__(self, width: int = 16, frequencies: Sequence[int] = TURN_FREQUENCIES) -> None:
        super().__init__(width, 2 * len(frequencies))
        self.register_buffer("turn_frequencies", torch.tensor(frequencies))


class HardNet8(HardNet):
    """Pultar (2020), as kornia stores it: one more layer, and a projection from 512 values."""

    components: Tensor
    mean: Tensor

    def __init__(self) -> None:
        super().__init__(32)
        self.features = tower(32, 512, deeper=True)
        self.register_buffer("components", torch.zeros(512, 128))
        self.register_buffer("mean", torch.zeros(512))

    def forward(self, patches: Tensor) -> Tensor:
        return functional.normalize((super().forward(patches) - self.mean) @ self.components, dim=1)


def standardised(patches: Tensor) -> Tensor:
    spread, mean = torch.std_mean(patches, dim=(1, 2, 3), keepdim=True)
    return (patches - mean) / (spread + 1e-6)


def tower(width: int, outputs: int, deeper: bool = False) -> nn.Sequential:
    layers: list[nn.Module] = []
    inputs = 1
    for multiple, stride in [(1, 1), (1, 1), (2, 2), (2, 1), (4, 2), (4, 1), *[(8, 1)] * deeper]:
        layers += [
            nn.Conv2d(inputs, width * multiple, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(width * multiple, affine=False),
            nn.ReLU(inplace=True),
        ]
        inputs = width * multiple
    return nn.Sequential(
        *layers,
        nn.Identity(),  # the authors' dropout
        nn.Conv2d(inputs, outputs, 8, bias=False),
        nn.BatchNorm2d(outputs, affine=False),
    )
