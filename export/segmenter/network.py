"""Backbone and heads joined into the signature that the runtime expects of any segmenter."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import nms

from .backbone import Backbone
from .heads import MASK_SIZE, STRIDE, Heads, image_size, windows_round

_MOST_PROPOSALS = 48
_LEAST_PROPOSAL_SCORE = 0.3  # with less, even a perfect outline scores under 0.55
_LEAST_HINT = 0.12
_SMALL = 64  # px
_SAME_BOX = 0.6


class SealSegmenter(nn.Module):
    def __init__(self, heads: Heads) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.heads = heads

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        proposals = self.heads.proposer(self.backbone(image), functional.avg_pool2d(image, 2))
        scores, classes = proposals.logits.sigmoid().max(1, keepdim=True)
        peaks = (scores * (scores == functional.max_pool2d(scores, 3, 1, 1))).flatten()
        peaks, cells = peaks.topk(_MOST_PROPOSALS)
        boxes = proposals.boxes[0].flatten(1).T[cells]
        hinting = (peaks > _LEAST_HINT) & ((boxes[:, 2:] - boxes[:, :2]).amax(1) < _SMALL)
        # The best proposal always goes on, since not every operator takes an empty batch.
        likely = (peaks > _LEAST_PROPOSAL_SCORE) | (torch.arange(_MOST_PROPOSALS) == 0)
        wanted = (likely | hinting).nonzero()[:, 0]
        kept = wanted[nms(boxes[wanted], peaks[wanted], _SAME_BOX)]
        outlined, hints = kept[likely[kept]], kept[~likely[kept]]

        columns = scores.shape[3]
        seeds = (torch.stack([cells % columns, cells // columns], 1).float() + 0.5) * STRIDE
        windows = windows_round(boxes, image_size(image))
        outliner = self.heads.outliner
        masks, quality = outliner(
            *outliner.gather(proposals.cells, image, windows[outlined], seeds[outlined])
        )
        # A small thing keeps a low score however poor its outline, so that it gets a closer look.
        least = peaks.clamp(max=_LEAST_PROPOSAL_SCORE) * hinting
        judged = torch.maximum((peaks[outlined] * quality.sigmoid()).sqrt(), least[outlined])
        every = torch.cat([outlined, hints])
        return (
            windows[every],
            torch.cat([judged, least[hints]]),
            classes.flatten()[cells[every]],
            torch.cat([masks.sigmoid(), masks.new_zeros(hints.shape[0], MASK_SIZE, MASK_SIZE)]),
        )
