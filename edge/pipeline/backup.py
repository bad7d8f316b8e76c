"""A second copy of a data folder, the way back from it, and a check of the archive."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from edge.config import CONFIG_FILE, Config, save_settings
from edge.documents import parse_yaml
from edge.errors import EdgeError
from edge.intake.archive import Archive, checksum
from edge.pipeline.workspace import Workspace
from edge.store import imports
from edge.store.copies import copy_database, snapshot_of
from edge.store.database import DATABASE_FILE, Store
from edge.store.locks import locked
from edge.store.originals import Original, all_originals, find_original

BACKUP_MARK = ".seal-edge-backup"
Outcome = tuple[Original, str]  # copied, present, in place, repaired or damaged
_BATCH = 64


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
        before = (
            stack.enter_context(snapshot_of(target, target))
            if (target / DATABASE_FILE).exists()
            else None
        )
        if now.meta("has_archive"):
            workspace.archive.require()
        for original, outcome in _mirror(now, workspace.archive.root, archive, before):
            damaged |= {original.sha256} if outcome == "damaged" else set()
            yield original, outcome
        _copy_settings(config.data, target)
        for side_file in target.glob(f"{DATABASE_FILE}-*"):
            side_file.unlink()
        copy_database(now, target / DATABASE_FILE)
        own_disk = (
            workspace.archive.root.exists()
            and workspace.archive.root.stat().st_dev == target.stat().st_dev
        )
        for source in imports.all_imports(now):
            whole = not damaged or not any(
                one.sha256 in damaged for one in imports.files_of(now, source.id).values()
            )
            if whole and not source.in_place:
                imports.mark_second_copy(
                    workspace.store, source, "the same disk" if own_disk else "another disk"
                )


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
        _copy_settings(backup, config.data)
        for side_file in config.data.glob(f"{DATABASE_FILE}-*"):
            side_file.unlink()
        copy_database(saved, config.data / DATABASE_FILE)
    (config.data / DATABASE_FILE).chmod(0o664)


def verify(workspace: Workspace, backup: Path | None) -> Iterator[Outcome]:
    """Read every original. With a `backup`, a damaged one is taken from there."""
    store = workspace.store
    if store.meta("has_archive"):
        workspace.archive.require()
    with ExitStack() as stack:
        saved = stack.enter_context(snapshot_of(backup, workspace.config.data)) if backup else None
        for original in all_originals(store):
            outcome = (
                "present"
                if _is_true(workspace.location_of(original.sha256), original)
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
            if original.archived and outcome == "damaged":
                imports.mark_lost(store, original.sha256)
            elif imports.is_lost(store, original.sha256):
                imports.mark_found(store, original.sha256)
            yield original, outcome


def _claim_backup(workspace: Workspace, target: Path) -> Archive:
    own = (workspace.config.data.resolve(), workspace.archive.root.resolve())
    if any(map(target.resolve().is_relative_to, own)):
        raise EdgeError(f"{target} is inside the data that it is to back up")
    if not target.parent.is_dir():
        raise EdgeError(f"{target.parent} does not exist. Is the backup's disk mounted?")
    if (target / DATABASE_FILE).exists() and not (target / BACKUP_MARK).exists():
        raise EdgeError(f"{target} is a data folder in its own right, not a backup")
    target.mkdir(exist_ok=True)
    archive = Archive(target / "archive", workspace.store.meta("folder_id"), 0)
    archive.create()
    (target / BACKUP_MARK).touch()
    return archive


def _mirror(store: Store, source: Path, target: Archive, before: Store | None) -> Iterator[Outcome]:
    """`before` tells where `target` kept each file, so that one that has moved is not copied
    again."""
    originals = all_originals(store)
    while batch := list(islice(originals, _BATCH)):
        wanted = {}
        for one in (one for one in batch if one.archived):
            old = find_original(before, one.sha256) if before else None
            if (
                old
                and old.archived
                and old.path != one.path
                and _is_whole(old.location(target.root), one)
            ):
                target.move({old.location(target.root): one.path})
                target.prune(old.path)
            trusted = before and old and not imports.is_lost(before, one.sha256)
            if not (_is_whole if trusted else _is_true)(one.location(target.root), one):
                wanted[one.sha256] = one.location(source), one.path
        true = target.take_in(wanted) if wanted else set()
        for one in batch:
            copied = "copied" if one.sha256 in true else "damaged"
            yield one, copied if one.sha256 in wanted else "present" if one.archived else "in place"


def _copy_settings(source: Path, target: Path) -> None:
    """Less those that tie a data folder to its own disks."""
    if (source / "models").is_dir():
        shutil.copytree(source / "models", target / "models", dirs_exist_ok=True)
    if (source / CONFIG_FILE).exists():
        settings = parse_yaml(source / CONFIG_FILE) or {}
        save_settings(
            target,
            {
                key: one
                for key, one in settings.items()
                if key not in ("data", "archive", "summary", "password")
            },
        )


def _is_whole(path: Path, original: Original) -> bool:
    return path.is_file() and path.stat().st_size == original.size


def _is_true(path: Path, original: Original) -> bool:
    try:
        return checksum(path) == original.sha256
    except OSError:
        return False
