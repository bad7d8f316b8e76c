"""Optimisation that the trainings share: Muon, a schedule, and checkpoints to resume from."""

import hashlib
from pathlib import Path
from typing import Generic, TypeVar

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from edge.durable import replacing
from edge.errors import EdgeError

CHECKPOINT_FILE = "checkpoint.safetensors"
_STATE_FILE = "resume.pt"
_SAVE_EVERY = 100
Network = TypeVar("Network", bound=nn.Module)
_WARM_UP = 0.03
_DECAY = 0.6  # the last share of the steps, over which the rate falls to nothing


class Trainer(Generic[Network]):
    """Unless an optimiser is given, Muon moves the weight matrices, since it learns most from few
    steps, and AdamW moves the rest. A group of parameters may name its `share` of the rate."""

    def __init__(
        self,
        network: Network,
        folder: Path,
        steps: int,
        rate: float,
        optimiser: torch.optim.Optimizer | None = None,
    ) -> None:
        self.network = network.to(memory_format=torch.channels_last).train()
        self.steps = steps
        self.step = 0
        self.checkpoint = folder / CHECKPOINT_FILE
        self._folder = folder
        self._rate = rate
        self._matrices: list[tuple[Tensor, Tensor]] = []
        self._optimisers = [optimiser] if optimiser else self._muon_and_adam()
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / _STATE_FILE).exists():
            self._resume()

    def descend(self, loss: Tensor) -> None:
        if not loss.isfinite():
            raise EdgeError(f"training diverged at step {self.step}; try a lower --rate")
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 5)
        for parameter, matrix in self._matrices:
            matrix.grad = None if parameter.grad is None else _as_matrix(parameter.grad)
        done = (self.step + 0.5) / self.steps
        rate = self._rate * min(1, done / _WARM_UP, (1 - done) / _DECAY)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate * group.get("share", 1)
            optimiser.step()
        self.step += 1
        if self.step % _SAVE_EVERY == 0 or self.step == self.steps:
            self._save()

    def _muon_and_adam(self) -> list[torch.optim.Optimizer]:
        parameters = list(self.network.parameters())
        self._matrices = [(p, _as_matrix(p.detach())) for p in parameters if _is_matrix(p)]
        return [
            torch.optim.Muon(
                [matrix for _, matrix in self._matrices],
                weight_decay=0.1,
                adjust_lr_fn="match_rms_adamw",
            ),
            torch.optim.AdamW([p for p in parameters if not _is_matrix(p)], weight_decay=0),
        ]

    def _save(self) -> None:
        weights = {name: value.contiguous() for name, value in self.network.state_dict().items()}
        with replacing(self.checkpoint) as unfinished:
            save_file(weights, unfinished)
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        state = {"step": self.step, "weights": weights, "optimisers": optimisers}
        with replacing(self._folder / _STATE_FILE) as unfinished:
            torch.save(state, unfinished)

    def _resume(self) -> None:
        state = torch.load(self._folder / _STATE_FILE, "cpu", weights_only=True)
        self.step = state["step"]
        self.network.load_state_dict(state["weights"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)


def claim_folder(output: Path, examples: object) -> None:
    """A training on other examples must not be resumed: it may have seen the held-out ones."""
    fingerprint = hashlib.sha256(repr(examples).encode()).hexdigest()
    mark = output / "labels.sha256"
    if mark.exists() and mark.read_text() != fingerprint:
        raise EdgeError(f"{output} holds a training on other labels. Choose another --output")
    with replacing(mark) as unfinished:
        unfinished.write_text(fingerprint)


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(parameter.shape[:2]) > 8


def _as_matrix(weight: Tensor) -> Tensor:
    """A view, not a copy, because convolution weights are stored channels last."""
    return weight.movedim(1, -1).flatten(1)
