"""How the runtime is to feed our own segmenter."""

from edge.inference.manifest import CloserLook, Origin, Resize, SegmenterManifest

from .backbone import HUB_NAME, PATCH
from .frame import CLASSES

ARCHITECTURE = "seal-edge DINOv2 segmenter"
MANIFEST = SegmenterManifest(
    origin=Origin(architecture=ARCHITECTURE, checkpoint="", backbone=HUB_NAME),
    mean=(123.675, 116.28, 103.53),
    std=(58.395, 57.12, 57.375),
    resize=Resize(longest=784, multiple=2 * PATCH),
    closer_look=CloserLook(least_score=0.12, largest=84, side=280, sure_score=0.7),
    classes=CLASSES,
    threshold=0.7,
)
