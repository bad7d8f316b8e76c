"""Building blocks that the proposer and the judge share."""

from torch import Tensor, nn
from torch.nn import functional


def convolution(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1
) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        branch = features
        for layer in self:
            branch = layer(branch)
        return features + branch


def doubled(features: Tensor, mode: str = "nearest") -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode=mode).to(features.dtype)


def levelled(images: Tensor) -> Tensor:
    """RGB from 0 to 1, brought to one brightness and contrast, so that dusk looks like day."""
    sample = images[:, :, ::4, ::4]
    mean = sample.mean((1, 2, 3), keepdim=True)
    spread = (sample - mean).square().mean((1, 2, 3), keepdim=True).sqrt()
    return (images - mean) * (1.15 / (spread + 0.04))
