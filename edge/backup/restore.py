"""Make a data folder anew from its backup."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from edge.backup.mirror import batches_of, copy_settings
from edge.backup.verification import (
    Outcome,
    copy_into,
    copy_sound_file,
    inspect,
    note_damage_in_backup,
    require_answering,
)
from edge.config import BACKUP_MARK, Config
from edge.errors import EdgeError
from edge.intake.archive import Archive
from edge.store.copies import copy_database, snapshot_of
from edge.store.database import DATABASE_FILE
from edge.store.locks import locked
from edge.store.originals import Original, mark_damaged


def restore(config: Config, backup: Path) -> Iterator[Outcome]:
    """Into a data folder without a database. Photos that its archive still has are kept."""
    database = config.data / DATABASE_FILE
    if database.exists():
        raise EdgeError(
            f"{database} is there already. Move it away, or name a new folder with --data"
        )
    config.data.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        mark = backup / BACKUP_MARK
        if mark.exists() and not stack.enter_context(locked(mark, wait=False)):
            raise EdgeError(f"a backup is being written to {backup}. Wait until it is done")
        saved = stack.enter_context(snapshot_of(backup, config.data))
        source, target = (
            Archive(root, saved.meta("folder_id"), 0)
            for root in (backup / "archive", config.archive_folder)
        )
        target.create()
        for batch in batches_of(saved):
            for outcome in _restore_batch(batch, source, target):
                lacking = outcome.state in ("damaged", "unreadable")
                if lacking != outcome.original.damaged:
                    mark_damaged(saved, outcome.original.sha256, lacking)
                yield outcome
        copy_settings(backup, config.data, overrule=False)
        copy_database(saved, database)
    database.chmod(0o664)


def _restore_batch(batch: list[Original], source: Archive, target: Archive) -> Iterator[Outcome]:
    lacking = {
        original: original.location(source.root)
        for original in batch
        if original.archived and inspect(original, target.root).state != "sound"
    }
    copied = copy_into(target, lacking)
    for original in batch:
        if original not in lacking:
            yield Outcome(original, "present" if original.archived else "in place")
        elif original.sha256 in copied:
            yield Outcome(original, "copied")
        elif (outcome := inspect(original, source.root)).state == "sound":
            copy_sound_file(target, original, lacking[original])
            yield Outcome(original, "copied")
        else:
            if outcome.state == "damaged" and source.root.exists():
                require_answering(source)
                note_damage_in_backup(source.root.parent, original.sha256)
            yield outcome
