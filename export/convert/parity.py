"""Do two forms of a model agree, when the runtime's own stages drive them both?"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import cv2
import numpy as np

from edge.arrays import Floats
from edge.describe.cutout import CutOut, cut_out
from edge.describe.describer import pattern_patches
from edge.describe.norppa import pattern_input
from edge.inference.manifest import Manifest, PatternManifest, SegmenterManifest
from edge.inference.model import Kind, Network
from edge.media.cut_outs import outline_on_black
from edge.media.masks import Rle, encode_mask, overlaps
from edge.media.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.whole_frame import WholeFrameSegmenter

from .conversion import InMemory

_MANY = 12
_TIE = 1e-4  # scores this close may come in either order

_PLAIN = 8  # spread of grey levels below which a picture shows no pattern to compare on


@dataclass(frozen=True)
class Parity:
    summary: str
    passed: bool
    seconds: tuple[float, float]  # for one photo: the reference's, and the candidate's


Checked = TypeVar("Checked", bound=Manifest, contravariant=True)


class Check(Protocol[Checked]):
    def inputs(self, manifest: Checked, pictures: Sequence[Picture]) -> Iterator[Floats]: ...

    def compare(
        self,
        reference: Network[Checked],
        candidate: Network[Checked],
        pictures: Sequence[Picture],
        exact: bool,
    ) -> Parity:
        """With `exact`, by the floors for a float export; else by those for int8."""


class SegmenterCheck:
    def inputs(self, manifest: SegmenterManifest, pictures: Sequence[Picture]) -> Iterator[Floats]:
        return map(WholeFrameSegmenter(InMemory(manifest, list)).prepare, pictures)

    def compare(
        self,
        reference: Network[SegmenterManifest],
        candidate: Network[SegmenterManifest],
        pictures: Sequence[Picture],
        exact: bool,
    ) -> Parity:
        manifest = reference.manifest
        outputs, seconds = _timed(reference, candidate, list(self.inputs(manifest, pictures)))
        trace = WholeFrameSegmenter(reference).trace
        outputs = [(wanted, _tied_as(wanted, given)) for wanted, given in outputs]
        pairs = [
            (picture, trace(wanted, picture, threshold), trace(given, picture, threshold))
            for picture, (wanted, given) in zip(pictures, outputs, strict=True)
            for threshold in (
                _thresholds(wanted[1], manifest.threshold) if exact else [manifest.threshold]
            )
        ]
        return detections_parity(pairs, len(pictures), exact, seconds)


def detections_parity(
    pairs: Sequence[tuple[Picture, list[Detection], list[Detection]]],
    photos: int,
    exact: bool,
    seconds: tuple[float, float],
) -> Parity:
    ious = [iou for picture, first, second in pairs for iou in _paired(first, second, picture)]
    counts = [len(first) for _, first, _ in pairs]
    if not any(counts):
        advice = "it detected nothing, which proves nothing. Give --photos with seals in them"
        return Parity(advice, False, seconds)
    same = [iou for iou in ious if iou >= 0.5] or [0.0]
    summary = (
        f"{np.count_nonzero(same)} of {len(ious)} detections the same in {photos} photos"
        f" ({min(counts)} to {max(counts)} at a time), mask IoU {np.mean(same):.4f} on average"
        f" and {min(same):.4f} at least"
    )
    close = len(same) >= 0.9 * len(ious) and np.mean(same) >= 0.93
    return Parity(summary, bool(min(ious) >= 0.98 if exact else close), seconds)


class PatchCheck:
    """For networks that give a vector for each patch."""

    def inputs(self, manifest: Manifest, pictures: Sequence[Picture]) -> Iterator[Floats]:
        return (patches for body in _bodies(pictures) if len(patches := pattern_patches(body)[1]))

    def compare(
        self,
        reference: Network[Manifest],
        candidate: Network[Manifest],
        pictures: Sequence[Picture],
        exact: bool,
    ) -> Parity:
        batches = list(self.inputs(reference.manifest, pictures))
        if not batches:
            return Parity("no photo shows a pattern. Give --photos of animals", False, (0, 0))
        outputs, seconds = _timed(reference, candidate, batches)
        first, second = (np.concatenate([pair[side][0] for pair in outputs]) for side in (0, 1))
        first, second = (one.reshape(len(one), -1) for one in (first, second))
        cosines = (
            (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
        )
        summary = (
            f"cosine {cosines.mean():.6f} on average and {cosines.min():.6f} at least, "
            f"over {len(cosines):,} patches of {len(batches)} photos"
        )
        return Parity(
            summary, bool(cosines.min() >= 0.9999 if exact else cosines.mean() >= 0.99), seconds
        )


class PatternCheck:
    def inputs(self, manifest: PatternManifest, pictures: Sequence[Picture]) -> Iterator[Floats]:
        return (pattern_input(body, manifest) for body in _bodies(pictures))

    def compare(
        self,
        reference: Network[PatternManifest],
        candidate: Network[PatternManifest],
        pictures: Sequence[Picture],
        exact: bool,
    ) -> Parity:
        outputs, seconds = _timed(
            reference, candidate, list(self.inputs(reference.manifest, pictures))
        )
        errors = np.concatenate([np.abs(wanted[0] - given[0]) for wanted, given in outputs])
        summary = (
            f"chances differ by {errors.mean():.6f} on average and {errors.max():.6f} at most, in"
            f" {len(outputs)} photos"
        )
        return Parity(
            summary, bool(errors.max() < 1e-3 if exact else errors.mean() < 0.02), seconds
        )


def _bodies(pictures: Sequence[Picture]) -> Iterator[CutOut]:
    bodies = (cut_out(one.pixels, outline_on_black(one.pixels)) for one in pictures)
    return (body for body in bodies if body.mask.any() and body.grey[body.mask].std() > _PLAIN)


def _timed(
    reference: Network[Kind], candidate: Network[Kind], inputs: Sequence[Floats]
) -> tuple[list[tuple[list[Floats], list[Floats]]], tuple[float, float]]:
    outputs, seconds = [], []
    for batch in inputs:
        started = time.process_time()
        wanted = reference.run(batch)
        between = time.process_time()
        outputs.append((wanted, candidate.run(batch)))
        seconds.append((between - started, time.process_time() - between))
    first, second = np.median(seconds, 0)
    return outputs, (float(first), float(second))


def _thresholds(scores: Floats, own: float) -> set[float]:
    """The model's own, and others that let one and many through. Each lies between two scores."""
    ranked = np.concatenate([[1.1], np.sort(scores)[::-1], [0]])
    gaps = np.flatnonzero(ranked[:-1] - ranked[1:] > _TIE)
    places = (gaps[np.abs(gaps - count).argmin()] for count in ((scores >= own).sum(), 1, _MANY))
    return {float(ranked[place : place + 2].mean()) for place in places}


