"""`edge assign` and `edge withdraw`."""

import click

from edge.analysis.once import catch_up
from edge.cli.console import say
from edge.cli.options import import_argument
from edge.cli.settings import with_config
from edge.config import Config
from edge.intake.assignment import assign_import, assign_photos, withdraw_import
from edge.review.workspace import open_workspace
from edge.store import imports, tallies
from edge.text import counted, tidy_name


@click.command()
@import_argument
@click.argument("station", default="")
@click.option(
    "--survey/--camera", "boat_survey", default=None, help="From a boat survey, or a fixed camera."
)
@click.option("--from", "first", metavar="PHOTO", help="Move only the photos from PHOTO onwards.")
@click.option("--to", "last", metavar="PHOTO", help="Move only the photos up to PHOTO.")
@click.option("--scene", type=int, help="Move only this scene, as `edge status` numbers them.")
@with_config()
def assign(
    config: Config,
    import_id: int,
    station: str,
    boat_survey: bool | None,
    first: str | None,
    last: str | None,
    scene: int | None,
) -> None:
    """Move an import, or a part of it, to a station. Its archived files and reviews move too.

    \b
    Example:
      edge assign 12 Pihlajavesi-3 --from IMG_0412.JPG
    """
    station, divided = tidy_name(station), first or last or scene is not None
    if divided and (boat_survey is not None or not station):
        raise click.UsageError(
            "--from, --to and --scene need a station, and no --survey or --camera"
        )
    if not station and boat_survey is None:
        raise click.UsageError("name a station, or give --survey or --camera")
    with open_workspace(config, must_exist=True) as workspace:
        if divided:
            moved = assign_photos(workspace, import_id, station, first, last, scene)
        else:
            moved = assign_import(workspace, import_id, station, boat_survey)
        source = imports.get_import(workspace.store, import_id)
        elsewhere = [] if divided else tallies.filed_elsewhere(workspace.store, import_id)
        catch_up(workspace)
    if not divided:
        say(f"Import {import_id} is a {source.kind} import of {source.station or 'no station'}")
    if station:
        say(f"Moved {counted(moved, 'photo')} to {station}")
    for earlier in elsewhere:
        say(
            f"Not moved: {counted(earlier.photos, 'photo')} that import {earlier.import_id} brought"
            f" first. To move those too: edge assign {earlier.import_id} STATION"
        )


@click.command()
@import_argument
@click.option("--undo", is_flag=True, help="Bring the import's photos back.")
@with_config()
def withdraw(config: Config, import_id: int, undo: bool) -> None:
    """Leave an import's photos out of every count, page and report.

    The files stay in the archive. A photo that was on another card too stays counted, under that
    card's import.

    \b
    Example:
      edge withdraw 12
    """
    with open_workspace(config, must_exist=True) as workspace:
        withdraw_import(workspace, import_id, not undo)
        catch_up(workspace)
    undone = f"Import {import_id} counts again"
    say(undone if undo else f"Import {import_id} is withdrawn. Its files stay in the archive")
