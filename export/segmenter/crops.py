"""Which crops of a batch the judge learns from, and the truth about each."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import roi_align

from edge.segment.windows import OF_LENGTH, OF_SIDE

from .frame import CLASSES, FRAME_SIZE, IGNORED, STRIDE
from .judge import SIDE
from .targets import Example
from .weather import relit

NOTHING = len(CLASSES)  # the judge's class for a stone, a leaf or a wave
_SAME_BOX = 0.4


class Picks(NamedTuple):
    frames: Tensor  # N places in the batch
    boxes: Tensor  # N x 4

    def take(self, places: Tensor | slice) -> "Picks":
        return Picks(self.frames[places], self.boxes[places])


class Truths(NamedTuple):
    owners: Tensor  # N: the instance that each box means, or 0
    classes: Tensor  # N
    allowed: Tensor  # N x (classes + 1): the answers that the labels do not rule out
    known: Tensor  # N: false where the labels cannot tell what is meant


def joined(*parts: Picks) -> Picks:
    return Picks(*map(torch.cat, zip(*parts, strict=True)))


def true_picks(batch: Example, count: int) -> Picks:
    """Seals count most, and a crowd counts for less than its number."""
    present = batch.areas > 0
    chances = present * torch.where(batch.classes == 0, 1, 0.5) * (batch.areas / 600).clamp(0.2, 1)
    chances = chances / (present.sum(1, keepdim=True) + 1).sqrt()
    drawn = torch.multinomial(chances.flatten() + 1e-9, count, replacement=True)
    picks = Picks(drawn // chances.shape[1], batch.boxes.flatten(0, 1)[drawn])
    return jittered(picks, 0.12 * torch.rand(count, 1, device=drawn.device))


def jittered(picks: Picks, spread: Tensor | float) -> Picks:
    sides = (picks.boxes[:, 2:] - picks.boxes[:, :2]).repeat(1, 2)
    return Picks(picks.frames, in_frame(picks.boxes + torch.randn_like(sides) * sides * spread))


def in_frame(boxes: Tensor) -> Tensor:
    """At least 4 px wide and high."""
    sides = []
    for axis, limit in enumerate(FRAME_SIZE):
        start = boxes[:, axis].clamp(0, limit - 4)
        sides.append((start, boxes[:, axis + 2].clamp(max=limit).maximum(start + 4)))
    return torch.stack([sides[0][0], sides[1][0], sides[0][1], sides[1][1]], 1)


def overlaps(boxes: Tensor, others: Tensor) -> Tensor:
    """The IoU of boxes, along any leading axes that broadcast."""
    corners = boxes[..., :2].maximum(others[..., :2]), boxes[..., 2:].minimum(others[..., 2:])
    common = _area(torch.cat(corners, -1))
    return common / (_area(boxes) + _area(others) - common + 1e-6)


def _area(boxes: Tensor) -> Tensor:
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp(min=0)
    return sides[..., 0] * sides[..., 1]


def truths_of(batch: Example, picks: Picks) -> Truths:
    """A box means the instance whose box it matches, or else the one under its centre."""
    frames, boxes = picks
    best, matched = overlaps(boxes[:, None], batch.boxes[frames]).max(1)
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).long().unbind(1)
    central = batch.owners[frames, y, x].long()
    owners = torch.where(best >= _SAME_BOX, matched, central * (central != IGNORED))
    classes = batch.classes[frames, owners]
    cells = (batch.owners[:, None, 2::4, 2::4] > 0).float()
    covered = _sampled(cells, frames, boxes / 4, 4).mean((1, 2, 3))
    doubts = batch.doubts[frames, y // STRIDE, x // STRIDE].long() * (classes == NOTHING)
    bits = (doubts | 1 << classes)[:, None] >> torch.arange(NOTHING + 1, device=boxes.device)
    return Truths(owners, classes, (bits & 1).bool(), (classes != NOTHING) | (covered < 0.2))


def windows_round(boxes: Tensor) -> Tensor:
    centres, sides = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    reach = (OF_SIDE * sides + OF_LENGTH * sides.amax(1, keepdim=True)) / 2
    return in_frame(torch.cat([centres - reach, centres + reach], 1))


def crops_of(images: Tensor, picks: Picks) -> Tensor:
    """N x 4 x SIDE x SIDE, as the judge takes them."""
    windows = windows_round(picks.boxes)
    steps = (torch.arange(SIDE, device=images.device) + 0.5) / SIDE
    points = windows[:, :2, None] + steps * (windows[:, 2:] - windows[:, :2])[..., None]
    inside = (points >= picks.boxes[:, :2, None]) & (points < picks.boxes[:, 2:, None])
    in_box = inside[:, 1, None, :, None] & inside[:, 0, None, None, :]
    return torch.cat([_sampled(images, picks.frames, windows, SIDE), in_box], 1)


def masks_of(batch: Example, picks: Picks, owners: Tensor) -> tuple[Tensor, Tensor]:
    """N x SIDE x SIDE, and each whole instance's area as a share of its window's."""
    wanted = owners.where(owners > 0, IGNORED - 1).byte()
    whole = (batch.owners[picks.frames] == wanted[:, None, None])[:, None].float()
    windows = windows_round(picks.boxes)
    masks = _sampled(whole, torch.arange(len(whole), device=whole.device), windows, SIDE)
    return masks[:, 0], batch.areas[picks.frames, owners] / _area(windows)


def weathered(crops: Tensor) -> Tensor:
    """In another light, and some as coarse as if they were far away."""
    colour = relit(crops[:, :3])
    for start, side in enumerate((40, 56, 80)):
        if len(some := colour[start::12]):
            coarse = functional.interpolate(some, side, mode="area")
            colour[start::12] = functional.interpolate(coarse, SIDE, mode="bilinear")
    return torch.cat([colour, crops[:, 3:]], 1)


def _sampled(layers: Tensor, frames: Tensor, windows: Tensor, side: int) -> Tensor:
    regions = torch.cat([frames[:, None], windows], 1)
    sampled: Tensor = roi_align(layers, regions, side, sampling_ratio=2, aligned=True)
    return sampled
