"""`edge enroll`."""

from collections import Counter
from dataclasses import asdict, astuple, fields
from datetime import datetime
from pathlib import Path

import click

from edge.catalogue.enrolment import Enrolment, enroll_from, rehearse
from edge.catalogue.entries import Hints, LedgerLine
from edge.cli.console import SOME_FILES_FAILED, say, say_json, warn
from edge.cli.options import EXISTING, Command, cut_outs_option, json_option
from edge.cli.settings import with_models
from edge.config import Config
from edge.reports.sheets import Table, write_csv
from edge.review.effective import apply_decisions
from edge.review.workspace import open_workspace
from edge.text import counted, storable

_MOST_OF_AN_OUTCOME = 30
_MOST_NAMES = 12


def as_pairs(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in typed if "=" not in pair]:
        raise click.BadParameter(f"'{wrong[0]}' has no = in it")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in typed)}


def source_options(command: Command) -> Command:
    for option in (
        click.option("--keyword", metavar="GROUP", help="The keywords under this one are names."),
        click.option("--layout", help="Where a path has the name, as in '{place}/{individual}'."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="OURS=YOURS",
            callback=as_pairs,
            help="Your table's heading for a column, as in individual=ID.",
        ),
        cut_outs_option,
        click.argument("source", type=EXISTING),
    ):
        command = option(command)
    return command


@click.command()
@source_options
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@json_option
@with_models
def enroll(
    config: Config,
    source: Path,
    cut_outs: bool,
    columns: dict[str, str],
    layout: str | None,
    keyword: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add known seals to the catalogue, and refresh the candidates of earlier sightings.

    SOURCE is a folder of photos that are named by their subfolders, file names or keywords; a
    table (.xlsx or CSV); or a COCO file whose annotations have an `individual`. If it is
    interrupted, run it again: it goes on where it stopped.

    \b
    Example:
      edge enroll known-seals --dry-run
      edge enroll seals.xlsx --column individual=Tunnus
    """
    hints = Hints(columns, layout, keyword)
    if dry_run:
        outcome = rehearse(config, apply_decisions, source, cut_outs, hints)
        ending = "This was a dry run, and nothing has changed. --json lists every file and row."
    else:
        with open_workspace(config) as workspace:
            outcome = enroll_from(workspace, source, cut_outs, hints)
        ending = f"Each file, row and column is accounted for in {_save_ledger(config, outcome)}"
    if as_json:
        for line in outcome.ledger:
            say_json(asdict(line))
    else:
        _say_what_was_read(outcome)
        say_enrolment(outcome, dry_run)
        say(ending)
    if not outcome.is_complete:
        raise SystemExit(SOME_FILES_FAILED)


def warn_of(ledger: list[LedgerLine]) -> None:
    shown: Counter[tuple[str, str]] = Counter()
    for line in (line for line in ledger if line.is_news):
        shown[line.kind, line.outcome] += 1
        if shown[line.kind, line.outcome] <= _MOST_OF_AN_OUTCOME:
            whose = f" ({line.individual})" if line.individual else ""
            warn(f"{line.what}{whose}: {line.outcome}: {line.note}")
    for (kind, outcome), count in shown.items():
        if count > _MOST_OF_AN_OUTCOME:
            warn(f"... and {counted(count - _MOST_OF_AN_OUTCOME, f'more {kind}')}: {outcome}")


def say_enrolment(outcome: Enrolment, dry_run: bool = False) -> None:
    size = outcome.size
    for doubt in outcome.doubts[:_MOST_OF_AN_OUTCOME]:
        say(str(doubt))
    say(
        f"{'Would enrol' if dry_run else 'Enrolled'} {counted(outcome.added, 'photo')};"
        f" {outcome.already_there:,} already there, {outcome.failed:,} not taken. The catalogue"
        f" {'would have' if dry_run else 'has'} {counted(size.individuals, 'individual')} in"
        f" {counted(size.photos, 'photo')}."
    )
    to_do = [
        *([f"pick the seal in {counted(outcome.waiting, 'photo')}"] if outcome.waiting else []),
        *([f"decide on {counted(len(outcome.doubts), 'doubt')}"] if outcome.doubts else []),
    ]
    if to_do:
        say(f"Left for you, on the Individuals page of `edge serve`: {', and '.join(to_do)}.")


def _say_what_was_read(outcome: Enrolment) -> None:
    warn_of(outcome.ledger)
    for line in (line for line in outcome.ledger if line.kind == "column"):
        say(f"Column {line.what}: {line.note}")
    for kind in ("row", "cell", "file"):
        if outcomes := Counter(line.outcome for line in outcome.ledger if line.kind == kind):
            counts = (f"{count:,} {what}" for what, count in outcomes.most_common())
            say(f"{kind.capitalize()}s: {', '.join(counts)}")
    if outcome.encounters:
        say(f"Encounters: {outcome.encounters:,}")
    if names := outcome.new_individuals:
        more = f" and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
        say(f"{counted(len(names), 'new individual')}: {', '.join(names[:_MOST_NAMES])}{more}")


def _save_ledger(config: Config, outcome: Enrolment) -> Path:
    path = config.data / "enrolments" / f"{datetime.now():%Y-%m-%d_%H%M%S_%f}.csv"
    path.parent.mkdir(exist_ok=True)
    rows = (list(map(storable, astuple(line))) for line in outcome.ledger)
    write_csv(Table("ledger", [column.name for column in fields(LedgerLine)], rows), path)
    return path
