"""Fit the segmenter's heads to cached frames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..trainer import Trainer
from .cache import frame_path, load_example
from .heads import Heads
from .loss import batch_losses

BATCH = 4


def fit_heads(trainer: Trainer[Heads], cache: Path, frames: int) -> Iterator[dict[str, float]]:
    """Yields the losses of each step."""
    while trainer.step < trainer.steps:
        epoch, batch = divmod(trainer.step, frames // BATCH)
        numbers = np.random.default_rng(epoch).permutation(frames)[batch * BATCH :][:BATCH]
        examples = [load_example(frame_path(cache, number)) for number in numbers]
        losses = batch_losses(trainer.network, examples, np.random.default_rng(trainer.step))
        trainer.descend(sum(losses.values(), start=losses["class"].new_zeros(())))
        yield {name: loss.item() for name, loss in losses.items()}
