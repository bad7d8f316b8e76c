"""`edge backup`, `edge restore`, `edge verify` and `edge merge`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from edge.analysis.once import catch_up
from edge.backup import mirror, verification
from edge.backup.merge import merge_folder
from edge.backup.restore import restore as restore_backup
from edge.cli.console import SOME_FILES_FAILED, say, warn
from edge.cli.options import FOLDER, NEW_FOLDER
from edge.cli.settings import with_config
from edge.config import Config
from edge.progress import tracked
from edge.review.workspace import open_workspace
from edge.store.originals import count_originals
from edge.text import counted


@click.command()
@click.argument("target", type=NEW_FOLDER)
@with_config()
def backup(config: Config, target: Path) -> None:
    """Copy the database and any new photos to TARGET, even while the service runs.

    \b
    Example:
      edge backup /mnt/second-disk/seals
    """
    with open_workspace(config, must_exist=True) as workspace:
        total = count_originals(workspace.store)
        _say_outcomes(mirror.back_up(workspace, target), f"Backed up to {target}", total, target)


@click.command()
@click.argument("source", type=FOLDER)
@with_config()
def restore(config: Config, source: Path) -> None:
    """Rebuild the data folder from the backup SOURCE.

    \b
    Example:
      edge restore /mnt/second-disk/seals
    """
    _say_outcomes(restore_backup(config, source), f"Restored to {config.data}", None)


@click.command()
@click.option("--repair-from", type=FOLDER, help="Replace damaged files from this backup.")
@with_config()
def verify(config: Config, repair_from: Path | None) -> None:
    """Read every archived file, and check it against its checksum.

    \b
    Example:
      edge verify --repair-from /mnt/second-disk/seals
    """
    with open_workspace(config, must_exist=True) as workspace:
        total = count_originals(workspace.store)
        _say_outcomes(verification.verify(workspace, repair_from), "Checked", total)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.option(
    "--archive", type=FOLDER, help="The other machine's archive, if it is not in its data folder."
)
@click.option(
    "--same", multiple=True, metavar="NAME", help="NAME is the same seal on both machines."
)
@click.option(
    "--different",
    multiple=True,
    metavar="NAME",
    help="NAME is a different seal on the other machine. That seal's name gets a suffix.",
)
@with_config()
def merge(
    config: Config,
    folders: tuple[Path, ...],
    archive: Path | None,
    same: tuple[str, ...],
    different: tuple[str, ...],
) -> None:
    """Add the photos, catalogue and decisions of other machines' data folders to this machine's.

    \b
    Example:
      edge merge /mnt/field-disk/seal-edge
    """
    damaged = 0
    with open_workspace(config) as workspace:
        for folder in folders:
            job = merge_folder(workspace, folder, archive, same, different)
            news = ", ".join(f"{count:,} {what}" for what, count in (+job.taken).items())
            say("\n  ".join([f"{folder}: {f'took {news}' if news else 'nothing new'}", *job.notes]))
            damaged += len(job.damaged)
        catch_up(workspace)
    if damaged:
        warn(
            f"{counted(damaged, 'file')} damaged or missing there, and not merged. `edge status`"
            " names them"
        )
        raise SystemExit(SOME_FILES_FAILED)


def _say_outcomes(
    outcomes: Iterator[verification.Outcome],
    done: str,
    total: int | None,
    backup: Path | None = None,
) -> None:
    counts: Counter[str] = Counter()
    repairable = lost = 0
    for original, state, cause, has_spare in tracked(outcomes, "Files", total):
        counts[state] += 1
        repairable += has_spare
        lost += state == "damaged" and original.archived and not has_spare
        said = {"damaged": "damaged or missing", "unreadable": cause, "repaired": state}
        if state in said:
            warn(f"{original.path}: {said[state]}")
    words = {"present": "there already", "in place": "indexed in place and not copied"}
    details = "".join(f", {count:,} {words.get(state, state)}" for state, count in counts.items())
    say(f"{done}: {counted(counts.total(), 'file')}{details}")
    if repairable:
        warn(
            f"The backup keeps a sound copy of {counted(repairable, 'damaged file')}. To repair the"
            f" archive, run: edge verify --repair-from {shlex.quote(str(backup))}"
        )
    if lost:
        warn(
            f"To repair {counted(lost, 'damaged file')}, import the card again, or name a backup"
            " that has a sound copy: edge verify --repair-from BACKUP"
        )
    if counts["damaged"] or counts["unreadable"]:
        raise SystemExit(SOME_FILES_FAILED)
