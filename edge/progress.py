"""Progress bars. They appear on standard error, and only when that is a terminal."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from rich import progress
from rich.console import Console

Item = TypeVar("Item")
_REDRAW_SECONDS = 0.25


def tracked(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    with _bars() as bars:
        yield from bars.track(items, total, description=description)


def follow_stages(
    steps: Iterable[object], names: Mapping[str, str], waiting: Callable[[], Mapping[str, int]]
) -> None:
    """Take the steps to their end, under a bar for each stage that has work waiting."""
    totals, before, shown_at = Counter[str](), Counter[str](), 0.0
    with _bars() as bars:
        tasks = {stage: bars.add_task(name, visible=False) for stage, name in names.items()}
        for _ in steps:
            if not bars.disable and time.monotonic() > shown_at + _REDRAW_SECONDS:
                now, shown_at = Counter(waiting()), time.monotonic()
                totals, before = totals + (now - before), now
                for stage, total in totals.items():
                    bars.update(
                        tasks[stage], total=total, completed=total - now[stage], visible=True
                    )


def _bars() -> progress.Progress:
    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        # Results must reach a pipe, but on a terminal they have to be drawn above the bar.
        redirect_stdout=Console().is_terminal,
    )
