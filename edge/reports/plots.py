"""Charts laid out in per cent of their box, so that their text keeps its size on any screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import ceil
from typing import NamedTuple

_AXIS_CHARACTERS = 34  # so many fit across a phone


class Bar(NamedTuple):
    kind: str
    x: float
    y: float
    width: float
    height: float


@dataclass
class Plot:
    title: str
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, str]]
    bars: list[Bar] = field(default_factory=list)
    lines: dict[str, str] = field(default_factory=dict)  # SVG points, by kind


def bar_plot(
    title: str, labels: Sequence[str], series: Mapping[str, Sequence[float | None]], unit: str = ""
) -> Plot:
    """The series are stacked. Where one has None nobody looked, which is shaded unlike a zero."""
    columns = list(zip(*series.values(), strict=True))
    plot, top = _axes(title, labels, max(sum(filter(None, column)) for column in columns), unit)
    step = 100 / len(labels)
    for index, column in enumerate(columns):
        if None in column:
            plot.bars.append(Bar("unwatched", round(index * step, 3), 0, round(step, 3), 100))
        y = 100.0
        for kind, value in zip(series, column, strict=True):
            if value:
                y -= (height := 100 * value / top)
                box = (index + 0.08) * step, y, 0.84 * step, height
                plot.bars.append(Bar(kind, *(round(length, 3) for length in box)))
    return plot


def step_plot(title: str, labels: Sequence[str], series: Mapping[str, Sequence[int]]) -> Plot:
    plot, top = _axes(title, labels, max(map(max, series.values())), "")
    step = 100 / len(labels)
    for kind, values in series.items():
        plot.lines[kind] = "0,100 " + " ".join(
            f"{(index + side) * step:.2f},{100 - 100 * value / top:.2f}"
            for index, value in enumerate(values)
            for side in (0, 1)
        )
    return plot


def round_step(least: float) -> float:
    """The first of 0.01, 0.02, 0.05, 0.1, ... that reaches it."""
    steps = (digit * 10.0**power for power in count(-2) for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)


def _axes(title: str, labels: Sequence[str], highest: float, unit: str) -> tuple[Plot, float]:
    step = round_step(max(1, highest / 3))
    levels = max(1, ceil(highest / step))
    every = ceil(len(labels) / (_AXIS_CHARACTERS // (1 + max(map(len, labels)))))
    ticks = [
        (round(100 * (index + 0.5) / len(labels), 2), text) for index, text in enumerate(labels)
    ]
    heights = [
        (round(100 - 100 * level / levels, 2), f"{level * step:,.0f}{unit}")
        for level in range(levels + 1)
    ]
    return Plot(title, ticks[::every], heights), levels * step
