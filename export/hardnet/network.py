"""HardNet (Mishchuk et al., 2017): a 32 x 32 grey patch to 128 values of unit length."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

DEFAULT_WIDTH = 16  # half of the paper's, for a third of its time
# See edge.describe.steering. Low frequencies forgive a small turn; high ones tell more apart.
TURN_FREQUENCIES = (0,) * 12 + (1,) * 16 + (2,) * 14 + (3,) * 11 + (4,) * 7 + (5,) * 4


class HardNet(nn.Module):
    """Layers are numbered as in the authors' checkpoints, which have a `width` of 32."""

    def __init__(self, width: int = DEFAULT_WIDTH) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 1
        for multiple, stride in ((1, 1), (1, 1), (2, 2), (2, 1), (4, 2), (4, 1)):
            outputs = width * multiple
            layers += [
                nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False),
                nn.BatchNorm2d(outputs, affine=False),
                nn.ReLU(inplace=True),
            ]
            inputs = outputs
        self.features = nn.Sequential(
            *layers,
            nn.Identity(),  # the authors' dropout
            nn.Conv2d(inputs, 128, 8, bias=False),
            nn.BatchNorm2d(128, affine=False),
        )

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> "HardNet":
        network = cls(width=weights["features.0.weight"].shape[0])
        network.load_state_dict(weights)
        return network.eval()

    def forward(self, patches: Tensor) -> Tensor:
        """N x 1 x 32 x 32, on any scale, to N x 128."""
        spread, mean = torch.std_mean(patches, dim=(1, 2, 3), keepdim=True)
        features = self.features((patches - mean) / (spread + 1e-6))
        return nn.functional.normalize(features.flatten(1).float(), dim=1)
