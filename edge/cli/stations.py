"""`edge stations`."""

from itertools import chain
from operator import attrgetter
from pathlib import Path

import click

from edge.analysis.once import catch_up
from edge.cli.console import say, say_table
from edge.cli.options import FILE
from edge.cli.settings import with_config
from edge.config import Config
from edge.intake.filing import load_stations
from edge.parsing.station_tables import read_deployments
from edge.parsing.stations import Deployment
from edge.review.workspace import open_workspace
from edge.store.stations import Stations
from edge.text import counted


@click.command()
@click.argument("file", required=False, type=FILE)
@with_config()
def stations(config: Config, file: Path | None) -> None:
    """List the stations' deployments. With a FILE, load them first.

    FILE is a table or a YAML list. camtrapR's and Camtrap DP's tables are taken as they are.
    The file replaces all deployments of the stations that it names.

    \b
    Example:
      edge stations stations.csv
    """
    notes: list[str] = []
    deployments = read_deployments(file, notes.append) if file else []
    with open_workspace(config, must_exist=not file) as workspace:
        queued = load_stations(workspace, deployments)
        if file:
            catch_up(workspace)  # a deployment may settle the dates in banners
        known = list(chain(*Stations(workspace.store).deployments.values()))
    columns = [name for name in Deployment.model_fields if name != "failures"]
    say_table(columns, map(attrgetter(*columns), known))
    for deployment in known:
        for first, last in deployment.failures:
            say(f"The camera at {deployment.station} did not work from {first} to {last}")
    for note in notes:
        say(note)
    if queued:
        say(
            f"\n{counted(queued, 'photo')} had another region or tiling. Run `edge reanalyse` to"
            " update them"
        )
