"""How commands talk: results on standard output, progress and problems on standard error."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from edge.text import printable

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
