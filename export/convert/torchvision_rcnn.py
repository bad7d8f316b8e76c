"""torchvision's Mask R-CNN: version 1 on any ResNet, and version 2."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN, maskrcnn_resnet50_fpn_v2
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

from edge.inference.manifest import Origin, Resize, SegmenterManifest

from .checkpoint import Weights, load_into
from .conversion import Conversion
from .rcnn import LEAST_SCORE, THRESHOLD, convert_rcnn, name_classes, require_mask_head

_CLASSIFIER = "roi_heads.box_predictor.cls_score.weight"
# By whether blocks are bottlenecks, and how many the third stage has.
_RESNETS = {(False, 2): 18, (False, 6): 34, (True, 6): 50, (True, 23): 101, (True, 36): 152}


def is_torchvision(weights: Weights) -> bool:
    return "backbone.body.conv1.weight" in weights and _CLASSIFIER in weights


def convert_torchvision(
    weights: Weights, classes: Sequence[str], size: int | None
) -> Conversion[SegmenterManifest]:
    require_mask_head(weights)
    count = len(weights[_CLASSIFIER])
    if "rpn.head.conv.1.0.weight" in weights:
        architecture = "torchvision Mask R-CNN v2, ResNet-50-FPN"
        model = maskrcnn_resnet50_fpn_v2(num_classes=count, box_score_thresh=LEAST_SCORE)
    else:
        blocks = {
            name.split(".")[3] for name in weights if name.startswith("backbone.body.layer3.")
        }
        depth = _RESNETS.get(("backbone.body.layer1.0.conv3.weight" in weights, len(blocks)), 50)
        architecture = f"torchvision Mask R-CNN v1, ResNet-{depth}-FPN"
        backbone = resnet_fpn_backbone(
            backbone_name=f"resnet{depth}",
            weights=None,
            norm_layer=nn.BatchNorm2d,
            trainable_layers=5,
        )
        model = MaskRCNN(backbone, count, box_score_thresh=LEAST_SCORE)
    load_into(model, weights, architecture)
    shortest = size or model.transform.min_size[0]
    manifest = SegmenterManifest(
        origin=Origin(architecture=architecture, checkpoint=""),
        std=(255, 255, 255),
        resize=Resize(shortest=shortest, longest=max(shortest, model.transform.max_size)),
        classes=name_classes(count - 1, classes),
        threshold=THRESHOLD,
    )
    return convert_rcnn(_Inference(model), manifest)


class _Inference(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        # The runtime resizes the photo and pastes the masks.
        model.transform.resize = lambda image, target: (image, target)
        model.transform.postprocess = lambda detected, *_: detected

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        (detected,) = self.model([image[0]])
        return (
            detected["boxes"],
            detected["scores"],
            detected["labels"] - 1,
            detected["masks"][:, 0],
        )
