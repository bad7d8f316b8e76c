"""The training objective of both networks, for one batch of frames.

The judge learns from the proposer's own proposals, and most from those that it takes for seals in
error. So false seals are mined anew at every step.
"""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from ..precision import fast_precision
from .backbone import PATCH
from .crops import (
    NOTHING,
    Picks,
    Truths,
    crops_of,
    in_frame,
    jittered,
    joined,
    masks_of,
    overlaps,
    true_picks,
    truths_of,
    weathered,
)
from .judge import Judge, Verdicts
from .layers import levelled
from .network import SealSegmenter
from .proposer import Cells, best_cells
from .targets import Example
from .weather import relit

_PEAKS = 24  # of each frame, to draw the judge's crops from
_SAME_APPEARANCE = 0.6  # the cosine that parts two views of one thing from two things


def batch_losses(network: SealSegmenter, batch: Example) -> dict[str, Tensor]:
    images = (batch.pixels.permute(0, 3, 1, 2) / 255).contiguous()
    lit = relit(images).contiguous(memory_format=torch.channels_last)
    with fast_precision(images.device):
        cells = network.proposer.cells(lit)
        mimicry = _mimicry_loss(network, cells, lit)
    proposed = _proposed_picks(network.judge, batch, images, cells)
    return {
        **_proposal_losses(cells, batch),
        "mimicry": mimicry,
        **_judge_losses(network.judge, batch, images, proposed),
    }


def _proposal_losses(cells: Cells, batch: Example) -> dict[str, Tensor]:
    entropy = functional.binary_cross_entropy_with_logits(
        cells.logits, batch.scores, reduction="none"
    )
    focal = (cells.logits.sigmoid() - batch.scores).square() * entropy * batch.weights
    wanted = batch.boxes.gather(1, batch.cell_owners.flatten(1)[..., None].expand(-1, -1, 4))
    misfit = generalized_box_iou_loss(cells.boxes.flatten(2).mT, wanted) * batch.pull.flatten(1)
    instances = 0.5 * batch.pull.sum() + len(focal)
    return {"proposal": focal.sum() / instances, "box": 3 * misfit.sum() / instances}


