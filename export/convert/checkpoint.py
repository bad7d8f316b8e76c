"""Read the weights out of a checkpoint, without running code from it."""

import argparse
import pickle
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PosixPath
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import torch
from huggingface_hub import hf_hub_download, list_repo_files
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from edge.errors import EdgeError
from edge.inference.manifest import TRAINABLE_FILE

Network = TypeVar("Network", bound=nn.Module)
Weights = dict[str, Tensor]
_WEIGHT_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin", ".ckpt", ".tar")
_WRAPPERS = ("state_dict", "model_state_dict", "model", "net", "weights")
_DAMAGE = (RuntimeError, EOFError, OSError, LookupError, ValueError, SafetensorError, BadZipFile)
_SCALAR = np.float64(0).__reduce__()[0]
# Plain data that training scripts save beside the weights.
_HARMLESS: list[Any] = [
    argparse.Namespace,
    PosixPath,
    np.dtype,
    _SCALAR,
    (_SCALAR, "numpy.core.multiarray.scalar"),
    *(type(np.dtype(kind)) for kind in ("f4", "f8", "i4", "i8")),
]


def locate(source: str) -> Path:
    """A file, a model folder, or OWNER/NAME[/FILE] on the Hugging Face hub."""
    path = Path(source)
    if path.is_dir() and not (path / TRAINABLE_FILE).is_file():
        raise EdgeError(f"{path} is a folder without a {TRAINABLE_FILE}. Name the checkpoint file")
    if path.exists():
        return path / TRAINABLE_FILE if path.is_dir() else path
    name = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+))?", source)
    if not name or name[1].endswith((*_WEIGHT_SUFFIXES, ".onnx")) or Path(path.parts[0]).exists():
        raise EdgeError(f"{source}: no such file")
    try:
        files = [name[2]] if name[2] else list_repo_files(name[1])
        files = [file for file in files if file.endswith(_WEIGHT_SUFFIXES)]
        if len(files) == 1:
            return Path(hf_hub_download(name[1], files[0]))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well
        cause = str(error).partition("\n")[0]
        raise EdgeError(f"{source} is no file here, nor could the hub give it: {cause}") from None
    choices = ", ".join(f"{name[1]}/{file}" for file in files) or "it has none"
    raise EdgeError(f"{source}: name one of its checkpoints: {choices}")


def refuse_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(24).startswith(b"version https://git-lfs"):
            raise EdgeError(f"{path} is a Git LFS pointer, not the weights. Run `git lfs pull`")


def read_weights(path: Path, trusted: bool = False) -> Weights:
    refuse_pointer(path)
    content = _load(path, trusted)
    while isinstance(content, Mapping) and (keys := [key for key in _WRAPPERS if key in content]):
        content = content[keys[0]]
    if isinstance(content, nn.Module):
        content = content.state_dict()
    entries = content.items() if isinstance(content, Mapping) else ()
    weights = {str(name): value for name, value in entries if isinstance(value, Tensor)}
    if not weights:
        raise EdgeError(f"{path} holds no weights. Save them with torch.save(model.state_dict())")
    # DataParallel, torch.compile and Lightning each put a prefix on every name.
    while all(re.match(r"(module|_orig_mod|model)\.", name) for name in weights):
        weights = {name.partition(".")[2]: value for name, value in weights.items()}
    return weights


def load_into(network: nn.Module, weights: Weights, architecture: str) -> None:
    """Every weight must fit: one that is left out would stay random."""
    wanted = network.state_dict()
    misfit = [
        name for name in wanted if name in weights and wanted[name].shape != weights[name].shape
    ]
    # Loading also renames the weights of older library versions, so it tells what is missing.
    missing, extra = ([], []) if misfit else network.load_state_dict(weights, strict=False)
    for faulty, problem in (
        (misfit, "has other sizes of"),
        (missing, "lacks"),
        (extra, "also has"),
    ):
        if names := [name for name in faulty if "num_batches" not in name]:
            more = f" and {len(names) - 1} more" if len(names) > 1 else ""
            raise EdgeError(f"not a checkpoint of {architecture}: it {problem} {names[0]}{more}")


def _load(path: Path, trusted: bool) -> Any:
    damaged = f"{path} is cut off, damaged or not a PyTorch checkpoint. Copy it again"
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals(_HARMLESS):
            return torch.load(path, "cpu", weights_only=not trusted)
    except pickle.UnpicklingError as error:
        if not (code := re.search(r"GLOBAL (\S+)", str(error))):
            raise EdgeError(damaged) from None
        raise EdgeError(
            f"{path} holds Python objects beside its weights ({code[1]}), and loading them can "
            "run code. Save model.state_dict() alone or, if you know who made it, add --trust"
        ) from None
    except _DAMAGE:
        raise EdgeError(damaged) from None


def with_trainable(build: Callable[[], Network], folder: Path | None, architecture: str) -> Network:
    """A network to train: with a model folder's weights, or else with seeded random ones."""
    torch.manual_seed(0)
    network = build()
    if folder and not (folder / TRAINABLE_FILE).is_file():
        raise EdgeError(
            f"{folder} has no {TRAINABLE_FILE}. Only {architecture} can be trained further"
        )
    if folder:
        load_into(network, read_weights(folder / TRAINABLE_FILE), architecture)
    return network
