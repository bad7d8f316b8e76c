"""Keep a second copy of a data folder, while the service and other commands go on working."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from edge.backup.target import claim_backup, disk_of, follow_moves, key_of, refuse_to_lose
from edge.backup.verification import (
    Outcome,
    check_while_locked,
    copy_into,
    copy_sound_file,
    has_its_size,
    inspect,
)
from edge.config import BACKUP_MARK, CONFIG_FILE, save_settings
from edge.durable import copy_durably
from edge.errors import DamagedDatabaseError, EdgeError
from edge.intake.archive import Archive
from edge.intake.workspace import Workspace
from edge.parsing.documents import parse_yaml
from edge.store import imports
from edge.store.copies import copy_database, snapshot_of
from edge.store.database import DATABASE_FILE, Store
from edge.store.locks import locked
from edge.store.originals import (
    Original,
    all_originals,
    damaged_checksums,
    find_original,
    mark_damaged,
)

_BATCH = 64
_MOST_PASSES = 5
_OF_ONE_MACHINE = ("data", "archive", "summary", "password")


def back_up(workspace: Workspace, target: Path) -> Iterator[Outcome]:
    """If a half-written file is completed before its turn, another pass fetches the whole file."""
    archive = claim_backup(workspace, target)
    with locked(target / BACKUP_MARK, wait=False) as ours:
        if not ours:
            raise EdgeError(f"another backup is being written to {target}")
        for passes_done in range(_MOST_PASSES):
            complete = True
            for outcome in _one_pass(workspace, archive):
                if outcome is None:
                    complete = False
                elif not passes_done or outcome.state == "copied":
                    yield outcome
            if complete:
                return
    raise EdgeError(f"files are still being written, and {target} lacks some. Back up again later")


def _one_pass(workspace: Workspace, archive: Archive) -> Iterator[Outcome | None]:
    """Photos first and the database last. It marks as damaged any photo that the backup lacks."""
    data, target = workspace.config.data, archive.root.parent
    workspace.move_files()
    with ExitStack() as stack:
        now = stack.enter_context(snapshot_of(data, target))
        try:
            first = not (target / DATABASE_FILE).exists()
            before = None if first else stack.enter_context(snapshot_of(target, target))
        except DamagedDatabaseError:
            raise EdgeError(
                f"the backup's database, {target / DATABASE_FILE}, is damaged. Move it away and"
                " back up again"
            ) from None
        if now.meta("has_archive"):
            workspace.archive.require()
        if before:
            refuse_to_lose(before, now, target)
            follow_moves(before, now, archive)
        for batch in batches_of(now):
            yield from _copy_batch(workspace, batch, archive, before, now)
        copy_settings(data, target, overrule=True)
        copy_database(now, target / DATABASE_FILE)
        _note_second_copies(workspace, now, target)


def batches_of(store: Store) -> Iterator[list[Original]]:
    originals = all_originals(store)
    while batch := list(islice(originals, _BATCH)):
        yield batch


def _copy_batch(
    workspace: Workspace, batch: list[Original], backup: Archive, before: Store | None, now: Store
) -> Iterator[Outcome | None]:
    sources = {original: _source_of(workspace, original) for original in batch if original.archived}
    held = {original for original in sources if _holds(backup, before, original)}
    lacking = {file: path for file, path in sources.items() if path and file not in held}
    copied = copy_into(backup, lacking)
    for original in batch:
        if not original.archived:
            yield Outcome(original, "in place")
        elif original.sha256 in copied:
            yield Outcome(original, "copied")
        elif original in held and sources[original]:
            yield Outcome(original, "present")
        else:
            yield _settle_doubt(workspace, original, backup, now)


def _source_of(workspace: Workspace, original: Original) -> Path | None:
    """Where the file is by now, unless it looks damaged."""
    current = find_original(workspace.store, original.sha256)
    if current is None or current.damaged or original.damaged:
        return None
    path = current.location(workspace.archive.root)
    return path if has_its_size(path, original) else None


def _holds(backup: Archive, before: Store | None, original: Original) -> bool:
    """A file that the last backup checked is not read again."""
    earlier = find_original(before, original.sha256) if before else None
    if earlier and not earlier.damaged:
        return has_its_size(original.location(backup.root), original)
    return inspect(original, backup.root).state == "sound"


def _settle_doubt(
    workspace: Workspace, original: Original, backup: Archive, now: Store
) -> Outcome | None:
    """Finds whether the file has only moved, or which of the two disks is at fault."""
    held = inspect(original, backup.root).state == "sound"
    with workspace.archiving() as archive:
        checked = check_while_locked(workspace, original.sha256)
        sound = checked is not None and checked.state == "sound"
        if checked and sound and not held:
            copy_sound_file(backup, original, checked.original.location(archive.root))
    mark_damaged(now, original.sha256, not (held or sound))
    if checked is None or sound:
        return Outcome(original, "present" if held else "copied") if held or sound else None
    return checked._replace(repairable=held and checked.state == "damaged")


def _note_second_copies(workspace: Workspace, backed_up: Store, target: Path) -> None:
    disk, lacking = disk_of(workspace, target), damaged_checksums(backed_up)
    workspace.store.set_meta(key_of(target), disk)
    for source in imports.all_imports(backed_up):
        files = imports.files_of(backed_up, source.id).values() if lacking else ()
        if not source.in_place and not any(file.sha256 in lacking for file in files):
            imports.mark_second_copy(workspace.store, source, disk)


def copy_settings(source: Path, target: Path, overrule: bool) -> None:
    """Less those that tie a data folder to its own disks."""
    for file in sorted(source.glob("models/*/*")):
        if file.is_file():
            copy_durably(file, target / file.relative_to(source))
    ours, theirs = (_movable_settings(folder / CONFIG_FILE) for folder in (source, target))
    if ours != theirs:
        save_settings(target, dict.fromkeys(theirs) | ours if overrule else ours | theirs)


def _movable_settings(path: Path) -> dict[str, Any]:
    settings = (parse_yaml(path) if path.exists() else None) or {}
    return {key: value for key, value in settings.items() if key not in _OF_ONE_MACHINE}
