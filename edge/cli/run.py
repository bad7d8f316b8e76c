"""`edge run`."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from edge.analysis.cluster import Cluster
from edge.analysis.models import Models
from edge.analysis.once import Copying, cards_in, import_cards
from edge.analysis.workers import Pool, Workers
from edge.cli.cards import say_card, say_sightings
from edge.cli.console import SOME_FILES_FAILED, progress_bars, say, say_json
from edge.cli.options import in_place_option, json_option, paths_argument
from edge.cli.settings import with_models
from edge.config import Config
from edge.errors import EdgeError
from edge.intake.summary import card_summary
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store import imports, queue
from edge.text import counted

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Analyse on this Dask cluster."
)


@click.command()
@paths_argument
@click.option("--station", help="The station of these photos, whatever the folders are called.")
@click.option(
    "--survey", is_flag=True, help="They come from a boat or on foot, not a fixed camera."
)
@in_place_option
@scheduler_option
@json_option
@with_models
def run(
    config: Config,
    paths: tuple[Path, ...],
    station: str | None,
    survey: bool,
    in_place: bool,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Import photos, count and outline the seals, and propose who they are.

    Every file is copied to the archive and verified. The card is only read.

    \b
    Example:
      edge run /media/card --station Pihlajavesi-3
    """
    started = time.monotonic()
    Models.of(config).require()
    with open_workspace(config) as workspace:
        numbers = run_cards(workspace, paths, station, survey, in_place, scheduler)
        known = [one for one in imports.all_imports(workspace.store) if one.id in numbers]
        summaries = [card_summary(workspace, one) for one in known]
        if not summaries:
            raise EdgeError(f"found no files in {', '.join(map(str, paths))}")
        for summary in summaries:
            say_json(summary.as_json()) if as_json else say_card(summary)
        if not as_json:
            say_sightings(workspace.store, numbers)
            files = counted(sum(card.files["found"] for card in summaries), "file")
            say(
                f"{files} in {time.monotonic() - started:.1f} s. Results are in"
                f" {workspace.store.path}"
            )
    if any(card.troubles or card.state not in ("safe", "in_place") for card in summaries):
        raise SystemExit(SOME_FILES_FAILED)


def run_cards(
    workspace: Workspace,
    paths: Sequence[Path],
    station: str | None = None,
    survey: bool = False,
    in_place: bool = False,
    scheduler: str | None = None,
) -> list[int]:
    """Returns the imports' numbers."""
    cards = cards_in(workspace, paths, station, survey)
    with open_workers(workspace.config, scheduler) as workers:
        return follow_queue(workspace, import_cards(workspace, workers, cards, in_place)).imports


def open_workers(config: Config, scheduler: str | None) -> Pool:
    return Cluster(scheduler) if scheduler else Workers.of(config)


def follow_queue(workspace: Workspace, steps: Iterator[Copying | None]) -> Copying:
    """Run the steps to their end, under a progress bar for each stage."""
    copying, shown_at = Copying(), 0.0
    names = {
        "copy": "Copying",
        "segment": "Counting",
        "describe": "Describing",
        "match": "Matching",
    }
    totals, depths = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    with progress_bars() as bars:
        tasks = {stage: bars.add_task(name, visible=False) for stage, name in names.items()}
        for step in steps:
            copying = step or copying
            if bars.disable or time.monotonic() < shown_at + 0.25:
                continue
            shown_at = time.monotonic()
            for stage, depth in {
                "copy": copying.files - copying.copied,
                **queue.depths(workspace.store),
            }.items():
                totals[stage] += max(0, depth - depths[stage])
                depths[stage] = depth
                total = max(totals[stage], copying.files if stage == "copy" else 0)
                bars.update(tasks[stage], total=total, completed=total - depth, visible=total > 0)
    return copying
