"""A second copy of a data folder, the way back from it, and a check of the archive."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from edge.config import CONFIG_FILE, Config, save_settings
from edge.durable import copy_durably
from edge.errors import EdgeError
from edge.intake.archive import Archive, has_checksum
from edge.intake.workspace import Workspace
from edge.parsing.documents import parse_yaml
from edge.store import imports
from edge.store.copies import copy_database, moved_since, only_in, snapshot_of
from edge.store.database import DATABASE_FILE, Store
from edge.store.locks import locked
from edge.store.originals import (
    Original,
    all_originals,
    find_original,
    mark_damaged,
    plan_moves,
    save_original,
)
from edge.text import counted, storable

BACKUP_MARK = ".seal-edge-backup"
Outcome = tuple[Original, str]  # copied, present, in place, repaired or damaged
_BATCH = 64
_OF_ONE_MACHINE = ("data", "archive", "summary", "password")


def back_up(workspace: Workspace, target: Path) -> Iterator[Outcome]:
    """Photos first and the database last, so that the backup never names a photo that it lacks."""
    config = workspace.config
    archive = _claim_backup(workspace, target)
    workspace.move_files()
    damaged = set()
    with ExitStack() as stack:
        if not stack.enter_context(locked(target / BACKUP_MARK, wait=False)):
            raise EdgeError(f"another backup is being written to {target}")
        now = stack.enter_context(snapshot_of(config.data, target))
        try:
            first = not (target / DATABASE_FILE).exists()
            before = None if first else stack.enter_context(snapshot_of(target, target))
        except EdgeError as error:
            raise EdgeError(f"{error}. If it is damaged, move it away and back up again") from None
        if now.meta("has_archive"):
            workspace.archive.require()
        if before:
            _refuse_to_lose(before, now, target)
            _follow_moves(before, now, archive)
        for original, outcome in _mirror(now, workspace.archive.root, archive, before):
            damaged |= {original.sha256} if outcome == "damaged" else set()
            yield original, outcome
        _copy_settings(config.data, target, overrule=True)
        copy_database(now, target / DATABASE_FILE)
        disk = _disk_of(workspace, target)
        workspace.store.set_meta(_key_of(target), disk)
        for source in imports.all_imports(now):
            whole = not damaged or not any(
                one.sha256 in damaged for one in imports.files_of(now, source.id).values()
            )
            if whole and not source.in_place:
                imports.mark_second_copy(workspace.store, source, disk)


def restore(config: Config, backup: Path) -> Iterator[Outcome]:
    """Into a data folder without a database. Photos that its archive still has are kept."""
    if (config.data / DATABASE_FILE).exists():
        raise EdgeError(
            f"{config.data / DATABASE_FILE} is there already. Move it away, or name a new folder"
            " with --data"
        )
    config.data.mkdir(parents=True, exist_ok=True)
    with snapshot_of(backup, config.data) as saved:
        archive = Archive(config.archive_folder, saved.meta("folder_id"), 0)
        archive.create()
        yield from _mirror(saved, backup / "archive", archive, None)
        _copy_settings(backup, config.data, overrule=False)
        copy_database(saved, config.data / DATABASE_FILE)
    (config.data / DATABASE_FILE).chmod(0o664)


def verify(workspace: Workspace, backup: Path | None) -> Iterator[Outcome]:
    """Read every original. With a `backup`, a damaged one is taken from there."""
    store = workspace.store
    if store.meta("has_archive"):
        workspace.archive.require()
    if backup:
        workspace.move_files()
    with ExitStack() as stack:
        saved = stack.enter_context(snapshot_of(backup, workspace.config.data)) if backup else None
        for original in all_originals(store):
            outcome = (
                "present"
                if has_checksum(workspace.location_of(original.sha256), original.sha256)
                else "damaged"
            )
            spare = (
                find_original(saved, original.sha256) if saved and outcome == "damaged" else None
            )
            if backup and spare and original.archived:
                with workspace.archiving() as archive:
                    if archive.take_in(
                        {original.sha256: (spare.location(backup / "archive"), original.path)}
                    ):
                        outcome = "repaired"
            if original.damaged != (outcome == "damaged"):
                mark_damaged(store, original.sha256, outcome == "damaged")
            yield original, outcome


def _claim_backup(workspace: Workspace, target: Path) -> Archive:
    own = (workspace.config.data.resolve(), workspace.archive.root.resolve())
    if any(map(target.resolve().is_relative_to, own)):
        raise EdgeError(f"{target} is inside the data that it is to back up")
    if not target.parent.is_dir():
        raise EdgeError(f"{target.parent} does not exist. Is the backup's disk mounted?")
    was_apart = workspace.store.meta(_key_of(target)) == "another disk"
    if was_apart and not (target / BACKUP_MARK).exists():
        nearest = target if target.exists() else target.parent
        if nearest.stat().st_dev in {
            one.stat().st_dev for one in (*own, Path("/")) if one.exists()
        }:
            raise EdgeError(f"the backup is not at {target}. Mount its disk, or name a new folder")
    if (target / DATABASE_FILE).exists() and not (target / BACKUP_MARK).exists():
        raise EdgeError(f"{target} is a data folder in its own right, not a backup")
    target.mkdir(exist_ok=True)
    archive = Archive(target / "archive", workspace.store.meta("folder_id"), 0)
    archive.create()
    (target / BACKUP_MARK).touch()
    return archive


def _key_of(target: Path) -> str:
    return f"backup:{storable(str(target.resolve()))}"


def _disk_of(workspace: Workspace, target: Path) -> str:
    root = workspace.archive.root
    shared = root.exists() and root.stat().st_dev == target.stat().st_dev
    return "the same disk" if shared else "another disk"


def _refuse_to_lose(before: Store, now: Store, target: Path) -> None:
    """A restored data folder, or a snapshot put back, may be older than its backup."""
    ids = only_in(before, now)
    photos = filter(None, (find_original(before, sha256) for sha256 in ids["photo"]))
    # A merge cannot take a damaged one, so that must not hold up every later backup.
    if not any(
        not one.archived or has_checksum(one.location(target / "archive"), one.sha256)
        for one in photos
    ):
        del ids["photo"]
    if lacking := [counted(len(own), what) for what, own in ids.items() if own]:
        raise EdgeError(
            f"{target} has {' and '.join(lacking)} that this data folder lacks, and was left as it"
            f" is. First run: edge merge {shlex.quote(str(target))}"
        )


def _follow_moves(before: Store, now: Store, archive: Archive) -> None:
    """A file that has moved is not copied again. The backup's database is told first, so that it
    finds the file whenever this is cut short."""
    moved, moves = moved_since(before, now), {}
    with before.writing():
        for sha256 in moved:
            old, new = find_original(before, sha256), find_original(now, sha256)
            if old and new and (place := old.location(archive.root)).exists():
                save_original(
                    before, replace(old, path=PurePosixPath(place).relative_to(archive.root))
                )
                plan_moves(before, {sha256: new.path})
                moves[place] = new.path
    if moves:
        copy_database(before, archive.root.parent / DATABASE_FILE)
        archive.move(moves)
    for place in moves:
        archive.prune(PurePosixPath(place).relative_to(archive.root))


def _mirror(store: Store, source: Path, target: Archive, before: Store | None) -> Iterator[Outcome]:
    """A file that `before` knows is not read again."""
    originals = all_originals(store)
    while batch := list(islice(originals, _BATCH)):
        wanted = {}
        for one in (one for one in batch if one.archived):
            old = find_original(before, one.sha256) if before else None
            trusted = old and not old.damaged
            path = target.root / one.path
            if not (_is_whole(path, one) if trusted else has_checksum(path, one.sha256)):
                wanted[one.sha256] = one.location(source), one.path
        true = target.take_in(wanted) if wanted else set()
        for one in batch:
            copied = "copied" if one.sha256 in true else "damaged"
            yield one, copied if one.sha256 in wanted else "present" if one.archived else "in place"


def _copy_settings(source: Path, target: Path, overrule: bool) -> None:
    """Less those that tie a data folder to its own disks."""
    for file in sorted(source.glob("models/*/*")):
        if file.is_file():
            copy_durably(file, target / file.relative_to(source))
    ours, theirs = (_movable_settings(one / CONFIG_FILE) for one in (source, target))
    if ours != theirs:
        save_settings(target, dict.fromkeys(theirs) | ours if overrule else ours | theirs)


def _movable_settings(path: Path) -> dict[str, Any]:
    settings = (parse_yaml(path) if path.exists() else None) or {}
    return {key: one for key, one in settings.items() if key not in _OF_ONE_MACHINE}


def _is_whole(path: Path, original: Original) -> bool:
    return path.is_file() and path.stat().st_size == original.size
