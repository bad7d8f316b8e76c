"""Segmenters of one network, such as a Mask R-CNN, which outline a whole frame at once."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from edge.arrays import Floats
from edge.inference.manifest import CloserLook, SegmenterManifest
from edge.inference.model import Network
from edge.media.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.framing import Framing, Segment, segment_framed
from edge.segment.outlines import trace_outlines
from edge.segment.prepare import normalised, resized
from edge.vocabulary import SEAL

_MOST_CLOSER_LOOKS = 8
_MOST_IN_VAIN = 2
_CONTEXT = 1.35  # times the length of a small thing's box, which tends to be too long
_LEAST_CONTEXT = 50  # px of the input
_SPECK = 18  # px of the input. Most things so short are stones or leaves
_SURE_SPECK = 0.85


class WholeFrameSegmenter:
    def __init__(self, network: Network[SegmenterManifest], threshold: float | None = None) -> None:
        self._network = network
        self.manifest = network.manifest
        self.threshold = self.manifest.threshold if threshold is None else threshold
        self.longest = self.manifest.resize.longest

    def watch(self, least_score: float, every_frame: bool = False) -> "_Watch":
        return _Watch(partial(self, least_score=least_score))

    def __call__(self, picture: Picture, least_score: float | None = None) -> list[Detection]:
        """Surest first. `least_score` also lets through some that are below the threshold."""
        outputs = self._network.run(self.prepare(picture))
        found = self.trace(outputs, picture, self.threshold if least_score is None else least_score)
        look = self.manifest.closer_look
        # A thumbnail has no more to show.
        if look and max(picture.width, picture.height) >= self.manifest.resize.longest:
            found = self._with_closer_looks(found, outputs, picture, look)
        return found

    def prepare(self, picture: Picture) -> Floats:
        return normalised(resized(picture.pixels, self._size_for(picture)), self.manifest)

    def trace(
        self,
        outputs: list[Floats],
        picture: Picture,
        threshold: float,
        size: tuple[int, int] | None = None,
    ) -> list[Detection]:
        size = size or self._size_for(picture)
        boxes, scores, classes, masks = outputs
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= threshold)]
        return [
            Detection(
                self.manifest.classes[int(classes[order[place]])],
                float(scores[order[place]]),
                (outline * (picture.width, picture.height) / size).round(1),
            )
            for place, outline in trace_outlines(boxes[order], masks[order], size)
        ]

    def _size_for(self, picture: Picture) -> tuple[int, int]:
        return self.manifest.resize.size_for(picture.width, picture.height)

    def _with_closer_looks(
        self, found: list[Detection], outputs: list[Floats], picture: Picture, look: CloserLook
    ) -> list[Detection]:
        boxes, scores, *_ = outputs
        to_photo = np.divide((picture.width, picture.height), self._size_for(picture))
        lengths = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=0)
        doubtful = (
            (scores >= look.least_score) & (scores < self.threshold) & (lengths < look.largest)
        )
        in_vain = 0
        for place in sorted(np.flatnonzero(doubtful), key=lambda one: -scores[one])[
            :_MOST_CLOSER_LOOKS
        ]:
            centre = (boxes[place, :2] + boxes[place, 2:]) / 2 * to_photo
            if any(_holds(one, centre) for one in found if one.score >= self.threshold):
                continue
            reach = max(_LEAST_CONTEXT, _CONTEXT * lengths[place]) * to_photo / 2
            seal = self._seal_at(picture, centre, reach, look)
            middle = seal.outline.mean(0) if seal else centre
            if seal and not any(
                _holds(one, middle) for one in found if one.score >= self.threshold
            ):
                found = [
                    seal,
                    *(
                        one
                        for one in found
                        if one.score >= self.threshold or not _holds(one, middle)
                    ),
                ]
            elif (in_vain := in_vain + 1) == _MOST_IN_VAIN:
                break
        speck = _SPECK * to_photo.mean()
        kept = (
            one
            for one in found
            if one.label != SEAL or one.score >= _SURE_SPECK or max(one.bbox[2:]) >= speck
        )
        return sorted(kept, key=lambda one: -one.score)

    def _seal_at(
        self, picture: Picture, centre: Floats, reach: Floats, look: CloserLook
    ) -> Detection | None:
        corner = (centre - reach).clip(
            0, np.maximum(0, (picture.width, picture.height) - 2 * reach)
        )
        (left, top), (right, bottom) = window = (
            np.array([corner, corner + 2 * reach]) * picture.reduction
        ).astype(int)
        crop, size = (
            Picture.of(picture.pixels[top : bottom + 1, left : right + 1]),
            (look.side, look.side),
        )
        outputs = self._network.run(normalised(resized(crop.pixels, size), self.manifest))
        for one in self.trace(outputs, crop, max(look.sure_score, self.threshold), size):
            whole = (one.outline > 1).all() and (
                one.outline < (crop.width - 1, crop.height - 1)
            ).all()
            seal = replace(one, outline=((one.outline + window[0]) / picture.reduction).round(1))
            if (
                one.label == SEAL
                and whole
                and (np.abs(seal.outline.mean(0) - centre) < reach / 2).all()
            ):
                return seal
        return None


@dataclass
class _Watch:
    """Each frame stands alone."""

    segment: Segment
    frames: list[list[Detection]] = field(default_factory=list)
    carried: bool = False

    def see(self, picture: Picture, framing: Framing) -> list[Detection]:
        self.frames.append(segment_framed(self.segment, picture, framing))
        return self.frames[-1]

    def wants_again(self, step: int) -> bool:
        return False

    def see_again(self, step: int, picture: Picture) -> None:
        return None

    def settle(self) -> list[list[Detection]]:
        return self.frames


def _holds(detection: Detection, point: Floats) -> bool:
    return bool(
        (detection.outline.min(0) <= point).all() and (point <= detection.outline.max(0)).all()
    )
