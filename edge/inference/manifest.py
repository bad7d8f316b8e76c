"""`manifest.json`: all that the runtime needs to know about a model folder."""

import hashlib
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from edge.parsing.documents import Strict

MANIFEST_FILE = "manifest.json"
MODEL_FILE = "model.onnx"
JUDGE_FILE = "judge.onnx"
TRAINABLE_FILE = "trainable.safetensors"


class Origin(Strict):
    architecture: str
    checkpoint: str  # its file name or hub name
    backbone: str | None = None  # the hub model that training needs beside the trainable weights
    precision: Literal["float32", "int8"] = "float32"


class Resize(Strict):
    """Scale, keeping the shape, until one of the limits is met; then round each side."""

    longest: int = Field(gt=0)
    shortest: int | None = Field(None, gt=0)
    within: tuple[PositiveInt, PositiveInt] | None = None  # a width and a height
    multiple: int = Field(1, gt=0)

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        scale = self.longest / max(width, height)
        if self.shortest:
            scale = min(scale, self.shortest / min(width, height))
        if self.within:
            scale = min(scale, self.within[0] / width, self.within[1] / height)
        across, down = (max(1, int(side * scale / self.multiple + 0.5)) for side in (width, height))
        return across * self.multiple, down * self.multiple


class CloserLook(Strict):
    """Small, doubtful detections are enlarged and run again, each in a square of `side` px."""

    least_score: float  # of such a detection
    largest: float  # px of the input that its box may be long
    side: int = Field(gt=0)
    sure_score: float  # that it must then reach, since most such things are stones


class Judge(Strict):
    """In: `crops`, N x 4 x S x S, S being `side` or `quick_side`: the colours as for `image`, then
    1 inside the box of the thing that is meant. edge.segment.windows says what a crop shows.

    Out: `logits` N x (classes + 1), the last for anything else; `masks` N x M x M (probabilities,
    over the crop); `fits` N (each mask's expected IoU with one whole animal); `embeddings`, of
    which `logits` are a linear function; and `appearances`, unit vectors that are alike for one
    thing in any light.
    """

    inputs: tuple[str] = ("crops",)
    outputs: tuple[str, ...] = ("logits", "masks", "fits", "embeddings", "appearances")
    sha256: str = ""  # of judge.onnx
    side: int = Field(gt=0)
    quick_side: int = Field(gt=0)  # of the crop for a first look, which frames the next
    least_proposal: float = Field(gt=0, le=1)  # to be judged; edge.segment.proposals says how
    same_appearance: float = Field(gt=0, le=1)  # the least cosine between views of one thing


class Manifest(Strict):
    format: Literal[1, 2] = 1  # 2 adds `judge`, `within` and `fit`
    kind: str
    origin: Origin
    inputs: tuple[str]
    outputs: tuple[str, ...]
    sha256: str = ""  # of model.onnx

    @property
    def checksums(self) -> dict[str, str]:
        """By file."""
        return {MODEL_FILE: self.sha256}

    @property
    def checksum(self) -> str:
        """Of all its networks together."""
        first, *others = self.checksums.values()
        return hashlib.sha256("".join([first, *others]).encode()).hexdigest() if others else first

    @property
    def version(self) -> str:
        return self.checksum[:12]


class SegmenterManifest(Manifest):
    """In: `image`, 1 x 3 x H x W floats, as (0 to 255 - `mean`) / `std`.

    Out: `boxes` N x 4 (left, top, right, bottom in px of the input), `scores` N, `classes` N
    (places in `classes`), and `masks` N x M x M (probabilities, each stretched over its box).

    A model with a `judge` only proposes. It gives `boxes`, and `scores` N x classes.
    """

    kind: Literal["segmenter"] = "segmenter"
    inputs: tuple[str] = ("image",)
    outputs: tuple[str, ...] = ("boxes", "scores", "classes", "masks")
    colour_order: Literal["RGB", "BGR"] = "RGB"
    mean: tuple[float, float, float] = (0, 0, 0)
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (1, 1, 1)
    resize: Resize
    closer_look: CloserLook | None = None
    judge: Judge | None = None
    classes: tuple[str, ...]
    threshold: float = Field(ge=0, le=1)

    @model_validator(mode="after")
    def _has_its_outputs(self) -> Self:
        if len(self.outputs) != (wanted := 2 if self.judge else 4):
            raise ValueError(f"outputs must be {wanted} names, not {len(self.outputs)}")
        return self

    @property
    def checksums(self) -> dict[str, str]:
        return super().checksums | ({JUDGE_FILE: self.judge.sha256} if self.judge else {})


class HardNetManifest(Manifest):
    """In: `patches`, N x 1 x 32 x 32 floats on any scale. Out: `descriptors`, N unit vectors."""

    kind: Literal["hardnet"] = "hardnet"
    inputs: tuple[str] = ("patches",)
    outputs: tuple[str] = ("descriptors",)
    dimensions: int = 128
    turn_frequencies: tuple[int, ...] | None = None  # see edge.describe.steering


class PatternManifest(Manifest):
    """In: `image`, 1 x 1 x `side` x `side` grey from 0 to 1. Out: `pattern`, chances of that
    shape.

    To `pad`, the seal keeps its shape: its longer side is scaled to `side`, zeros fill the right
    and the bottom, and the output is cut back. To `stretch`, as format 1 does, it fills the square.
    """

    kind: Literal["pattern"] = "pattern"
    inputs: tuple[str] = ("image",)
    outputs: tuple[str] = ("pattern",)
    side: int = Field(512, gt=0)
    fit: Literal["pad", "stretch"] = "stretch"
    threshold: float = Field(0.6, ge=0, le=1)

    @property
    def checksum(self) -> str:
        """One network gives other descriptors when it is fed another way."""
        padded = hashlib.sha256(f"{self.sha256} {self.fit}".encode()).hexdigest()
        return padded if self.fit == "pad" else self.sha256

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        """Of the seal within the input."""
        if self.fit == "stretch":
            return self.side, self.side
        return Resize(longest=self.side).size_for(width, height)


class AffNetManifest(Manifest):
    """In: `patches`, as for a HardNet. Out: `shapes`, N x 2 x 2, to sample each patch through."""

    kind: Literal["affnet"] = "affnet"
    inputs: tuple[str] = ("patches",)
    outputs: tuple[str] = ("shapes",)


class PostureManifest(Manifest):
    """In: `thumbnails`, as edge.describe.posture makes them. Out: `logits`, N x 2: the log-odds
    that a seal faces left, and that its whole flank shows."""

    kind: Literal["posture"] = "posture"
    inputs: tuple[str] = ("thumbnails",)
    outputs: tuple[str] = ("logits",)


KINDS: dict[str, type[Manifest]] = {
    "segmenter": SegmenterManifest,
    "hardnet": HardNetManifest,
    "pattern": PatternManifest,
    "affnet": AffNetManifest,
    "posture": PostureManifest,
}
