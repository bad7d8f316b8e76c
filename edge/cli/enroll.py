"""`edge enroll`."""

from pathlib import Path

import click

from edge.catalogue.enrolment import Enrolment, enroll_from
from edge.cli.console import SOME_FILES_FAILED, say, warn
from edge.cli.options import EXISTING, cut_outs_option
from edge.cli.settings import with_models
from edge.config import Config
from edge.review.workspace import open_workspace
from edge.store import tallies
from edge.store.database import Store
from edge.text import counted


@click.command()
@click.argument("source", type=EXISTING)
@cut_outs_option
@with_models
def enroll(config: Config, source: Path, cut_outs: bool) -> None:
    """Add known seals to the catalogue, and refresh the candidates of earlier sightings.

    SOURCE is a folder with a subfolder for each individual, a CSV with the columns individual
    and file, or a COCO file whose annotations have an `individual`.

    \b
    Example:
      edge enroll known-seals
    """
    with open_workspace(config) as workspace:
        outcome = enroll_from(workspace, source, cut_outs)
        say_enrolment(workspace.store, outcome)
    if outcome.failed:
        raise SystemExit(SOME_FILES_FAILED)


def say_enrolment(store: Store, outcome: Enrolment) -> None:
    for warning in outcome.warnings:
        warn(warning)
    for duplicate in outcome.duplicates:
        say(f"Likely duplicate: {duplicate}")
    size = tallies.catalogue_size(store)
    say(
        f"Enrolled {counted(outcome.added, 'photo')}; {outcome.already_there:,} already there,"
        f" {outcome.failed:,} not taken. The catalogue has"
        f" {counted(size.individuals, 'individual')} in {counted(size.photos, 'photo')}."
    )
