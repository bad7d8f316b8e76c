"""A photo with its outlines, whichever format they came in."""

from dataclasses import dataclass, field
from pathlib import Path

from edge.arrays import Mask
from edge.labels.masks import Rle, decode_mask


@dataclass(frozen=True)
class Instance:
    label: str
    rle: Rle
    ignored: bool = False  # a region whose animals nobody could part: COCO's `iscrowd`
    individual: str | None = None

    @property
    def mask(self) -> Mask:
        return decode_mask(self.rle)


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    instances: list[Instance] = field(default_factory=list)
