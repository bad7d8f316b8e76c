"""`edge learn`."""

import click

from edge.analysis.models import Models
from edge.cli.console import say
from edge.cli.options import by_option
from edge.cli.settings import with_config
from edge.config import Config
from edge.review.lessons import learn_all, unlearn_last
from edge.review.reviewer import Reviewer
from edge.review.workspace import open_workspace
from edge.store import decisions, refits
from edge.store.calibrations import CALIBRATION
from edge.store.database import Store
from edge.text import counted


@click.command()
@click.option("--show", is_flag=True, help="Only list what has been learned.")
@click.option("--undo", is_flag=True, help="Take back what was learned last. Repeat for more.")
@by_option
@with_config("segmenter", "threshold", "hardnet", "method")
def learn(config: Config, show: bool, undo: bool, by: str) -> None:
    """Learn from people's decisions which outlines are not seals, and which matches to trust.

    Each is kept only if it does better on decisions that it was not fitted to, loses no confirmed
    seal and calls no more strangers known. It then applies to stored photos and later cards.

    \b
    Example:
      edge learn
    """
    if show and undo:
        raise click.UsageError("give --show or --undo, not both")
    with open_workspace(config, must_exist=True) as workspace:
        if show:
            _say_refits(workspace.store)
            for fitted in decisions.in_force(workspace.store, CALIBRATION):
                say(f"{fitted.summary}. By {fitted.made_by} on {fitted.made_at[:10]}.")
        elif undo:
            say(unlearn_last(Reviewer(workspace.store, by)))
        else:
            for sentence in learn_all(workspace, Models.of(config), by).sentences():
                say(sentence)


def _say_refits(store: Store) -> None:
    if not refits.in_use(store):
        say("No refit is in use.")
    for refit in refits.all_refits(store):
        state = (
            f"Ended by {refit.ended_by} on {refit.ended_at[:10]}"
            if refit.ended_at
            else f"In use, and dismisses {counted(refits.count_dismissed(store), 'outline')}"
        )
        made = f"by {refit.made_by} on {refit.made_at[:10]}"
        say(f"Refit {refit.version} of judge {refit.judge[:12]}, {made}. {state}.")
        say(f"  {refit.summary}")
