"""How commands talk: results on standard output, progress and problems on standard error."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import click
from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from edge.text import printable

Item = TypeVar("Item")
SOME_FILES_FAILED = 3  # exit code; 1 is an error that stopped the command, and 2 is wrong usage
_WIDEST = 240  # for a pipe or a log, which has no width of its own


def say(message: str) -> None:
    click.echo(printable(message))


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def say_json(content: Any) -> None:
    click.echo(json.dumps(content))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("-" if cell is None else str(cell))) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=_WIDEST)).print(table)


def progress_bars() -> progress.Progress:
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


def tracked(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    with progress_bars() as bars:
        yield from bars.track(items, total, description=description)
