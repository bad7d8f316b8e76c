"""The folder that a backup goes to: that it is the right one, and that it loses nothing."""

import shlex
from dataclasses import replace
from pathlib import Path, PurePosixPath

from edge.config import BACKUP_MARK
from edge.errors import EdgeError
from edge.intake.archive import Archive, has_checksum
from edge.intake.workspace import Workspace
from edge.store.copies import copy_database, moved_since, only_in
from edge.store.database import DATABASE_FILE, Store
from edge.store.originals import find_original, plan_moves, save_original
from edge.text import counted, storable


def claim_backup(workspace: Workspace, target: Path) -> Archive:
    live = (workspace.config.data.resolve(), workspace.archive.root.resolve())
    if any(map(target.resolve().is_relative_to, live)):
        raise EdgeError(f"{target} is inside the data folder or the archive. Name another folder")
    if not target.parent.is_dir():
        raise EdgeError(f"{target.parent} does not exist. Is the backup's disk mounted?")
    was_apart = workspace.store.meta(key_of(target)) == "another disk"
    if was_apart and not (target / BACKUP_MARK).exists():
        nearest = target if target.exists() else target.parent
        if nearest.stat().st_dev in {
            folder.stat().st_dev for folder in (*live, Path("/")) if folder.exists()
        }:
            raise EdgeError(f"the backup is not at {target}. Mount its disk, or name a new folder")
    if (target / DATABASE_FILE).exists() and not (target / BACKUP_MARK).exists():
        raise EdgeError(f"{target} is a data folder, not a backup. Name another folder")
    target.mkdir(exist_ok=True)
    archive = Archive(target / "archive", workspace.store.meta("folder_id"), 0)
    archive.create()
    (target / BACKUP_MARK).touch()
    return archive


def key_of(target: Path) -> str:
    return f"backup:{storable(str(target.resolve()))}"


def disk_of(workspace: Workspace, target: Path) -> str:
    root = workspace.archive.root
    shared = root.exists() and root.stat().st_dev == target.stat().st_dev
    return "the same disk" if shared else "another disk"


def refuse_to_lose(before: Store, now: Store, target: Path) -> None:
    """A restored data folder, or a snapshot put back, may be older than its backup."""
    lacking = only_in(before, now)
    photos = filter(None, (find_original(before, sha256) for sha256 in lacking.photos))
    # A merge cannot take a damaged one, so that must not hold up every later backup.
    mergeable = any(
        not photo.archived or has_checksum(photo.location(target / "archive"), photo.sha256)
        for photo in photos
    )
    counts = {
        "decision": lacking.decisions,
        "correction": lacking.corrections,
        "photo": len(lacking.photos) if mergeable else 0,
    }
    if lost := [counted(count, noun) for noun, count in counts.items() if count]:
        raise EdgeError(
            f"{target} has {' and '.join(lost)} that this data folder lacks, and was left as it"
            f" is. First run: edge merge {shlex.quote(str(target))}"
        )


def follow_moves(before: Store, now: Store, archive: Archive) -> None:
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
