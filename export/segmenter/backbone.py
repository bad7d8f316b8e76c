"""DINOv2 (Oquab et al., 2023) with low-rank adapters (Hu et al., 2021).

Only the adapters are trained and saved. The hub's weights stay as they are, which keeps what
DINOv2 knows of the many stones and animals that our photos lack.
"""

from collections.abc import Mapping
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

HUB_NAME = "facebook/dinov2-small"
PATCH = 14
GRID = 10  # patches along the side of a crop
WIDTH = 384
TAPPED_BLOCKS = (4, 8, 12)  # earlier blocks know edges, later ones know what a thing is
_HEADS = 6
_RANK = 16


def hub_weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download(HUB_NAME, "model.safetensors"))


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        weights = hub_weights()
        positions = weights["embeddings.position_embeddings"]
        side = round((positions.shape[1] - 1) ** 0.5)
        self.embed = _Frozen(weights, "embeddings.patch_embeddings.projection.")
        self.class_token = _kept(weights["embeddings.cls_token"] + positions[:, :1])
        self.positions = _kept(positions[:, 1:].mT.reshape(1, WIDTH, side, side))
        self.crop_positions = _kept(functional.interpolate(self.positions, GRID, mode="bilinear"))
        self.blocks = nn.ModuleList(
            _Block(weights, f"encoder.layer.{index}.") for index in range(TAPPED_BLOCKS[-1])
        )

    def forward(self, images: Tensor, prompt: Tensor | None = None) -> list[Tensor]:
        """B x 3 x H x W to B x (1 + H/14 x W/14) x 384 for each tapped block, class token first.

        `prompt` is added to the patches. Without one the adapters are off, and it is plain DINOv2.
        """
        grid = functional.conv2d(images, self.embed.weight, self.embed.bias, PATCH)
        positions = self.positions if prompt is None else self.crop_positions
        grid = grid + functional.interpolate(positions, grid.shape[2:], mode="bilinear")
        grid = grid if prompt is None else grid + prompt
        patches = grid.flatten(2).transpose(1, 2)
        tokens = torch.cat([self.class_token.expand(patches.shape[0], -1, -1), patches], 1)
        tapped = []
        for depth, block in enumerate(self.blocks, 1):
            tokens = block(tokens, prompt is not None)
            if depth in TAPPED_BLOCKS:
                tapped.append(functional.layer_norm(tokens, (WIDTH,)))
        return tapped

    def fold_adapters(self) -> None:
        """For export. They cannot be trained or switched off afterwards."""
        for layer in self.modules():
            if isinstance(layer, _Adapted):
                layer.fold()


def _kept(weight: Tensor) -> Tensor:
    """It follows the network to a device, but is neither trained nor saved."""
    return nn.Buffer(weight.detach(), persistent=False)


class _Frozen(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.weight, self.bias = _kept(weights[prefix + "weight"]), _kept(weights[prefix + "bias"])


class _Norm(_Frozen):
    def forward(self, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, (WIDTH,), self.weight, self.bias, 1e-6)


class _Adapted(_Frozen):
    """A linear layer, with the scale that follows it in DINOv2 multiplied in."""

    def __init__(
        self, weights: Mapping[str, Tensor], prefix: str, scale: Tensor | None = None
    ) -> None:
        super().__init__(weights, prefix)
        outputs, inputs = self.weight.shape
        self.scale = _kept(torch.ones(outputs, 1) if scale is None else scale[:, None])
        self.weight = _kept(self.weight * self.scale)
        self.bias = _kept(self.bias * self.scale[:, 0])
        self.down = nn.Parameter(torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5)
        self.up = nn.Parameter(torch.zeros(outputs, _RANK))
        self._folded = False

    def forward(self, tokens: Tensor, adapted: bool) -> Tensor:
        weight = self._adapted() if adapted and not self._folded else self.weight
        return functional.linear(tokens, weight, self.bias)

    def fold(self) -> None:
        # As a parameter it is traced as a weight, which int8 needs.
        self.weight, self._folded = nn.Parameter(self._adapted().detach()), True

    def _adapted(self) -> Tensor:
        return torch.addmm(self.weight, self.up * self.scale, self.down)


class _Block(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], prefix: str) -> None:
        super().__init__()
        scales = [weights[f"{prefix}layer_scale{place}.lambda1"] for place in (1, 2)]
        self.norm1, self.norm2 = (_Norm(weights, f"{prefix}norm{place}.") for place in (1, 2))
        self.query = _Adapted(weights, prefix + "attention.attention.query.")
        self.key = _Adapted(weights, prefix + "attention.attention.key.")
        self.value = _Adapted(weights, prefix + "attention.attention.value.")
        self.mix = _Adapted(weights, prefix + "attention.output.dense.", scales[0])
        self.expand = _Adapted(weights, prefix + "mlp.fc1.")
        self.reduce = _Adapted(weights, prefix + "mlp.fc2.", scales[1])

    def forward(self, tokens: Tensor, adapted: bool) -> Tensor:
        normed = self.norm1(tokens)
        attend: Any = _Attention.apply if torch.onnx.is_in_onnx_export() else _attend
        parts = (layer(normed, adapted) for layer in (self.query, self.key, self.value))
        tokens = tokens + self.mix(attend(*parts), adapted)
        hidden = functional.gelu(self.expand(self.norm2(tokens), adapted))
        result: Tensor = tokens + self.reduce(hidden, adapted)
        return result


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    query, key, value = (
        part.unflatten(2, (_HEADS, -1)).transpose(1, 2) for part in (query, key, value)
    )
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


class _Attention(torch.autograd.Function):
    """Exports as onnxruntime's fused operator."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return _attend(query, key, value)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=_HEADS)
        return fused.setType(query.type())
