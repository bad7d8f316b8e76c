"""Choose which of a photo's seals a name is meant for."""

from collections.abc import Iterable

from edge.segment.detection import Box, Detection, box_overlap
from edge.vocabulary import SEAL

_SAME_SEAL = 0.5  # overlap of boxes


def seals_by_size(detections: Iterable[Detection], at: Box | None = None) -> list[Detection]:
    """Largest first, and only those at the labelled place if there is one."""
    seals = (found for found in detections if found.label == SEAL)
    there = (seal for seal in seals if at is None or box_overlap(seal.bbox, at) >= _SAME_SEAL)
    return sorted(there, key=lambda seal: -seal.area)
