"""`edge status` and `edge close`."""

from dataclasses import asdict
from operator import attrgetter

import click

from edge.cli.cards import say_card
from edge.cli.console import say, say_json, say_table
from edge.cli.options import import_argument, json_option
from edge.cli.settings import with_config
from edge.config import Config
from edge.intake.summary import card_summary
from edge.intake.wipe_status import close_import, recorded_statuses
from edge.review.workspace import open_workspace
from edge.store import cameras, imports, queue, tallies
from edge.store.database import DATABASE_FILE
from edge.text import counted

_RECENT = 10


@click.command()
@click.argument("import_ids", metavar="[IMPORT]...", nargs=-1, type=int)
@click.option("--all", "everything", is_flag=True, help="List every import, not only the latest.")
@json_option
@with_config()
def status(config: Config, import_ids: tuple[int, ...], everything: bool, as_json: bool) -> None:
    """Say whether each card is safe to wipe, and what the data folder holds.

    Give the number of an IMPORT to see every failed file of that import.

    \b
    Example:
      edge status
    """
    if not (import_ids or as_json or (config.data / DATABASE_FILE).exists()):
        say(f"{config.data} holds no data yet. Start with `edge enroll` or `edge run`.")
        return
    with open_workspace(config, must_exist=True) as workspace:
        store = workspace.store
        recorded = recorded_statuses(workspace)
        known = [imports.get_import(store, import_id) for import_id in import_ids] or list(recorded)
        shown = [
            source
            for source in known
            if everything
            or import_ids
            or source in known[-_RECENT:]
            or recorded[source].needs_attention
            or source.question
            or cameras.scenes_in_doubt(store, source.id)
        ]
        cards = [card_summary(workspace, source) for source in shown]
        photos, catalogue = tallies.photos_by_status(store), tallies.catalogue_size(store)
        stations, sightings = tallies.stations(store), tallies.sightings_by_verdict(store)
        waiting = queue.depths(store)
    if as_json:
        say_json(
            {
                "data": str(config.data),
                "photos": photos,
                "catalogue": asdict(catalogue),
                "sightings": sightings,
                "queue": waiting,
                "stations": list(map(asdict, stations)),
                "imports": [card.as_json() for card in cards],
            }
        )
        return
    for card in cards:
        say_card(card, whole=bool(import_ids))
    if import_ids:
        return
    if len(known) > len(shown):
        say(f"{counted(len(known) - len(shown), 'earlier import')} not shown (edge status --all)\n")
    if stations:
        cells = attrgetter("photos", "with_seals", "most_seals", "first_day", "last_day")
        rows = ((row.station or "(unassigned)", *cells(row)) for row in stations)
        say_table(("Station", "Photos", "With seals", "Most at once", "From", "To"), rows)
        say("")
    say(f"Data:      {config.data}")
    say(f"Photos:    {_listed(photos)}")
    say(f"Sightings: {_listed(sightings)}")
    individuals = counted(catalogue.individuals, "individual")
    say(f"Catalogue: {individuals}, {counted(catalogue.photos, 'photo')}")
    say(f"Queue:     {_listed({f'to {stage}': depth for stage, depth in waiting.items()})}")


@click.command()
@import_argument
@click.option("--reopen", is_flag=True, help="Wait for the card again.")
@with_config()
def close(config: Config, import_id: int, reopen: bool) -> None:
    """Stop waiting for a card, or for files, that will never return.

    What was copied is kept, and the alerts end. If the card does return, its import resumes.

    \b
    Example:
      edge close 12
    """
    with open_workspace(config, must_exist=True) as workspace:
        close_import(workspace, import_id, not reopen)
        say_card(card_summary(workspace, imports.get_import(workspace.store, import_id)))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"
