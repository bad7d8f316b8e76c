"""Run a segmenter on labelled photos, as `edge run` would."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from edge.analysis import jobs
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.errors import EdgeError, UnreadableError
from edge.evaluate.segmentation import LOWEST_SCORE, Comparison
from edge.media.capture import read_capture
from edge.parsing.labels.photo import LabelledPhoto
from edge.segment.runs import Segmented, Shot


def compare_with_labels(
    workers: Workers, models: Models, photos: Sequence[LabelledPhoto], survey: bool = False
) -> Iterator[Comparison]:
    """Unless they are from a `survey`, the dated photos of a folder are one camera's sequence."""
    runs = [[photo] for photo in photos] if survey else _runs_of(photos)
    for run, outcome in workers.each(partial(_compare, models), runs):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{run[0].path}: {outcome}")
        yield from outcome


def find_people(workers: Workers, models: Models, paths: Sequence[Path]) -> Iterator[bool]:
    """Whether it finds a person in each photo."""
    for path, outcome in workers.each(partial(jobs.examine, models, described=False), paths):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{path}: {outcome}")
        yield any(finding.detection.label == "person" for finding in outcome.segmented.findings)


def _runs_of(photos: Sequence[LabelledPhoto]) -> list[list[LabelledPhoto]]:
    runs: dict[object, list[LabelledPhoto]] = defaultdict(list)
    times = [read_capture(photo.path).taken_at or "" for photo in photos]
    for place in sorted(range(len(photos)), key=lambda place: (times[place], photos[place].path)):
        day, _, hour = times[place].partition("T")
        run = (photos[place].path.parent, day) if hour else place
        runs[run].append(photos[place])
    return list(runs.values())


def _compare(models: Models, run: list[LabelledPhoto]) -> list[Comparison]:
    least_score = min(LOWEST_SCORE, jobs.loaded_segmenter(models).threshold)
    results = jobs.segment(models, [Shot(photo.path) for photo in run], least_score)
    return list(map(_comparison, run, results))


def _comparison(photo: LabelledPhoto, result: Segmented) -> Comparison:
    if result.error:
        raise EdgeError(f"{photo.path}: {result.error}")
    size = result.width or 0, result.height or 0
    for instance in photo.instances:
        if (labelled := tuple(instance.rle["size"][::-1])) != size:
            raise EdgeError(
                f"{photo.path}: it is {size[0]} x {size[1]} px upright, but its labels are for"
                f" {labelled[0]} x {labelled[1]}"
            )
    return Comparison.of(photo, [finding.detection for finding in result.findings], size)
