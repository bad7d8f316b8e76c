"""`edge retry` and `edge reanalyse`."""

import click

from edge.analysis.redo import reanalyse_photos, retry_failed
from edge.cli.cards import say_card
from edge.cli.console import SOME_FILES_FAILED, say, warn
from edge.cli.run import scheduler_option
from edge.cli.settings import with_models
from edge.config import Config
from edge.review.workspace import open_workspace
from edge.text import counted

_import_option = click.option(
    "--import", "import_id", type=int, help="Only the import with this number."
)


@click.command()
@_import_option
@with_models
def retry(config: Config, import_id: int | None) -> None:
    """Try failed photos again, and copy what is missing from cards that are still there.

    \b
    Example:
      edge retry
    """
    with open_workspace(config, must_exist=True) as workspace:
        summaries = retry_failed(workspace, import_id)
    for summary in summaries:
        say_card(summary)
    failed = sum(len(card.troubles) for card in summaries)
    unfinished = sum(card.state not in ("safe", "in_place") for card in summaries)
    if failed:
        say(f"{counted(failed, 'file')} failed again")
    elif unfinished:
        say(f"{counted(unfinished, 'import')} unfinished")
    else:
        say("Nothing is failed now")
    if failed or unfinished:
        raise SystemExit(SOME_FILES_FAILED)


@click.command()
@_import_option
@click.option("--station", help="Only the photos of this station.")
@click.option("--all", "everything", is_flag=True, help="Redo up-to-date results too.")
@scheduler_option
@with_models
def reanalyse(
    config: Config,
    import_id: int | None,
    station: str | None,
    everything: bool,
    scheduler: str | None,
) -> None:
    """Analyse photos again after a change of model or setting. People's decisions are kept.

    \b
    Example:
      edge reanalyse --station Pihlajavesi-3
    """
    with open_workspace(config, must_exist=True) as workspace:
        outcome = reanalyse_photos(workspace, import_id, station, everything, scheduler)
    absent, failed, photos = outcome.absent, outcome.failed, counted(outcome.considered, "photo")
    say(f"Analysed {outcome.analysed:,} of {photos} again. Candidates are up to date")
    if absent:
        warn(
            f"Not found, and left with their earlier results: {counted(len(absent), 'photo')}, such"
            f" as {absent[0]}. Is their disk mounted?"
        )
    if failed:
        warn(f"{counted(failed, 'photo')} failed. `edge status` names them")
    if absent or failed:
        raise SystemExit(SOME_FILES_FAILED)
