"""Run a segmenter on labelled photos."""

from collections.abc import Iterator, Sequence
from functools import partial

from edge.analysis.jobs import loaded_segmenter
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.errors import EdgeError, UnreadableError
from edge.evaluate.segmentation import LOWEST_SCORE, Comparison
from edge.media.pixels import read_picture
from edge.parsing.labels.photo import LabelledPhoto


def compare_with_labels(
    workers: Workers, models: Models, photos: Sequence[LabelledPhoto]
) -> Iterator[Comparison]:
    for photo, outcome in workers.each(partial(_compare, models), photos):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{photo.path}: {outcome}")
        yield outcome


def _compare(models: Models, photo: LabelledPhoto) -> Comparison:
    segmenter = loaded_segmenter(models)
    picture = read_picture(photo.path, segmenter.manifest.resize.longest)
    found = segmenter(picture, min(LOWEST_SCORE, segmenter.threshold))
    size = picture.width, picture.height
    if other := next(
        (one.rle["size"] for one in photo.instances if tuple(one.rle["size"][::-1]) != size), None
    ):
        raise UnreadableError(
            f"it is {size[0]} x {size[1]} px upright, but its labels are for {other[1]} x"
            f" {other[0]}"
        )
    return Comparison.of(photo, found, size)
