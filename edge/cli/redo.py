"""`edge retry` and `edge reanalyse`."""

import click

from edge.analysis.methods import outdated_photos
from edge.analysis.models import Models
from edge.analysis.once import import_cards, unfinished_card, work_off_queue
from edge.analysis.workers import Workers
from edge.cli.cards import say_card
from edge.cli.console import SOME_FILES_FAILED, say, warn
from edge.cli.run import follow_queue, open_workers, scheduler_option
from edge.cli.settings import with_models
from edge.config import Config
from edge.intake.summary import card_summary
from edge.intake.wipe_status import wipe_status
from edge.review.workspace import open_workspace
from edge.store import imports, photos, queue, tallies
from edge.store.stations import spelling_of
from edge.text import counted

_import_option = click.option("--import", "number", type=int, help="Only this import.")


@click.command()
@_import_option
@with_models
def retry(config: Config, number: int | None) -> None:
    """Try failed photos again, and copy what is missing from cards that are still there.

    \b
    Example:
      edge retry
    """
    with open_workspace(config, must_exist=True) as workspace, Workers.of(config) as workers:
        store = workspace.store
        sources = [imports.get_import(store, number)] if number else imports.all_imports(store)
        troubled = [
            source
            for source in sources
            if wipe_status(workspace, source).needs_attention
            or not (source.copied_at or source.closed_at)
            or tallies.troubles(store, source.id)
        ]
        photos.requeue_failed(store, number)
        queue.requeue_unreadable(store)
        for source in troubled:
            if card := unfinished_card(workspace, source):
                follow_queue(workspace, import_cards(workspace, workers, [card], source.in_place))
        follow_queue(workspace, work_off_queue(workspace, workers))
        summaries = [card_summary(workspace, imports.get_import(store, one.id)) for one in troubled]
    for summary in summaries:
        say_card(summary)
    failed = sum(len(card.troubles) for card in summaries)
    unfinished = sum(card.state not in ("safe", "in_place") for card in summaries)
    if failed:
        say(f"{counted(failed, 'file')} failed again")
    else:
        say(
            f"{counted(unfinished, 'import')} unfinished" if unfinished else "Nothing is failed now"
        )
    if failed or unfinished:
        raise SystemExit(SOME_FILES_FAILED)


@click.command()
@_import_option
@click.option("--station", help="Only this station.")
@click.option("--all", "everything", is_flag=True, help="Also photos whose results are up to date.")
@scheduler_option
@with_models
def reanalyse(
    config: Config, number: int | None, station: str | None, everything: bool, scheduler: str | None
) -> None:
    """Analyse again what another model or setting analysed. People's decisions are kept.

    \b
    Example:
      edge reanalyse --station Pihlajavesi-3
    """
    Models.of(config).require()
    with (
        open_workspace(config, must_exist=True) as workspace,
        open_workers(config, scheduler) as workers,
    ):
        store = workspace.store
        if number:
            imports.get_import(store, number)
        analysed = photos.analysed_photos(store, number, station and spelling_of(store, station))
        wanted = analysed if everything else outdated_photos(workspace, analysed)
        if store.meta("has_archive"):
            workspace.archive.require()
        paths = {photo.id: workspace.location_of(photo.sha256) for photo in wanted}
        absent = {photo: path for photo, path in paths.items() if not path.exists()}
        photos.requeue(store, [photo for photo in paths if photo not in absent])
        failed = tallies.photos_by_status(store)["failed"]
        follow_queue(workspace, work_off_queue(workspace, workers))
        failed = tallies.photos_by_status(store)["failed"] - failed
    again = len(paths) - len(absent)
    say(f"Analysed {again:,} of {counted(len(analysed), 'photo')} again. Candidates are up to date")
    if absent:
        warn(
            f"Not found, and left with their earlier results: {counted(len(absent), 'photo')}, such"
            f" as {next(iter(absent.values()))}. Is their disk mounted?"
        )
    if failed:
        warn(f"{counted(failed, 'photo')} failed. `edge status` names them")
    if absent or failed:
        raise SystemExit(SOME_FILES_FAILED)
