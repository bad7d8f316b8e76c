"""`edge enroll`."""

from collections import Counter
from pathlib import Path

import click

from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.analysis.once import work_off_queue
from edge.analysis.workers import Workers
from edge.catalogue.enrolment import enrol, likely_duplicates
from edge.catalogue.entries import read_entries
from edge.cli.console import SOME_FILES_FAILED, say, tracked, warn
from edge.cli.options import EXISTING, cut_outs_option
from edge.cli.run import follow_queue
from edge.cli.settings import with_models
from edge.config import Config
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store import catalogue, tallies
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
    Models.of(config).require()
    with open_workspace(config) as workspace:
        failed = enroll_from(workspace, source, cut_outs)
    if failed:
        raise SystemExit(SOME_FILES_FAILED)


def enroll_from(workspace: Workspace, source: Path, cut_outs: bool) -> int:
    """Returns how many photos failed."""
    store = workspace.store
    entries, loose = read_entries(source)
    for path in loose:
        warn(f"{path}: not enrolled, as it is in no individual's folder")
    outcomes, added = Counter(failed=len(loose)), []
    with Workers.of(workspace.config) as workers:
        photos = sum(one.file is not None for one in entries)
        for one in tracked(enrol(workspace, workers, entries, cut_outs), "Enrolling", photos):
            outcomes[one.outcome] += 1
            added += [one.photo_id] if one.photo_id else []
            if one.note:
                warn(
                    f"{one.entry.file}:"
                    f" {'not enrolled: ' if one.outcome == 'failed' else ''}{one.note}"
                )
        follow_queue(workspace, work_off_queue(workspace, workers))
    for photo in (catalogue.get_photo(store, photo_id) for photo_id in added):
        if photo and photo.declined:
            warn(f"{photo.source_path}: kept, but of no use for matching: {photo.declined}")
    _say_duplicates(workspace, added)
    size = tallies.catalogue_size(store)
    say(
        f"Enrolled {counted(outcomes['added'], 'photo')}; {outcomes['known']:,} already there,"
        f" {outcomes['failed']:,} not taken. The catalogue has"
        f" {counted(size['individuals'], 'individual')} in {counted(size['photos'], 'photo')}."
    )
    return outcomes["failed"]


def _say_duplicates(workspace: Workspace, added: list[int]) -> None:
    known = KnownSeals(workspace.store, Methods(workspace.store, Models.of(workspace.config)))
    said = set()
    for number, match in tracked(
        likely_duplicates(workspace.store, known, added), "Checking", len(added)
    ):
        if match:
            one, other = known.photo(number), known.photo(match.photo)
            if (pair := frozenset((one.individual, other.individual))) not in said:
                said.add(pair)
                say(
                    f"Likely duplicate: {one.individual} and {other.individual}. {one.source_path} "
                    f"matches {other.source_path} in {match.keypoints} spots"
                )
