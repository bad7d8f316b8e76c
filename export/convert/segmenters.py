"""Tell from a checkpoint which kind of segmenter it is."""

from collections.abc import Sequence
from pathlib import Path

from edge.errors import EdgeError
from edge.inference.manifest import SegmenterManifest

from .checkpoint import Weights, read_weights
from .conversion import Conversion
from .detectron import convert_detectron, is_detectron
from .own_segmenter import is_own
from .torchvision_rcnn import convert_torchvision, is_torchvision
from .yolo import convert_yolo


def convert_segmenter(
    path: Path,
    trusted: bool = False,
    classes: Sequence[str] = (),
    size: int | None = None,
    config: Path | None = None,
    form: str | None = None,
) -> Conversion[SegmenterManifest] | Weights:
    """Our own segmenter comes back as its weights, for `export_own`."""
    if path.suffix.lower() == ".onnx":
        return convert_yolo(path, classes, size)
    weights = read_weights(path, trusted)
    if is_own(weights):
        return weights
    if is_torchvision(weights):
        return convert_torchvision(weights, classes, size)
    if is_detectron(weights):
        return convert_detectron(weights, classes, size, config or _config_beside(path), form)
    remedy = (
        "For a HardNet, use `edge export hardnet`"
        if "features.0.weight" in weights
        else "Save a YOLO model as ONNX first"
    )
    raise EdgeError(
        "not a Mask R-CNN of Detectron2 or torchvision, nor our own segmenter: its first weight is"
        f" {next(iter(weights))}. {remedy}"
    )


def _config_beside(checkpoint: Path) -> Path | None:
    """Detectron2 saves it there, and it may change what the weights cannot show, such as
    anchors."""
    path = checkpoint.with_name("config.yaml")
    return path if path.is_file() and b"ROI_HEADS" in path.read_bytes() else None
