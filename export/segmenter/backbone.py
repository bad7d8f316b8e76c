"""DINOv2 (Oquab et al., 2023), frozen, laid out to run well in onnxruntime."""

from collections.abc import Mapping
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

HUB_NAME = "facebook/dinov2-small"
PATCH = 14
WIDTH = 384
TAPPED_BLOCKS = (6, 9, 12)  # earlier blocks know edges, later ones know what a thing is
_HEADS = 6


class Backbone(nn.Module):
    def __init__(self, hub_name: str = HUB_NAME) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(hub_name, "model.safetensors"))
        self.embed = nn.Conv2d(3, WIDTH, PATCH, PATCH)
        self.embed.load_state_dict(_under(weights, "embeddings.patch_embeddings.projection."))
        positions = weights["embeddings.position_embeddings"]
        side = round((positions.shape[1] - 1) ** 0.5)
        self.class_token = nn.Parameter(weights["embeddings.cls_token"] + positions[:, :1])
        self.positions = nn.Parameter(positions[:, 1:].mT.reshape(1, WIDTH, side, side))
        self.blocks = nn.ModuleList(
            _Block(_under(weights, f"encoder.layer.{index}.")) for index in range(TAPPED_BLOCKS[-1])
        )
        self.requires_grad_(False).eval()

    def forward(self, image: Tensor) -> Tensor:
        """1 x 3 x H x W to 1 x H/28 x W/28 x 1152. It looks at the image at half size."""
        grid = self.embed(functional.avg_pool2d(image, 2))
        grid = grid + functional.interpolate(self.positions, grid.shape[2:], mode="bilinear")
        tokens = torch.cat([self.class_token, grid.flatten(2).transpose(1, 2)], 1)
        tapped = []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in TAPPED_BLOCKS:
                tapped.append(functional.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(tapped, 2).reshape(1, grid.shape[2], grid.shape[3], WIDTH * len(tapped))


class _Block(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.norm1.load_state_dict(_under(weights, "norm1."))
        self.norm2.load_state_dict(_under(weights, "norm2."))
        self.query = _linear(weights, "attention.attention.query.")
        self.key = _linear(weights, "attention.attention.key.")
        self.value = _linear(weights, "attention.attention.value.")
        self.mix = _linear(weights, "attention.output.dense.", weights["layer_scale1.lambda1"])
        self.expand = _linear(weights, "mlp.fc1.")
        self.reduce = _linear(weights, "mlp.fc2.", weights["layer_scale2.lambda1"])

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        attend: Any = _Attention.apply
        tokens = tokens + self.mix(attend(self.query(normed), self.key(normed), self.value(normed)))
        result: Tensor = tokens + self.reduce(functional.gelu(self.expand(self.norm2(tokens))))
        return result


class _Attention(torch.autograd.Function):
    """Exports as onnxruntime's fused operator, which never holds the whole attention matrix."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        query, key, value = (
            part.unflatten(2, (_HEADS, -1)).transpose(1, 2) for part in (query, key, value)
        )
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=_HEADS)
        return fused.setType(query.type())


def _under(weights: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): weights[name] for name in weights if name.startswith(prefix)}


def _linear(weights: Mapping[str, Tensor], prefix: str, scale: Tensor | None = None) -> nn.Linear:
    weight, bias = weights[prefix + "weight"], weights[prefix + "bias"]
    if scale is not None:
        weight, bias = weight * scale[:, None], bias * scale
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer
