"""The two further networks that the norppa method can use: a pattern extractor, and AffNet."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import torch
from onnx import load_from_string
from torch import Tensor, nn

from edge.arrays import Floats
from edge.describe.patches import PATCH_SIZE
from edge.errors import EdgeError
from edge.inference.manifest import AffNetManifest, Origin, PatternManifest

from ..graphs import trace
from ..hardnet.network import standardised, tower
from .checkpoint import Weights, load_into, refuse_pointer
from .conversion import Conversion, in_pytorch
from .int8 import with_int8_convolutions
from .wrapping import Foreign, wrap

_SIDE = 512


class AffNet(nn.Module):
    """Mishkin et al. (2018), with layers numbered as in the authors' and kornia's checkpoints."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(*tower(16, 3)[:-2], nn.Conv2d(64, 3, 8), nn.Tanh())

    def forward(self, patches: Tensor) -> Tensor:
        across, shear, down = self.features(standardised(patches)).flatten(1).unbind(1)
        entries = [1 + across, torch.zeros_like(shear), shear, 1 + down]
        return torch.stack(entries, 1).reshape(-1, 2, 2)


def convert_affnet(weights: Weights) -> Conversion[AffNetManifest]:
    network = AffNet()
    load_into(network, weights, "AffNet")
    manifest = AffNetManifest(origin=Origin(architecture="AffNet", checkpoint=""))
    example = torch.rand(2, 1, PATCH_SIZE, PATCH_SIZE)
    graph = trace(network, example, manifest.inputs[0], {0: "count"}, manifest.outputs)
    return Conversion(manifest, graph, in_pytorch(network), _to_int8)


def convert_pattern(path: Path, trusted: bool, stretch: bool) -> Conversion[PatternManifest]:
    """Any network from a grey picture to its pattern. Weights alone do not say how they connect."""
    origin = Origin(architecture="pattern network", checkpoint="")
    foreign = Foreign.read(path) if path.suffix.lower() == ".onnx" else _traced(path, trusted)
    channels_last = foreign.shape[1] not in (1, 3)
    channels, side = foreign.shape[3 if channels_last else 1], foreign.shape[2] or _SIDE
    if channels not in (1, 3) or {*foreign.shape[1:]} - {channels, side, None}:
        raise EdgeError(f"{path} takes {foreign.shape}, not a square grey or colour picture")
    before = _ToLayout(channels or 1, channels_last)
    example = torch.rand(1, 1, side, side)
    outputs = foreign.run(before(example)[0].numpy())
    if len(outputs) != 1 or outputs[0].size != side**2:
        raise EdgeError(
            f"{path} gives {outputs[0].shape}, where a pattern network gives one value for each"
            " pixel"
        )
    after = _ToChances(side, logits=bool(outputs[0].min() < 0 or outputs[0].max() > 1))
    manifest = PatternManifest(
        format=2, origin=origin, side=side, fit="stretch" if stretch else "pad"
    )
    return Conversion(manifest, *wrap(foreign, before, after, example, manifest, {}), _to_int8)


def _traced(path: Path, trusted: bool) -> Foreign:
    refuse_pointer(path)
    if not trusted:
        raise EdgeError(
            "a pattern network must come with its layers: as ONNX or, with --trust, since they "
            "run code as they load, as TorchScript or as a whole model from torch.save"
        )
    try:
        with zipfile.ZipFile(path) as content:
            scripted = any(name.endswith("constants.pkl") for name in content.namelist())
        network = (
            torch.jit.load(path, "cpu") if scripted else torch.load(path, "cpu", weights_only=False)
        )
    except (zipfile.BadZipFile, RuntimeError, AttributeError, ImportError) as error:
        raise EdgeError(
            f"{path} cannot be loaded ({error}). Save it as TorchScript or ONNX"
        ) from None
    if not isinstance(network, nn.Module):
        raise EdgeError(f"{path} holds weights alone. Save the model as TorchScript or ONNX")
    channels = next((kernel.shape[1] for kernel in network.parameters() if kernel.ndim == 4), 1)
    graph = trace(network, torch.rand(1, channels, _SIDE, _SIDE), "x", {}, ["y"])
    return Foreign(load_from_string(graph), in_pytorch(network), [1, channels, _SIDE, _SIDE], {})


def _to_int8(graph: bytes, inputs: Iterable[Floats]) -> bytes:
    return with_int8_convolutions(graph, inputs, lambda _: True)


class _ToLayout(nn.Module):
    def __init__(self, channels: int, channels_last: bool) -> None:
        super().__init__()
        self.channels, self.channels_last = channels, channels_last

    def forward(self, image: Tensor) -> tuple[Tensor]:
        image = image.repeat(1, self.channels, 1, 1)
        return (image.permute(0, 2, 3, 1).contiguous() if self.channels_last else image,)


class _ToChances(nn.Module):
    def __init__(self, side: int, logits: bool) -> None:
        super().__init__()
        self.side, self.logits = side, logits

    def forward(self, values: Tensor) -> tuple[Tensor]:
        values = values.reshape(1, 1, self.side, self.side)
        return (values.sigmoid() if self.logits else values,)
