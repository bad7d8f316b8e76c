"""3 x 3 convolutions in a quarter of the multiplications (Lavin and Gray, 2016).

They are most of a Mask R-CNN's work, and onnxruntime has only the direct method.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_TILE = 4  # px of the output, each way, that come from 6 of the input
_FEWEST_CHANNELS = 256  # with fewer, the transforms cost as much as they save
_MOST_CHANNELS = 1024  # the weights grow fourfold, which for 2,048 would be 600 MB
_POINTS = torch.tensor([0, 1, -1, 2, -0.5], dtype=torch.float64)  # these lose least precision


def _values_at_points(terms: int) -> Tensor:
    """From a polynomial's coefficients to its values at each point, and at infinity."""
    return torch.cat([_POINTS[:, None] ** torch.arange(terms), torch.eye(terms)[-1:]])


_OF_PIXELS, _OF_WEIGHTS, _TO_PIXELS = (
    torch.kron(matrix.contiguous(), matrix.contiguous()).float()
    for matrix in (
        _values_at_points(6).inverse().T,
        _values_at_points(3),
        _values_at_points(_TILE).T,
    )
)


class Winograd(TorchFunctionMode):
    """While it is entered, those of `layers` that gain from it are computed this way."""

    def __init__(self, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        convolutions = (layer for layer in layers if isinstance(layer, nn.Conv2d))
        self._weights = {layer.weight.data_ptr() for layer in convolutions if _gains(layer)}

    def __torch_function__(
        self, function: Callable[..., Any], _: Any, arguments: Any = (), named: Any = None
    ) -> Any:
        if function is functional.conv2d and arguments[1].data_ptr() in self._weights:
            return convolve(*arguments[:3])
        return function(*arguments, **named or {})


def _gains(layer: nn.Conv2d) -> bool:
    return (
        _FEWEST_CHANNELS <= layer.in_channels <= _MOST_CHANNELS
        and (layer.kernel_size, layer.groups) == ((3, 3), 1)
        and layer.stride == layer.dilation == layer.padding == (1, 1)
    )


def convolve(image: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """As `conv2d` with a padding of 1, for 1 x C x H x W."""
    outputs, channels = int(weight.shape[0]), int(weight.shape[1])
    height, width = image.shape[2:]
    down, across = ((side + _TILE - 1) // _TILE for side in (height, width))
    rows, columns = (
        torch.arange(6)[:, None] + _TILE * torch.arange(tiles) for tiles in (down, across)
    )
    padded = functional.pad(image[0].permute(1, 2, 0), (0, 0, 1, _TILE, 1, _TILE))
    places = rows[:, None, :, None] * (width + _TILE + 1) + columns[None, :, None]
    tiles = padded.reshape(-1, channels).index_select(0, places.flatten())

    kernels = _OF_WEIGHTS @ weight.permute(2, 3, 1, 0).reshape(9, -1)
    spectra = (_OF_PIXELS @ tiles.reshape(36, -1)).reshape(36, -1, channels)
    products = spectra @ kernels.reshape(36, channels, outputs)
    tiles = (_TO_PIXELS @ products.reshape(36, -1)).reshape(-1, outputs)

    y, x = torch.arange(height)[:, None], torch.arange(width)
    places = ((y % _TILE * _TILE + x % _TILE) * down + y // _TILE) * across + x // _TILE
    pixels = tiles.index_select(0, places.flatten())
    pixels = pixels if bias is None else pixels + bias
    return pixels.T.reshape(1, outputs, height, width)
