"""Detectron2's Mask R-CNN, in the six forms of the Ladoga thesis."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from torch import Tensor, nn

from edge.errors import EdgeError
from edge.inference.manifest import Origin, Resize, SegmenterManifest

from .checkpoint import Weights, load_into
from .conversion import Conversion
from .rcnn import LEAST_SCORE, THRESHOLD, convert_rcnn, name_classes, require_mask_head

_CLASSIFIER = "roi_heads.box_predictor.cls_score.weight"


def is_detectron(weights: Weights) -> bool:
    has_proposals = any(name.startswith("proposal_generator.") for name in weights)
    return has_proposals and _CLASSIFIER in weights


def form_of(weights: Weights) -> str:
    depth = 101 if any("res4.22." in name for name in weights) else 50
    if any(name.startswith("backbone.fpn_") for name in weights):
        return f"R{depth}-FPN"
    return f"R{depth}-{'C4' if 'roi_heads.res5.0.conv1.weight' in weights else 'DC5'}"


def convert_detectron(
    weights: Weights,
    classes: Sequence[str],
    size: int | None,
    config: Path | None,
    form: str | None,
) -> Conversion[SegmenterManifest]:
    actual = form_of(weights)
    if form and re.findall(r"101|50|FPN|DC5|C4", form.upper()) != actual[1:].split("-"):
        raise EdgeError(f"the weights are those of {actual}, not {form}. Leave out --form")
    require_mask_head(weights)
    count = len(weights[_CLASSIFIER]) - 1
    settings, model = _build(actual, config, count)
    architecture = f"Detectron2 Mask R-CNN, {actual}"
    # Early versions also saved values that are now worked out from the config.
    derived = re.compile("^pixel_|cell_anchors")
    weights = {name: value for name, value in weights.items() if not derived.search(name)}
    load_into(model, weights, architecture + (f" as {config} sets it up" if config else ""))
    shortest = size or settings.INPUT.MIN_SIZE_TEST or 800
    manifest = SegmenterManifest(
        origin=Origin(architecture=architecture, checkpoint=""),
        colour_order=settings.INPUT.FORMAT,
        resize=Resize(shortest=shortest, longest=max(shortest, settings.INPUT.MAX_SIZE_TEST)),
        classes=name_classes(count, classes),
        threshold=THRESHOLD,
    )
    return convert_rcnn(_Inference(model), manifest)


def _build(form: str, config: Path | None, classes: int) -> tuple[Any, nn.Module]:
    try:
        with warnings.catch_warnings(action="ignore"):
            from detectron2.config import get_cfg
            from detectron2.modeling import build_model
            from detectron2.utils.file_io import PathManager
    except ModuleNotFoundError:
        raise EdgeError(
            "this is a Detectron2 checkpoint, and converting it needs Detectron2. In a clone of"
            " seal-edge, run `make detectron2`, and then use .venv-detectron2/bin/edge for this"
            " command"
        ) from None
    PathManager.set_logging(False)  # iopath's telemetry fails, and prints its traceback
    settings = get_cfg()
    settings.set_new_allowed(True)
    try:
        settings.merge_from_file(str(config or zoo_config(form)), allow_unsafe=False)
    except (OSError, ValueError, KeyError, AssertionError, TypeError, yaml.YAMLError) as error:
        raise EdgeError(f"{config} is not a Detectron2 YAML config: {error}") from None
    settings.MODEL.DEVICE = "cpu"
    settings.MODEL.ROI_HEADS.NUM_CLASSES = classes
    settings.MODEL.ROI_HEADS.SCORE_THRESH_TEST = LEAST_SCORE
    return settings, build_model(settings)


def zoo_config(form: str) -> Path:
    import detectron2

    name = f"mask_rcnn_R_{form[1:].replace('-', '_')}_3x.yaml"
    return Path(detectron2.__file__).parent / "model_zoo/configs/COCO-InstanceSegmentation" / name


class _Inference(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        (detected,) = self.model.inference([{"image": image[0]}], do_postprocess=False)
        return (
            detected.pred_boxes.tensor,
            detected.scores,
            detected.pred_classes,
            detected.pred_masks[:, 0],
        )
