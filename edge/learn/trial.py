"""Fit a refit, and try it on days and stations that it was not fitted to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from edge.arrays import Mask
from edge.learn.features import JudgeFeatures
from edge.learn.refit import Refit, Things

_LEAST_COSINES = (0.8, 0.88, 0.94)  # a narrower reach is tried when a wider one loses a seal
_SAME_THING = 0.9  # likeness
_FOLDS = 5
_MOST_DISMISSED, _MOST_SEALS = 1500, 500  # in one fit, whose time grows with their square


@dataclass(frozen=True)
class Example:
    features: JudgeFeatures
    is_seal: bool
    station: str
    day: str


@dataclass(frozen=True)
class Trial:
    dismissed: int  # different things. One that stays in view counts once a day
    days: int  # at each station, added up
    stations: int
    removed: int = 0  # of the dismissed things, by fits that had not seen their day
    removed_elsewhere: int | None = None  # by fits that had not seen their station
    lost: int = 0  # confirmed seals, by any of these fits or by the final one


def try_refit(examples: Sequence[Example]) -> tuple[Trial, Refit | None]:
    """The refit comes back only if it has passed. All examples are of one judge."""
    dismissed = _different([example for example in examples if not example.is_seal])
    days = len({(example.station, example.day) for example in dismissed})
    stations = len({example.station for example in dismissed})
    trial = Trial(len(dismissed), days, stations)
    if days < 2:
        return trial, None
    examples = dismissed + [example for example in examples if example.is_seal]
    for least_cosine in _LEAST_COSINES:
        fits = _Fits(examples, least_cosine)
        by_day = fits.held_out([(example.station, example.day) for example in examples])
        by_station = by_day
        if stations > 1:
            by_station = fits.held_out([example.station for example in examples])
        refit = fits.on(np.ones(len(examples), bool))
        # A drawn seal that the judge misses is not the refit's to lose.
        found = fits.is_seal & (fits.things.margins > 0)
        lost = int((found & (by_day | by_station | refit.dismisses(fits.things))).sum())
        removed, elsewhere = (int(hits[: len(dismissed)].sum()) for hits in (by_day, by_station))
        trial = Trial(
            len(dismissed), days, stations, removed, elsewhere if stations > 1 else None, lost
        )
        if not lost:
            return trial, refit if removed else None
    return trial, None


class _Fits:
    def __init__(self, examples: Sequence[Example], least_cosine: float) -> None:
        self.things = Things.of([example.features for example in examples])
        self.is_seal = np.array([example.is_seal for example in examples])
        self._judge, self._least_cosine = examples[0].features.judge, least_cosine

    def on(self, given: Mask) -> Refit:
        """Of too many, the dismissed things are taken evenly, and the seals most like them."""
        dismissed = _evenly(np.flatnonzero(given & ~self.is_seal).tolist(), _MOST_DISMISSED)
        seals = np.flatnonzero(given & self.is_seal)
        likeness = self.things[seals.tolist()].likeness(self.things[dismissed], self._least_cosine)
        nearest = seals[np.argsort(-likeness.max(1, initial=0), kind="stable")[:_MOST_SEALS]]
        chosen = [*dismissed, *nearest.tolist()]
        return Refit.fitted(
            self._judge, self._least_cosine, self.things[chosen], self.is_seal[chosen]
        )

    def held_out(self, groups: Sequence[Hashable]) -> Mask:
        """Whether each example is dismissed by a fit that has seen nothing of its group."""
        places = {group: place for place, group in enumerate(dict.fromkeys(groups))}
        folds = np.array([places[group] % _FOLDS for group in groups])
        dismissed = np.zeros(len(groups), bool)
        for fold in set(folds):
            dismissed[folds == fold] = self.on(folds != fold).dismisses(self.things[folds == fold])
        return dismissed


def _evenly(places: list[int], most: int) -> list[int]:
    count = min(most, len(places))
    return [places[step * len(places) // count] for step in range(count)]


def _different(dismissed: Sequence[Example]) -> list[Example]:
    """Of one day's views of one thing, that which is most like a seal."""

    def when(example: Example) -> tuple[str, str]:
        return example.station, example.day

    ranked = sorted(dismissed, key=lambda example: (when(example), -(example.features.margin or 0)))
    different = []
    for _, of_day in groupby(ranked, when):
        views = list(of_day)
        things, kept = Things.of([view.features for view in views]), list[int]()
        for place in range(len(views)):
            likeness = things[[place]].likeness(things[kept[-_MOST_DISMISSED:]], _LEAST_COSINES[0])
            if likeness.max(initial=0) < _SAME_THING:
                kept.append(place)
        different += [views[place] for place in kept]
    return different
