"""Train HardNet on warped patches, and then also on the real matches that it has learnt to find."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..precision import fast_precision
from ..trainer import Trainer
from .mining import Mined, mine
from .network import SteerableHardNet
from .pairs import Correspondence, Pairs, patch_pairs
from .photos import Individuals

_PAIRS = 288
_PAIRS_OF_ONE_PHOTO = 48
_MINE_AT = (0.15, 0.35, 0.6)  # shares of the steps
_REAL_SHARE = 0.45
_TWIN_SHARE = 0.45
_TEMPERATURE = 0.07
_SAME_SPOT = 10  # px; closer anchors are no negatives for each other


def fit_hardnet(
    trainer: Trainer[SteerableHardNet], sources: Sequence[Individuals], afresh: bool
) -> Iterator[dict[str, float]]:
    """Yields the loss of each step."""
    warped = [[(view, view) for views in source for view in views] for source in sources]
    mined = [Mined([], []) for _ in sources]
    rounds = [int(share * trainer.steps) for share in _MINE_AT]
    rounds[0] *= afresh  # a trained network finds matches from the start
    resumed_at = trainer.step
    # A large folder counts for more, but must not drown a small one of another species.
    shares = np.array([len(photos) ** 0.2 for photos in warped])
    while trainer.step < trainer.steps:
        if trainer.step in rounds or trainer.step == resumed_at > rounds[0]:
            network = trainer.network.eval()
            mined = [mine(network, source) for source in sources]
            network.train()
        rng = np.random.default_rng(trainer.step)
        # A batch keeps to one species, since its own kind are an animal's hardest negatives.
        source = rng.choice(len(sources), p=shares / shares.sum())
        batch = _batch(warped[source], mined[source], rng)
        loss = _contrastive_loss(trainer.network, batch)
        trainer.descend(loss)
        yield {"loss": loss.item(), "matched photo pairs": sum(len(pairs.same) for pairs in mined)}


def _batch(warped: Sequence[Correspondence], mined: Mined, rng: np.random.Generator) -> list[Pairs]:
    """Twins go in together, so that the network learns to see past a likeness of build and pose."""
    batch: list[Pairs] = []
    while (missing := _PAIRS - sum(len(pairs.patches) for pairs in batch)) > 0:
        choice, disguise = rng.random(), int(rng.integers(2**31))
        if choice < _TWIN_SHARE and mined.twins and missing > 1:
            twins = mined.twins[rng.integers(len(mined.twins))]
            batch += [
                patch_pairs((view, view), min(missing // 2, _PAIRS_OF_ONE_PHOTO), disguise, rng)
                for view in twins
            ]
        else:
            pool = mined.same if 1 - choice < _REAL_SHARE * min(1, len(mined.same) / 20) else warped
            batch.append(
                patch_pairs(
                    pool[int(rng.integers(len(pool)))],
                    min(missing, _PAIRS_OF_ONE_PHOTO),
                    disguise,
                    rng,
                )
            )
    return batch


def _contrastive_loss(network: SteerableHardNet, batch: Sequence[Pairs]) -> Tensor:
    device = next(network.parameters()).device
    patches, angles = (
        torch.from_numpy(np.concatenate(arrays)).to(device, torch.float32).flatten(0, 1)
        for arrays in zip(*((pairs.patches, pairs.angles) for pairs in batch), strict=True)
    )
    with fast_precision(device):
        descriptors = network(patches.contiguous(memory_format=torch.channels_last))
    # A frame turned one way shows the fur turned the other way, so this turns it back.
    spin = torch.exp(1j * angles[:, None] * network.turn_frequencies)
    upright = torch.view_as_real(torch.view_as_complex(descriptors.unflatten(1, (-1, 2))) * spin)
    anchors, positives = upright.flatten(1).unflatten(0, (-1, 2)).unbind(1)

    centres = [torch.from_numpy(pairs.centres) for pairs in batch]
    close = torch.block_diag(*(torch.cdist(points, points) < _SAME_SPOT for points in centres))
    logits = (anchors @ positives.T / _TEMPERATURE).masked_fill(
        close.fill_diagonal_(0).to(device), -1e4
    )
    partners = torch.arange(len(logits), device=device)
    return (cross_entropy(logits, partners) + cross_entropy(logits.T, partners)) / 2
