"""Find where a card that was not wiped moved to another camera. Only a few photos are read."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np

from edge.media.scenes import Marks, Scene

T = TypeVar("T")
_ALIKE = 0.09  # two photos this alike may well show one view
_SURELY_ALIKE = 0.16
_ABRUPT = 3  # times more alike within each view than across the change
_SAME_LAYOUT = 0.8
_SAMPLES = 24
_ROUNDS = (3, 5, 9)  # of those
_PROBES = 4  # photos read at each step of closing in on a change
_MOST_READ = 120  # each is compared with all the others. Past this, a pause places a change


def same_camera(scenes: Iterable[Scene], others: Iterable[Scene]) -> bool:
    others = list(others)
    return any(scene.likeness(other) >= _SURELY_ALIKE for scene in scenes for other in others)


def spread(first: int, last: int, count: int) -> list[int]:
    places = np.linspace(first, last, count if last >= first else 0)
    return sorted(set(places.round().astype(int).tolist()))


def scenes_of(
    count: int,
    marks_at: Callable[[int], Marks | None],
    scene_at: Callable[[int], Scene | None],
    pause_before: Callable[[int], float],
) -> list[int]:
    """Each photo's scene, from 1. All have 0 if they seem to come from one camera."""
    scenes, last = [0] * count, 0
    for places in _by_camera(count, marks_at):
        changes = scene_changes(len(places), _among(places, scene_at), _among(places, pause_before))
        for rank, place in enumerate(places):
            scenes[place] = last + 1 + bisect_right(changes, rank)
        last += len(changes) + 1
    return scenes if last > 1 else [0] * count


def _by_camera(count: int, marks_at: Callable[[int], Marks | None]) -> list[list[int]]:
    """Cameras take turns in a folder whose photos were renamed by time. Only then is every header
    read. A video goes with the photo before it."""
    sampled = list(filter(None, map(marks_at, spread(0, count - 1, _SAMPLES))))
    turns = Counter(marks for marks, _ in groupby(sampled))
    if sum(times > 1 for times in turns.values()) < 2:
        return [list(range(count))]
    places, marks = defaultdict(list), sampled[0]
    for place in range(count):
        marks = marks_at(place) or marks
        places[marks].append(place)
    return list(places.values())


def _among(places: list[int], at: Callable[[int], T]) -> Callable[[int], T]:
    return lambda rank: at(places[rank])


def scene_changes(
    count: int, scene_at: Callable[[int], Scene | None], pause_before: Callable[[int], float]
) -> list[int]:
    """The places, among `count` photos in order, at which another camera's photos start.

    Night, fog and a tide change a view too, but step by step or to and fro. So photos are grouped
    through any chain of alike photos, and a view that keeps coming back is one camera's.
    """
    groups = _Groups(scene_at)
    samples = spread(0, count - 1, _SAMPLES)
    for wanted in _ROUNDS:  # most cards show one view, and a few photos prove it
        groups.read(samples[place] for place in spread(0, len(samples) - 1, wanted))
        if len(groups.scenes) == len(groups.tried) and len(set(groups.group_of.values())) == 1:
            return []
    groups.read(samples)
    while True:
        gaps = groups.gaps()
        probes = {place for gap in gaps for place in spread(*gap, _PROBES + 2)}
        if probes <= groups.tried or len(groups.tried | probes) > _MOST_READ:
            return [
                max(range(last + 1, first + 1), key=pause_before)
                for last, first in gaps
                if groups.is_abrupt(last, first)
            ]
        groups.read(probes)


class _Groups:
    def __init__(self, scene_at: Callable[[int], Scene | None]) -> None:
        self._scene_at = scene_at
        self.tried: set[int] = set()
        self.scenes: dict[int, Scene] = {}
        self.group_of: dict[int, int] = {}
        self._likeness = cache(Scene.likeness)
        self._steady: set[int] = set()  # photos that are surely alike another

    def read(self, places: Iterable[int]) -> None:
        for place in sorted(set(places) - self.tried):
            self.tried.add(place)
            if scene := self._scene_at(place):
                self._add(place, scene)

    def gaps(self) -> list[tuple[int, int]]:
        """The last photo read of each camera's stretch, and the first of the next stretch."""
        steady = {self.group_of[place] for place in self._steady}
        in_colour = {self.group_of[place] for place in self._steady if not self.scenes[place].grey}
        by_day = {
            self.scenes[place].camera for place in self._steady if not self.scenes[place].grey
        }
        telling = [
            place
            for place, group in sorted(self.group_of.items())
            # Infrared frames that match no daytime frame may still be that camera's nights.
            if group in in_colour or (group in steady and self.scenes[place].camera not in by_day)
        ]
        stretches = [list(places) for _, places in groupby(telling, self.group_of.__getitem__)]
        # A change counts if no view occurs on both sides of it.
        return [
            (before[-1], after[0])
            for before, after in pairwise(stretches)
            if self.scenes[before[-1]].camera != self.scenes[after[0]].camera
            or {self.group_of[place] for place in telling if place <= before[-1]}.isdisjoint(
                self.group_of[place] for place in telling if place >= after[0]
            )
        ]

    def is_abrupt(self, last: int, first: int) -> bool:
        """Surf and sand change so fast that a chain of alike photos can break by itself."""
        before, after = (
            [
                self.scenes[other]
                for other, group in self.group_of.items()
                if group == self.group_of[place]
            ]
            for place in (last, first)
        )
        across = max(self._likeness(scene, other) for scene in before for other in after)
        return min(self._steadiness(before), self._steadiness(after)) > _ABRUPT * across

    def _add(self, place: int, scene: Scene) -> None:
        likeness = {other: self._likeness(scene, known) for other, known in self.scenes.items()}
        joined = {
            self.group_of[other]
            for other, known in self.scenes.items()
            if likeness[other] >= _ALIKE
            or (known.camera == scene.camera and known.layout @ scene.layout >= _SAME_LAYOUT)
        }
        if sure := [other for other in likeness if likeness[other] >= _SURELY_ALIKE]:
            self._steady |= {place, *sure}
        self.group_of = {
            other: place if group in joined else group for other, group in self.group_of.items()
        }
        self.scenes[place], self.group_of[place] = scene, place

    def _steadiness(self, scenes: list[Scene]) -> float:
        """How alike a photo usually is to its closest match."""
        closest = [
            max(self._likeness(scene, other) for other in scenes if other is not scene)
            for scene in scenes
        ]
        return float(np.median(closest))
