"""`edge report`."""

from pathlib import Path
from typing import Any

import click

from edge.cli.console import say
from edge.cli.settings import with_config
from edge.config import Config
from edge.errors import EdgeError
from edge.reports.formats import FORMATS, write_report
from edge.reports.request import LEAST_QUALITIES, LICENCES, Request, period_of, selection_of
from edge.review.workspace import open_workspace
from edge.store.sources import SOURCES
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
    help="A format from the list below.",
)
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), help="The file or folder to write."
)
@click.option("--station", "stations", multiple=True, help="Only this station. It can be repeated.")
@click.option("--from", "first", metavar="DATE", help="The first day.")
@click.option("--to", "last", metavar="DATE", help="The last day.")
@click.option(
    "--include-people", is_flag=True, help="Keep photos that show a person, and blur nothing."
)
@click.option("--exact-positions", is_flag=True, help="Do not round coordinates to 0.1 degrees.")
@click.option("--with-photos", is_flag=True, help="For camtrap-dp: also copy the photos.")
@click.option(
    "--separator",
    default=",",
    type=click.Choice([",", ";"]),
    help="For CSV files. With ; numbers have decimal commas.",
)
@click.option(
    "--occasions",
    default="week",
    help="For captures: day, week, month, year, 10d or FROM..TO,FROM..TO.",
)
@click.option("--view", type=click.Choice(KNOWN_VIEWS, False), help="For captures: only this side.")
@click.option(
    "--source",
    multiple=True,
    type=click.Choice(SOURCES, False),
    help="For captures: only this source. It can be repeated.",
)
@click.option(
    "--quality",
    type=click.Choice(LEAST_QUALITIES, False),
    help="For captures: only sightings that are at least this good.",
)
@click.option(
    "--licence",
    "--license",
    type=click.Choice(LICENCES, False),
    help="For camtrap-dp. GBIF needs a licence.",
)
@click.option(
    "--shoreline", type=click.Path(path_type=Path), help="For annual: a GeoJSON file for the map."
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

    The options for captures apply to capture-history, secr and the estimates of abundance.

    \b
    Example:
      edge report --format annual --output 2026.html --shoreline saimaa.geojson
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
    for remark in request.remarks():
        say(remark)