def _tied_as(wanted: list[Floats], given: list[Floats]) -> list[Floats]:
    """`given`, with its ties broken as in `wanted`. Where two animals overlap the surer gets the
    pixels, and rounding must not be what decides it."""
    boxes, scores, classes, masks = given
    if not (len(boxes) and len(wanted[0])):
        return given
    nearest = np.abs(boxes[:, None] - wanted[0]).sum(2).argmin(1)
    scores = np.where(np.abs(scores - wanted[1][nearest]) < _TIE, wanted[1][nearest], scores)
    order = np.argsort(nearest, kind="stable")
    return [boxes[order], scores[order], classes[order], masks[order]]


def _covered(detection: Detection, picture: Picture) -> Rle:
    """With the pixels that the outline itself crosses. A sliver may enclose no pixel's centre, and
    an empty mask overlaps nothing, not even itself."""
    mask = np.zeros((picture.height, picture.width), np.uint8)
    corners = detection.outline.clip(0, (picture.width - 1, picture.height - 1)).astype(np.int32)
    cv2.fillPoly(mask, [corners], (1,))
    return encode_mask(mask > 0)


def _paired(first: list[Detection], second: list[Detection], picture: Picture) -> list[float]:
    """The mask IoU of each detection with its counterpart, and 0 for each that has none."""
    first_masks, second_masks = (
        [_covered(detection, picture) for detection in found] for found in (first, second)
    )
    alike = np.reshape(
        [one.label == other.label for one in first for other in second], (len(first), len(second))
    )
    shares = overlaps(first_masks, second_masks) * alike
    lone = np.count_nonzero(shares.max(0, initial=0) < 0.5)
    return [*shares.max(1, initial=0).tolist(), *[0.0] * lone]
