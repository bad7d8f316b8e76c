"""Outlines and counts against labels: the Ladoga thesis's measures, and SealID's IoU."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from edge.media.masks import Rle, fill_polygons, overlaps
from edge.parsing.labels.photo import Instance, LabelledPhoto
from edge.segment.detection import Detection
from edge.vocabulary import SEAL

LOWEST_SCORE = 0.05  # average precision needs the doubtful detections too
THRESHOLDS = [step / 20 for step in range(1, 20)]


@dataclass(frozen=True)
class Comparison:
    """The seals found in one photo, surest first, beside its labels."""

    photo: LabelledPhoto
    scores: list[float]
    found: list[Rle]

    @staticmethod
    def of(
        photo: LabelledPhoto, detections: list[Detection], size: tuple[int, int]
    ) -> "Comparison":
        seals = [detection for detection in detections if detection.label == SEAL]
        masks = [fill_polygons([seal.outline], *size) for seal in seals]
        return Comparison(photo, [seal.score for seal in seals], masks)

    def truths(self, ignored: bool = False) -> list[Rle]:
        seals = (instance for instance in self.photo.instances if instance.label == SEAL)
        return [seal.rle for seal in seals if seal.ignored == ignored]

    def seals(self) -> list[Instance]:
        return [seal for seal in self.photo.instances if seal.label == SEAL and not seal.ignored]

    def passing(self, threshold: float) -> list[Rle]:
        return self.found[: sum(score >= threshold for score in self.scores)]

    def counted(self, threshold: float) -> list[Rle]:
        """The detections that pass, less those that lie mostly in an ignored region."""
        found = self.passing(threshold)
        if not (regions := self.truths(ignored=True)):
            return found
        inside = overlaps(found, [coco_mask.merge(regions)], of_found=True)[:, 0]
        return [mask for mask, share in zip(found, inside, strict=True) if share <= 0.5]

    def hits(self, threshold: float) -> int:
        """Detections that each match a seal of their own at an IoU of 0.5."""
        shares = overlaps(self.counted(threshold), self.truths())
        hits = 0
        for row in shares:
            if row.max(initial=0) >= 0.5:
                shares[:, row.argmax()] = 0
                hits += 1
        return hits

    def iou(self, threshold: float) -> float:
        """Of all seal pixels in the photo together."""
        found, truths = self.counted(threshold), self.truths()
        if not (found and truths):
            return float(not found and not truths)
        return float(overlaps([coco_mask.merge(found)], [coco_mask.merge(truths)])[0, 0])


@dataclass(frozen=True)
class SegmentationScores:
    """A measure that these photos cannot define is None."""

    photos: int
    seals: int
    accepted_outlines: int  # a model drew them. With any, nothing that measures outlines is given
    threshold: float
    mask_map: float | None
    mask_ap50: float | None
    box_map: float | None
    box_ap50: float | None
    iou: float | None
    f1: float | None
    exact_counts: int
    mean_count_error: float
    pearson_r: float | None
    empty_photos: int
    empty_photos_with_false_seal: int
    false_seals_per_1000_frames: float | None  # of those without a seal
    best_threshold: float | None


def score_segmentation(photos: Sequence[Comparison], threshold: float) -> SegmentationScores:
    true = np.array([len(photo.truths()) for photo in photos])
    found = np.array([len(photo.counted(threshold)) for photo in photos])
    accepted = sum(seal.accepted for photo in photos for seal in photo.seals())
    ious = [photo.iou(threshold) for photo in photos if photo.truths() and not accepted]
    mask_map, mask_ap50 = _average_precision(photos, "segm")
    box_map, box_ap50 = _average_precision(photos, "bbox")
    return SegmentationScores(
        len(photos),
        int(true.sum()),
        accepted,
        threshold,
        mask_map=None if accepted else mask_map,
        mask_ap50=mask_ap50,
        box_map=None if accepted else box_map,
        box_ap50=box_ap50,
        iou=float(np.mean(ious)) if ious else None,
        f1=f1_score(photos, threshold),
        exact_counts=int((true == found).sum()),
        mean_count_error=float(np.abs(true - found).mean()),
        pearson_r=float(np.corrcoef(true, found)[0, 1]) if true.std() and found.std() else None,
        empty_photos=int((true == 0).sum()),
        empty_photos_with_false_seal=int(((true == 0) & (found > 0)).sum()),
        false_seals_per_1000_frames=None if true.all() else float(1000 * found[true == 0].mean()),
        best_threshold=_best_threshold(photos) if true.any() else None,
    )


def f1_score(photos: Sequence[Comparison], threshold: float) -> float | None:
    true = sum(len(photo.truths()) for photo in photos)
    found = sum(len(photo.counted(threshold)) for photo in photos)
    return 2 * sum(photo.hits(threshold) for photo in photos) / (true + found) if true else None


def _best_threshold(photos: Sequence[Comparison]) -> float:
    """The middle of those within a point of the best F1, since its very peak is partly luck."""
    scores = np.array([f1_score(photos, threshold) for threshold in THRESHOLDS])
    good = np.flatnonzero(scores >= scores.max() - 0.01)
    return THRESHOLDS[int(good[len(good) // 2])]


def _average_precision(
    photos: Sequence[Comparison], kind: Any
) -> tuple[float | None, float | None]:
    """COCO's mean over IoU 0.5 to 0.95, and its value at 0.5."""
    if not any(photo.truths() for photo in photos):
        return None, None
    truths, found = [], []
    for image, photo in enumerate(photos):
        for crowd in (False, True):
            truths += [_annotation(image, rle, iscrowd=crowd) for rle in photo.truths(crowd)]
        for rle, score in zip(photo.found, photo.scores, strict=True):
            found.append(_annotation(image, rle, iscrowd=False, score=score))
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_dataset(truths, len(photos)), _dataset(found, len(photos)), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return float(evaluation.stats[0]), float(evaluation.stats[1])


def _annotation(image: int, rle: Rle, **more: Any) -> dict[str, Any]:
    shape = {"segmentation": rle, "bbox": coco_mask.toBbox(rle), "area": coco_mask.area(rle)}
    return {"image_id": image, "category_id": 1} | shape | more


def _dataset(annotations: list[dict[str, Any]], images: int) -> COCO:
    content: Any = {
        # The sizes are only used to fill polygons, and these masks are filled already.
        "images": [{"id": image, "width": 0, "height": 0} for image in range(images)],
        "categories": [{"id": 1}],
        "annotations": [entry | {"id": place} for place, entry in enumerate(annotations, 1)],
    }
    dataset = COCO()
    dataset.dataset = content
    dataset.createIndex()
    return dataset
