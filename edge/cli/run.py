"""`edge run`."""

import time
from dataclasses import asdict
from pathlib import Path

import click

from edge.analysis.once import run_cards
from edge.cli.cards import say_card, say_plan, say_sightings
from edge.cli.console import SOME_FILES_FAILED, say, say_json
from edge.cli.options import in_place_option, json_option, paths_argument
from edge.cli.settings import with_models
from edge.config import Config
from edge.intake.plan import cards_in, plan_imports
from edge.review.workspace import open_workspace, open_workspace_unchanged
from edge.text import counted

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Analyse on this Dask cluster."
)


@click.command()
@paths_argument
@click.option("--station", help="The station of these photos, whatever the folders are called.")
@click.option(
    "--survey", "boat_survey", is_flag=True, help="The photos were taken from a boat or on foot."
)
@click.option("--dry-run", is_flag=True, help="Show each folder's station, and import nothing.")
@in_place_option
@scheduler_option
@json_option
@with_models
def run(
    config: Config,
    paths: tuple[Path, ...],
    station: str | None,
    boat_survey: bool,
    dry_run: bool,
    in_place: bool,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Import photos, count and outline the seals, and propose who they are.

    PATHS are cards, folders or files. Every file is copied to the archive, and the copy is checked.
    Nothing is written to a card.

    \b
    Example:
      edge run /media/card --station Pihlajavesi-3
    """
    if dry_run:
        with open_workspace_unchanged(config) as workspace:
            plan = plan_imports(
                workspace, cards_in(workspace, paths, station, boat_survey), in_place
            )
        for planned in plan if as_json else ():
            say_json(asdict(planned))
        if not as_json:
            say_plan(plan)
        return
    started = time.monotonic()
    with open_workspace(config) as workspace:
        cards = run_cards(workspace, paths, station, boat_survey, in_place, scheduler)
        for card in cards:
            say_json(card.as_json()) if as_json else say_card(card)
        if not as_json:
            say_sightings(workspace.store, cards)
            files = counted(sum(card.files["found"] for card in cards), "file")
            seconds = time.monotonic() - started
            say(f"{files} in {seconds:.1f} s. Results are in {workspace.store.path}")
    if any(card.troubles or card.state not in ("safe", "in_place") for card in cards):
        raise SystemExit(SOME_FILES_FAILED)
