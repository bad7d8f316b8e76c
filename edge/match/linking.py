"""Link the poses of one animal in one haul-out into a sighting.

Only the pattern can link two poses that show one. A seal that rolls over is followed through the
poses in between, while another that takes its stone starts a sighting of its own.
"""

from collections.abc import Callable, Sequence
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
    beside = {one.sighting for one in others if one.frames & new.frames}
    near = [one for one in others if one.sighting not in beside and new.gap_to(one) <= LONGEST_GAP]
    near.sort(
        key=lambda one: (
            box_overlap(new.box, one.box) < 0.2,
            new.gap_to(one),
            -box_overlap(new.box, one.box),
        )
    )
    if new.described:
        described = [one for one in near if one.described][:_MOST_COMPARED]
        linked = (one for one in described if same_fur(new.pose, one.pose))
    else:
        in_place = (one for one in near if box_overlap(new.box, one.box) >= _SAME_PLACE)
        linked = (one for one in in_place if new.gap_to(one) <= _BLIND_GAP)
    return next((one.sighting for one in linked), None)


def best_and_most_different(poses: Sequence[Features]) -> list[int]:
    """Places in `poses`: the finest view, then each time the one that adds most that is unseen."""
    worth = [len(one.points) * min(1, 1 / one.scale) ** 0.5 for one in poses]
    novelty = list(worth)
    chosen: list[int] = []
    while len(chosen) < min(MOST_POOLED, len(poses)):
        best = max(range(len(poses)), key=novelty.__getitem__)
        if novelty[best] < 0.3 * worth[best]:
            break
        chosen.append(best)
        for place, one in enumerate(poses):
            unseen = ((one.descriptors @ poses[best].descriptors.T).max(1) < 0.8).mean()
            novelty[place] = min(novelty[place], worth[place] * float(unseen))
    return chosen
