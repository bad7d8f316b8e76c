"""Read masks out of a feature map, in ways that stay fast and variable in a traced graph."""

import torch
from torch import Tensor
from torch.nn import functional

MASK_SIZE = 96


def image_size(image: Tensor) -> Tensor:
    """Width and height, as a tensor that stays variable in a traced graph."""
    return torch._shape_as_tensor(image)[[3, 2]].to(image.device, torch.float32)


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
