"""`edge demo`."""

import shlex
from pathlib import Path

import click

from edge.analysis.known import open_catalogue
from edge.analysis.once import run_cards
from edge.analysis.workers import Workers
from edge.catalogue.enrolment import enroll_from
from edge.cli.cards import say_card, say_sightings
from edge.cli.console import say
from edge.cli.detect import inspect_and_draw
from edge.cli.enroll import say_enrolment
from edge.cli.options import NEW_FOLDER
from edge.cli.settings import given_data
from edge.config import Config
from edge.errors import EdgeError
from edge.progress import tracked
from edge.render.card import STATION, card_shots, catalogue_shots, shoot
from edge.review.workspace import open_workspace
from edge.store.database import DATABASE_FILE


@click.command()
@click.option("--output", default=Path("edge-demo"), type=NEW_FOLDER, help="Folder to work in.")
@click.option("--data", type=NEW_FOLDER, help="A new data folder for it.  [default: OUTPUT/data]")
def demo(output: Path, data: Path | None) -> None:
    """Do the whole job on a small rendered card. Your own data folder is left alone.

    \b
    Example:
      edge demo
    """
    config = Config(data=given_data(data) or output / "data", reserve_gb=0)
    fresh = not (config.data / DATABASE_FILE).exists()
    with open_workspace(config) as workspace:
        if not fresh and not workspace.store.meta("demo"):
            raise EdgeError(
                f"{config.data} holds real data, which rendered seals must not mix with"
            )
        workspace.store.set_meta("demo", 1)
        card = card_shots(output / STATION)
        known_seals = output / "known-seals"
        shots = [shot for shot in (*catalogue_shots(known_seals), *card) if not shot.path.exists()]
        say(f"Rendering six known seals and a card of {len(card)} photos in {output}")
        with Workers.of(config) as workers:
            list(tracked(workers.each(shoot, shots), "Rendering", len(shots)))
        say_enrolment(enroll_from(workspace, known_seals, cut_outs=False))
        say("")
        cards = run_cards(workspace, [output / STATION])
        say_card(cards[0])
        say_sightings(workspace.store, cards)
        known = open_catalogue(workspace)
        list(inspect_and_draw(config, [output / STATION], output / "outlines", known))
    visits = {shot.visit: shot for shot in reversed(card) if shot.seals}
    firsts = (
        f"{' and '.join(shot.seals)} in {shot.path.stem}" for shot in reversed(visits.values())
    )
    say(f"Rendered were: {'; '.join(firsts)}")
    say(f"\nOutlines: {output / 'outlines'}\nDatabase: {config.data / DATABASE_FILE}")
    say(f"Review:   edge serve --data {shlex.quote(str(config.data))}")
