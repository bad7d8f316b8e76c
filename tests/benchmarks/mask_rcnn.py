"""Fine-tune a torchvision Mask R-CNN for a short while, as a lab might, for `edge export` to take.

python tests/benchmarks/mask_rcnn.py LABELS CHECKPOINT [MINUTES]
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from edge_export.segmenter.frame import crop_of
from edge_export.segmenter.recipe import TrainingPhoto
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import masks_to_boxes

from edge.parsing.labels.formats import read_labels


def example(photo, rng):
    frame = crop_of(TrainingPhoto(photo, ()), (416, 320), rng)
    masks = torch.from_numpy(frame.owners == np.arange(1, len(frame.classes) + 1)[:, None, None])
    masks = masks[(masks.any(1).sum(1) > 4) & (masks.any(2).sum(1) > 4)]
    target = {
        "boxes": masks_to_boxes(masks),
        "labels": torch.ones(len(masks), dtype=torch.int64),
        "masks": masks.byte(),
    }
    return [torch.from_numpy(frame.colour).permute(2, 0, 1)], [target]


def main(labels, checkpoint, minutes=6):
    torch.manual_seed(0)
    backbone = resnet_fpn_backbone(backbone_name="resnet18", weights=None, trainable_layers=2)
    backbone.body.load_state_dict(
        load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")), strict=False
    )
    model = MaskRCNN(
        backbone, 2, min_size=320, box_batch_size_per_image=24, rpn_post_nms_top_n_train=200
    ).train()
    optimiser = torch.optim.AdamW(
        [one for one in model.parameters() if one.requires_grad], fused=True
    )
    photos, rng, started, steps = read_labels(labels), np.random.default_rng(0), time.monotonic(), 0
    while (done := (time.monotonic() - started) / 60 / float(minutes)) < 1:
        optimiser.param_groups[0]["lr"] = 3e-4 * min(done / 0.05 + 0.01, 1, 2 * (1 - done))
        with torch.autocast("cpu"):
            losses = model(*example(photos[rng.integers(len(photos))], rng))
        optimiser.zero_grad()
        sum(losses.values()).backward()
        optimiser.step()
        steps += 1
    torch.save({"model": model.state_dict(), "steps": steps}, checkpoint)
    print(f"{steps} steps")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
