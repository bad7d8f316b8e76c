"""`edge report`."""

from pathlib import Path
from typing import Any

import click

from edge.cli.console import say
from edge.cli.settings import with_config
from edge.config import Config
from edge.errors import EdgeError
from edge.reports.formats import FORMATS, write_report
from edge.reports.request import Request, period_of, selection_of
from edge.review.workspace import open_workspace
from edge.vocabulary import KNOWN_VIEWS

_MOST_LISTED = 12


@click.command(
    epilog="\b\nFormats:\n"
    + "\n".join(f"  {name:16} {kind.purpose}" for name, kind in FORMATS.items())
)
@click.option(
    "--format",
    "name",
    default="csv",
    type=click.Choice(list(FORMATS), False),
    metavar="F",
    help="See below.",
)
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), help="The file or folder to write."
)
@click.option("--station", "stations", multiple=True, help="Only this station. It can be repeated.")
@click.option("--from", "first", metavar="DATE", help="The first day.")
@click.option("--to", "last", metavar="DATE", help="The last day.")
@click.option("--include-people", is_flag=True, help="Keep photos that show a person.")
@click.option("--exact-positions", is_flag=True, help="Do not round coordinates to 0.1 degrees.")
@click.option("--with-photos", is_flag=True, help="For camtrap-dp: also copy the photos.")
@click.option(
    "--separator",
    default=",",
    type=click.Choice([",", ";"]),
    help="For CSV files. With ; come decimal commas.",
)
@click.option(
    "--occasions",
    default="week",
    help="For capture-history: day, week, month, year, 10d or FROM..TO,FROM..TO.",
)
@click.option(
    "--view",
    type=click.Choice(KNOWN_VIEWS),
    help="For capture-history: only this side.",
)
@with_config("title", "contact", "sampling_design")
def report(
    config: Config,
    name: str,
    output: Path,
    stations: tuple[str, ...],
    first: str | None,
    last: str | None,
    include_people: bool,
    **options: Any,
) -> None:
    """Write the season's results. Photos of people are left out, and positions rounded.

    \b
    Example:
      edge report --format xlsx --output season.xlsx --from 2026-05-01
    """
    try:
        period = period_of(first, last)
    except EdgeError as error:
        raise click.UsageError(str(error)) from None
    with open_workspace(config, must_exist=True) as workspace:
        selection = selection_of(workspace.store, stations, period, include_people)
        request = Request(workspace, selection, **options)
        written = write_report(request, name, output)
    for path in written if len(written) <= _MOST_LISTED else [output]:
        say(f"Wrote {path}")
    for what, count in (+request.left_out).items():
        say(f"Left out {what}: {count:,}")
