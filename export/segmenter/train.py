"""Fit the proposer and the judge to frames that are composed as they are needed."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from ..trainer import Trainer
from .compose import Composer
from .loss import batch_losses
from .network import SealSegmenter
from .targets import Example, example_of
from .weather import photographed

# Shares of the peak learning rate. What came from the hub has least to learn.
_GENTLE = {"judge.backbone.": 0.25, "proposer.to_": 0.5}


class _Frames(Dataset[Example]):
    """Frame n depends on n alone, so a training that is resumed sees what it would have seen."""

    def __init__(self, composer: Composer, seed: int) -> None:
        self._composer = composer
        self._seed = seed

    def __getitem__(self, index: int) -> Example:
        rng = np.random.default_rng([self._seed, index])
        frame = self._composer.frame(rng)
        return example_of(frame, photographed(frame.colour, rng))


def make_trainer(
    network: SealSegmenter, folder: Path, steps: int, rate: float
) -> Trainer[SealSegmenter]:
    groups: dict[tuple[float, bool], list[torch.Tensor]] = {}
    for name, parameter in network.named_parameters():
        share = next((share for start, share in _GENTLE.items() if name.startswith(start)), 1)
        groups.setdefault((share, parameter.ndim > 1), []).append(parameter)
    settings = [
        {"params": parameters, "share": share, "weight_decay": 0.05 * decays}
        for (share, decays), parameters in groups.items()
    ]
    optimiser = torch.optim.AdamW(settings, betas=(0.9, 0.98), foreach=True)
    return Trainer(network, folder, steps, rate, optimiser)


def freeze_statistics(network: SealSegmenter) -> None:
    """Batch norm would otherwise take a few frames of one site for the whole world."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.eval()


def fit_segmenter(
    trainer: Trainer[SealSegmenter], composer: Composer, batch_size: int, seed: int = 0
) -> Iterator[dict[str, float]]:
    """Yields the losses of each step."""
    device = next(trainer.network.parameters()).device
    on_gpu = device.type == "cuda"
    cv2.setNumThreads(0)  # its threads do not survive a fork
    batches = DataLoader(
        _Frames(composer, seed),
        batch_size,
        sampler=range(trainer.step * batch_size, trainer.steps * batch_size),
        # A processor that also trains has no time to spare for composing ahead.
        num_workers=torch.get_num_threads() - 1 if on_gpu else 0,
        pin_memory=on_gpu,
    )
    for batch in batches:
        torch.manual_seed(seed << 32 | trainer.step)
        parts = (part.to(device, non_blocking=True) for part in batch)
        losses = batch_losses(trainer.network, Example(*parts))
        values = torch.stack(list(losses.values()))
        trainer.descend(values.sum())
        yield dict(zip(losses, values.tolist(), strict=True))
