"""Run a segmenter on labelled photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from edge.errors import EdgeError, UnreadableError
from edge.evaluate.segmentation import LOWEST_SCORE, Comparison
from edge.labels.photo import LabelledPhoto
from edge.pipeline.jobs import examine
from edge.pipeline.models import Models
from edge.pipeline.workers import Workers


def compare_with_labels(
    workers: Workers, models: Models, photos: Sequence[LabelledPhoto]
) -> Iterator[Comparison]:
    lenient = replace(models, threshold=min(LOWEST_SCORE, models.make_segmenter().threshold))
    for photo, outcome in workers.each(partial(_compare, lenient), photos):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{photo.path}: {outcome}")
        yield outcome


def _compare(models: Models, photo: LabelledPhoto) -> Comparison:
    found = examine(models, photo.path, described=False).segmented
    size = found.width or 0, found.height or 0
    if other := next(
        (one.rle["size"] for one in photo.instances if tuple(one.rle["size"][::-1]) != size), None
    ):
        raise UnreadableError(
            f"it is {size[0]} x {size[1]} px upright, but its labels are for {other[1]} x"
            f" {other[0]}"
        )
    return Comparison.of(photo, [one.detection for one in found.findings], size)
