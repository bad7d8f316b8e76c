"""`edge retry`, `edge reanalyse` and `edge use`."""

import shutil
from pathlib import Path

import click

from edge.cli.cards import say_card
from edge.cli.console import SOME_FILES_FAILED, say
from edge.cli.options import FOLDER
from edge.cli.run import follow_queue, open_workers, scheduler_option
from edge.cli.settings import with_config, with_models
from edge.config import Config, save_settings
from edge.inference.manifest import KINDS
from edge.inference.model import open_any_model
from edge.intake.cards import Card
from edge.pipeline.filing import outdated_photos
from edge.pipeline.models import Models
from edge.pipeline.once import import_cards, work_off_queue
from edge.pipeline.recognise import earlier_import
from edge.pipeline.stamps import records_of
from edge.pipeline.summary import card_summary
from edge.pipeline.workers import Workers
from edge.pipeline.workspace import Workspace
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
    with Workspace(config, must_exist=True) as workspace, Workers.of(config) as workers:
        store = workspace.store
        sources = [imports.get_import(store, number)] if number else imports.all_imports(store)
        troubled = [
            one
            for one in sources
            if not (one.copied_at or one.in_place) or tallies.troubles(store, one.id)
        ]
        photos.requeue_failed(store, number)
        queue.requeue_unreadable(store)
        for source in troubled:
            if source.present and not source.copied_at and source.source.exists():
                inner = tuple(
                    one.source
                    for one in imports.present_imports(store)
                    if one.source != source.source
                )
                card = Card(
                    source.source,
                    source.station,
                    inner=(*inner, config.data, config.archive_folder),
                )
                found = records_of(card.root, card.list())
                same = earlier_import(store, card.root, found, source.in_place)
                if same and same[0].id == source.id:
                    steps = import_cards(workspace, workers, [card], source.in_place)
                    follow_queue(workspace, steps)
        follow_queue(workspace, work_off_queue(workspace, workers))
        summaries = [card_summary(workspace, imports.get_import(store, one.id)) for one in troubled]
    for summary in summaries:
        say_card(summary)
    failed = sum(len(one["troubles"]) for one in summaries)
    unfinished = sum(not one["safe_to_wipe"] and one["state"] != "in_place" for one in summaries)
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
        Workspace(config, must_exist=True) as workspace,
        open_workers(config, scheduler) as workers,
    ):
        store = workspace.store
        if number:
            imports.get_import(store, number)
        analysed = photos.analysed_photos(store, number, station and spelling_of(store, station))
        chosen = (
            [row["id"] for row in analysed] if everything else outdated_photos(workspace, analysed)
        )
        photos.requeue(store, chosen)
        follow_queue(workspace, work_off_queue(workspace, workers))
    say(
        f"Analysed {len(chosen):,} of {counted(len(analysed), 'photo')} again. Candidates are up to"
        " date"
    )


@click.command()
@click.argument("folder", required=False, type=FOLDER)
@click.option(
    "--default",
    "kind",
    type=click.Choice(list(KINDS)),
    help="Go back to the installed model of this kind.",
)
@with_config()
def use(config: Config, folder: Path | None, kind: str | None) -> None:
    """Put a model folder to use for this data folder, in commands and the service alike.

    \b
    Example:
      edge use our-rcnn
    """
    config.data.mkdir(parents=True, exist_ok=True)
    if kind:
        save_settings(config.data, {kind: None})
    if folder:
        model = open_any_model(folder)
        # A copy, since the service may not be able to read the user's own folders.
        place = Path("models") / f"{model.manifest.kind}-{model.manifest.version}"
        if not (config.data / place).exists() or not folder.samefile(config.data / place):
            (config.data / place).mkdir(parents=True, exist_ok=True)
            for file in (one for one in folder.iterdir() if one.is_file()):
                shutil.copyfile(file, config.data / place / file.name)
        kind = model.manifest.kind
        save_settings(config.data, {kind: str(place)})
    if not kind:
        for name, one in Models.of(config).in_use().items():
            say(
                f"{name}: {one.manifest.origin.architecture}, {one.manifest.version}, in"
                f" {one.folder}"
            )
        return
    only = " by the norppa method" if kind in ("pattern", "affnet") else ""
    say(
        f"This {kind} is used{only} from now on. `edge reanalyse` brings earlier results up to date"
    )
