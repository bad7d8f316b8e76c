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
from edge.parsing.stations import Deployment, read_deployments
from edge.review.workspace import open_workspace
from edge.store.stations import Stations
from edge.text import counted


@click.command()
@click.argument("file", required=False, type=FILE)
@with_config()
def stations(config: Config, file: Path | None) -> None:
    """List the stations' deployments. With a CSV or YAML FILE, load them first.

    The file replaces all deployments of the stations that it names.

    \b
    Example:
      edge stations stations.csv
    """
    deployments = read_deployments(file) if file else []
    with open_workspace(config, must_exist=not file) as workspace:
        queued = load_stations(workspace, deployments)
        if file:
            catch_up(workspace)  # a deployment may settle the dates in banners
        known = list(chain(*Stations(workspace.store).deployments.values()))
    columns = list(Deployment.model_fields)
    say_table(columns, map(attrgetter(*columns), known))
    if queued:
        say(
            f"\n{counted(queued, 'photo')} had another region or tiling. Run `edge reanalyse` to"
            " update them"
        )
