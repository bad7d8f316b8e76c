"""How the runtime is to feed our own segmenter."""

from edge.inference.manifest import Judge, Origin, Resize, SegmenterManifest

from .backbone import HUB_NAME
from .frame import CLASSES
from .judge import QUICK_SIDE, SIDE

ARCHITECTURE = "seal-edge proposer and judge"
JUDGE = Judge(side=SIDE, quick_side=QUICK_SIDE, least_proposal=0.35, same_appearance=0.62)
MANIFEST = SegmenterManifest(
    format=2,
    origin=Origin(architecture=ARCHITECTURE, checkpoint="", backbone=HUB_NAME),
    outputs=("boxes", "scores"),
    std=(255, 255, 255),
    resize=Resize(longest=640, multiple=32),
    judge=JUDGE,
    classes=CLASSES,
    threshold=0.5,
)
