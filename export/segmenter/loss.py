"""The training objective of both heads, for one batch of frames."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from edge.segment.prepare import normalised

from ..precision import fast_precision
from .cache import Example
from .heads import (
    MASK_SIZE,
    STRIDE,
    Heads,
    Proposals,
    image_size,
    sample,
    window_grid,
    windows_round,
)
from .manifest import MANIFEST
from .targets import Targets, targets_for

# For each frame of the batch. A fixed total keeps oneDNN from compiling new kernels at each step.
_TRUE_WINDOWS = 2.5
_WINDOWS = 3.75


def batch_losses(
    heads: Heads, examples: Sequence[Example], rng: np.random.Generator
) -> dict[str, Tensor]:
    device = next(heads.parameters()).device
    targets = [targets_for(example) for example in examples]
    images = torch.tensor(np.concatenate([normalised(one.pixels, MANIFEST) for one in examples]))
    tokens = torch.from_numpy(np.stack([one.tokens for one in examples])).float()
    images, tokens = images.to(device, memory_format=torch.channels_last), tokens.to(device)
    with fast_precision(device):
        proposals = heads.proposer(tokens, functional.avg_pool2d(images, 2))
    losses = _proposal_losses(proposals, targets)

    picks = _true_picks(proposals, targets, rng)
    picks += _proposed_picks(proposals, targets, int(len(targets) * _WINDOWS) - len(picks), rng)
    gathered, truths, shares = [], [], []
    for index, (example, target) in enumerate(zip(examples, targets, strict=True)):
        own = [pick for pick in picks if pick[0] == index]
        if not own:
            continue
        image = images[index : index + 1]
        size = image_size(image)
        seeds = torch.tensor([(column, row) for _, row, column, _ in own], device=device)
        windows = windows_round(torch.stack([pick[3] for pick in own]), size)
        cells = proposals.cells[index : index + 1]
        gathered.append(heads.outliner.gather(cells, image, windows, (seeds + 0.5) * STRIDE))
        numbers = [target.owners[row, column] for _, row, column, _ in own]
        owners = torch.tensor(example.owners, device=device)[None, None].float()
        seen = sample(owners, window_grid(windows, MASK_SIZE) / size, "nearest")[:, 0]
        wanted = torch.tensor([number or -1 for number in numbers], device=device)
        truths.append((seen == wanted[:, None, None]).float())
        window_areas = (windows[:, 2:] - windows[:, :2]).prod(1)
        shares.append(torch.tensor(target.areas[numbers], device=device) / window_areas)
    with fast_precision(device):
        masks, quality = heads.outliner(*map(torch.cat, zip(*gathered, strict=True)))
    return losses | _outline_losses(masks, quality, torch.cat(truths), torch.cat(shares))


def _proposal_losses(proposals: Proposals, targets: Sequence[Targets]) -> dict[str, Tensor]:
    scores, weights, pull, true_boxes = (
        torch.tensor(np.stack(arrays), device=proposals.logits.device)
        for arrays in zip(
            *((one.scores, one.weights, one.pull, one.boxes[one.owners]) for one in targets),
            strict=True,
        )
    )
    entropy = functional.binary_cross_entropy_with_logits(
        proposals.logits, scores, reduction="none"
    )
    focal = (proposals.logits.sigmoid() - scores).square() * entropy * weights
    inside = pull > 0
    boxes = proposals.boxes.permute(0, 2, 3, 1)[inside]
    misfit = generalized_box_iou_loss(boxes, true_boxes[inside]) * pull[inside]
    instances = 0.5 * pull.sum() + len(targets)
    return {"class": 0.5 * focal.sum() / instances, "box": 2 * misfit.sum() / instances}


Pick = tuple[int, int, int, Tensor]  # frame, row and column of the seed, and the box to outline


def _true_picks(
    proposals: Proposals, targets: Sequence[Targets], rng: np.random.Generator
) -> list[Pick]:
    """Seeds inside true instances, with boxes between the true and the proposed one."""
    # Seals count most, and a crowd counts for less than its number.
    chances = np.stack(
        [
            one.pull * np.where(one.scores[0] > 0, 1, 0.3) / np.sqrt(one.pull.sum() + 1)
            for one in targets
        ]
    ).astype(np.float64)
    if not chances.any():
        return []
    count = int(_TRUE_WINDOWS * len(targets))
    drawn = rng.choice(chances.size, count, p=chances.ravel() / chances.sum())
    picks = []
    for index, row, column in zip(*np.unravel_index(drawn, chances.shape), strict=True):
        proposed = proposals.boxes[index, :, row, column].detach()
        true = targets[index].boxes[targets[index].owners[row, column]]
        jitter = rng.normal(0, 0.04, 4) * np.tile(true[2:] - true[:2], 2)
        box = torch.lerp(proposed.new_tensor(true + jitter), proposed, min(1, rng.uniform(0, 1.5)))
        picks.append((int(index), int(row), int(column), box))
    return picks


def _proposed_picks(
    proposals: Proposals, targets: Sequence[Targets], count: int, rng: np.random.Generator
) -> list[Pick]:
    """The proposer's own peaks, above all those that it should not have made."""
    scores, classes = proposals.logits.detach().sigmoid().max(1)
    peaks = (scores * (scores == functional.max_pool2d(scores, 3, 1, 1))).cpu().numpy()
    wanted = np.stack([one.scores.max(0) for one in targets])
    # A peak is a sure mistake only where its own class would have had an outline.
    weights = np.stack([one.weights for one in targets])
    known = np.take_along_axis(weights, classes.cpu().numpy()[:, None], 1)[:, 0] > 0.09
    chances = (peaks**3 * (1.05 - wanted) * known).astype(np.float64) + 1e-12
    drawn = rng.choice(chances.size, count, replace=False, p=chances.ravel() / chances.sum())
    return [
        (int(index), int(row), int(column), proposals.boxes[index, :, row, column].detach())
        for index, row, column in zip(*np.unravel_index(drawn, chances.shape), strict=True)
    ]


def _outline_losses(
    masks: Tensor, quality: Tensor, truths: Tensor, shares: Tensor
) -> dict[str, Tensor]:
    """`shares` is each true instance's whole area, as a share of its window's."""
    real = (truths.sum((1, 2)) > 0).float()
    entropy = functional.binary_cross_entropy_with_logits(masks, truths, reduction="none")
    soft = masks.sigmoid()
    dice = 1 - (2 * (soft * truths).sum((1, 2)) + 1) / ((soft + truths).sum((1, 2)) + 1)
    hard = (masks.detach() > 0).float()
    common = (hard * truths).mean((1, 2))
    overlap = common / (hard.mean((1, 2)) + shares - common).clamp(min=1e-6)
    goodness = ((overlap - 0.3) / 0.6).clamp(0, 1) * real
    return {
        "mask": 2 * ((entropy.mean((1, 2)) + dice) * real).sum() / real.sum().clamp(min=1),
        "quality": 0.7 * functional.binary_cross_entropy_with_logits(quality, goodness),
    }