def _mimicry_loss(network: SealSegmenter, cells: Cells, images: Tensor) -> Tensor:
    """DINOv2 teaches the proposer what things are, far beyond what our few labels can."""
    count = max(1, len(images) // 4)
    size = [PATCH * side for side in cells.middle.shape[2:]]
    with torch.no_grad():
        smaller = functional.interpolate(levelled(images[:count]), size, mode="bilinear")
        taught = network.judge.backbone(smaller)[-1][:, 1:].float()
    given = network.proposer.mimic(cells.middle[:count]).flatten(2).mT.float()
    return 1 - functional.cosine_similarity(given, taught - taught.mean((0, 1)), dim=2).mean()


@torch.no_grad()
def _proposed_picks(judge: Judge, batch: Example, images: Tensor, cells: Cells) -> Picks:
    """Two for each frame: first the judge's likeliest false seals, then proposals as they come."""
    count = len(images)
    boxes, scores = best_cells(cells, _PEAKS)
    frames = torch.arange(count, device=images.device).repeat_interleave(_PEAKS)
    picks = Picks(frames, in_frame(boxes.flatten(0, 1)))
    truths = truths_of(batch, picks)
    scores = scores.flatten(0, 1)
    no_seal = truths.known & ~truths.allowed[:, 0]
    suspects = picks.take(torch.multinomial((scores[:, 0] + 0.01) * no_seal + 1e-9, 5 * count))
    with fast_precision(images.device):
        as_seals = judge.logits(crops_of(images, suspects)).softmax(1)[:, 0]
    # The cap keeps a real seal that the labels missed from being drawn every time.
    hardest = torch.multinomial(as_seals.clamp(max=0.3) + 1e-3, count)
    chances = scores.amax(1).square() * truths.known * torch.where(truths.owners > 0, 0.3, 1)
    return joined(suspects.take(hardest), picks.take(torch.multinomial(chances + 1e-9, count)))


def _judge_losses(
    judge: Judge, batch: Example, images: Tensor, proposed: Picks
) -> dict[str, Tensor]:
    count = len(images)
    picks = joined(proposed, true_picks(batch, 3 * count // 2))
    truths = truths_of(batch, picks)
    crops = crops_of(images, picks)
    masks, areas = masks_of(batch, picks, truths.owners)

    # Some things are seen a second time, and a third time with an animal lying on them.
    twice = torch.cat([torch.arange(count // 2), torch.arange(count // 4) + 2 * count])
    twice = twice.to(images.device, non_blocking=True)
    again = crops_of(images, jittered(picks.take(twice), 0.05))
    lying = slice(len(crops) - len(twice), None)
    covered = torch.lerp(again, crops[lying], masks[lying, None])
    seen = weathered(torch.cat([crops, again, covered]))
    with fast_precision(images.device):
        verdicts = judge.verdicts(seen)
    first = Verdicts(*(part[: len(crops)] for part in verdicts))
    seen_again, seen_covered = verdicts.appearances[len(crops) :].chunk(2)
    same_place = (picks.frames[twice, None] == picks.frames) & (
        overlaps(picks.boxes[twice, None], picks.boxes) > 0.1
    )
    likeness = seen_again @ first.appearances.T
    hidden = (masks[lying].mean((1, 2)) > 0.1).float()
    appearance = (
        _hinge((seen_again * first.appearances[twice]).sum(1) - _SAME_APPEARANCE).mean()
        + _hinge(_SAME_APPEARANCE - likeness.masked_fill(same_place, -1).amax(1)).mean() / 2
        + (
            _hinge(_SAME_APPEARANCE - (seen_covered * first.appearances[twice]).sum(1)) * hidden
        ).mean()
    )
    return {
        "class": _class_loss(first.logits, truths),
        "appearance": 0.15 * appearance,
        **_outline_losses(first, masks, areas, truths),
    }


def _hinge(margins: Tensor) -> Tensor:
    return functional.softplus(1 - 10 * margins)


def _class_loss(logits: Tensor, truths: Truths) -> Tensor:
    chances = logits.log_softmax(1)
    any_allowed = -chances.masked_fill(~truths.allowed, -1e4).logsumexp(1)
    # Most of what may be an unlabelled person or bird is in truth nothing.
    as_labelled = functional.cross_entropy(
        logits, truths.classes, reduction="none", label_smoothing=0.02
    )
    trusted = (truths.classes != NOTHING) | ~truths.allowed[:, 0]
    return ((0.75 * any_allowed + 0.25 * as_labelled * trusted) * truths.known).mean()


def _outline_losses(
    verdicts: Verdicts, masks: Tensor, areas: Tensor, truths: Truths
) -> dict[str, Tensor]:
    real = truths.classes != NOTHING
    weights = real * torch.where(truths.classes == 0, 1, 0.3)
    entropy = functional.binary_cross_entropy_with_logits(verdicts.masks, masks, reduction="none")
    soft = verdicts.masks.sigmoid()
    dice = 1 - (2 * (soft * masks).sum((1, 2)) + 1) / ((soft + masks).sum((1, 2)) + 1)
    hard = (verdicts.masks.detach() > 0).float()
    common = (hard * masks).mean((1, 2))
    overlap = (common / (hard.mean((1, 2)) + areas - common).clamp(min=1e-6)).clamp(0, 1)
    misfit = functional.binary_cross_entropy_with_logits(verdicts.fits, overlap, reduction="none")
    return {
        "mask": 2 * ((entropy.mean((1, 2)) + dice) * weights).sum() / weights.sum().clamp(min=1),
        "fit": (misfit * real).sum() / real.sum().clamp(min=1),
    }
