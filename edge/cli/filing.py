"""`edge stations` and `edge shift-clock`."""

from itertools import chain
from operator import attrgetter
from pathlib import Path

import click

from edge.analysis.once import catch_up
from edge.cli.console import say, say_table
from edge.cli.options import FILE
from edge.cli.settings import with_config
from edge.config import Config
from edge.intake.filing import load_stations, shift_import
from edge.parsing.stations import Deployment, read_deployments
from edge.parsing.typed import parse_shift
from edge.review.workspace import open_workspace
from edge.store.stations import Stations
from edge.text import counted

_import_argument = click.argument("import_id", metavar="IMPORT", type=int)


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
        known = list(chain(*Stations(workspace.store).deployments.values()))
    columns = list(Deployment.model_fields)
    say_table(columns, map(attrgetter(*columns), known))
    if queued:
        say(
            f"\n{counted(queued, 'photo')} had another region or tiling. Run `edge reanalyse` to"
            " update them"
        )


@click.command(
    "shift-clock",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@_import_argument
@click.argument("shift")
@click.option("--from", "first", help="The first photo to shift, by its name.")
@click.option("--to", "last", help="The last photo to shift.")
@with_config()
def shift_clock(
    config: Config, import_id: int, shift: str, first: str | None, last: str | None
) -> None:
    """Correct capture times by SHIFT, such as +12h or -1d2h30m. No photo is rewritten.

    A shift replaces any earlier one, so 0 restores the camera's own times.

    \b
    Example:
      edge shift-clock 12 +12h --from IMG_0412.JPG
    """
    try:
        length = parse_shift(shift)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="SHIFT") from None
    with open_workspace(config, must_exist=True) as workspace:
        shifted = shift_import(workspace, import_id, length, first, last)
        catch_up(workspace)
    say(f"Set to the camera's time{f' {shift}' if length else ''}: {counted(shifted, 'photo')}")
