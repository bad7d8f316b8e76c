"""Link the poses of one animal in one haul-out into a sighting.

Only the pattern can link two poses that show one. A seal that rolls over is followed through the
poses in between, while another that takes its stone starts a sighting of its own.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from edge.describe.features import Features
from edge.segment.detection import Box, box_overlap

LONGEST_GAP = timedelta(minutes=65)  # spans an hourly time-lapse
MOST_POOLED = 3
_BLIND_GAP = timedelta(minutes=16)  # for a pose that shows no pattern
_SAME_PLACE = 0.6
_MOST_COMPARED = 4


@dataclass(frozen=True)
class Appearance:
    pose: int
    sighting: int | None
    described: bool
    first: datetime
    last: datetime
    frames: frozenset[str]
    box: Box

    def gap_to(self, other: "Appearance") -> timedelta:
        return max(self.first - other.last, other.first - self.last, timedelta())


def sighting_for(
    new: Appearance, others: Sequence[Appearance], same_fur: Callable[[int, int], bool]
) -> int | None:
    linked = (
        other.sighting
        for other in forerunners(new, others)
        if not new.described or same_fur(new.pose, other.pose)
    )
    return next(linked, None)


def forerunners(new: Appearance, others: Sequence[Appearance]) -> list[Appearance]:
    """The poses that it may continue, likeliest first."""
    beside = {other.sighting for other in others if other.frames & new.frames}
    near = [
        other
        for other in others
        if other.sighting not in beside and new.gap_to(other) <= LONGEST_GAP
    ]
    near.sort(
        key=lambda other: (
            box_overlap(new.box, other.box) < 0.2,
            new.gap_to(other),
            -box_overlap(new.box, other.box),
        )
    )
    if new.described:
        return [other for other in near if other.described][:_MOST_COMPARED]
    in_place = (other for other in near if box_overlap(new.box, other.box) >= _SAME_PLACE)
    return [other for other in in_place if new.gap_to(other) <= _BLIND_GAP]


def best_and_most_different(
    poses: Mapping[int, Features], grades: Mapping[int, float]
) -> list[int]:
    """The pose with the best grade, then each time the pose that adds most that is unseen."""
    descriptors = {pose: features.descriptors for pose, features in poses.items()}
    novelty = {pose: grades[pose] for pose in poses}
    chosen: list[int] = []
    while len(chosen) < min(MOST_POOLED, len(poses)):
        best = max(poses, key=novelty.__getitem__)
        if novelty[best] < 0.3 * grades[best]:
            break
        chosen.append(best)
        for pose in poses:
            unseen = ((descriptors[pose] @ descriptors[best].T).max(1) < 0.8).mean()
            novelty[pose] = min(novelty[pose], grades[pose] * float(unseen))
    return chosen
