"""Read originals back from the disk, record which are damaged, and mend them from a backup."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from edge.errors import EdgeError, MachineError
from edge.intake.archive import MARKER_FILE, Archive, checksum
from edge.intake.workspace import Workspace
from edge.store.copies import snapshot_of
from edge.store.database import Store
from edge.store.originals import Original, all_originals, find_original, mark_damaged

# Any other error, such as a lack of permission, says nothing about the file's bytes.
_DAMAGE = ("ENOENT", "ENOTDIR", "EISDIR", "EIO", "EBADMSG", "EUCLEAN", "ENODATA")


class Outcome(NamedTuple):
    original: Original
    state: Literal["sound", "copied", "present", "in place", "repaired", "damaged", "unreadable"]
    cause: str | None = None  # why it is unreadable
    repairable: bool = False  # it is damaged, and the backup has a sound copy


def verify(workspace: Workspace, backup: Path | None) -> Iterator[Outcome]:
    """Read every original. With a `backup`, a damaged copy is replaced from there."""
    if workspace.store.meta("has_archive"):
        workspace.archive.require()
    with ExitStack() as stack:
        saved = stack.enter_context(snapshot_of(backup, workspace.config.data)) if backup else None
        for original in all_originals(workspace.store):
            if outcome := check_original(workspace, original):
                wanted = outcome.state == "damaged" and original.archived
                spare = find_original(saved, original.sha256) if saved and wanted else None
                if backup and spare and spare.archived and _repair(workspace, spare, backup):
                    outcome = Outcome(outcome.original, "repaired")
                yield outcome


def check_original(workspace: Workspace, original: Original) -> Outcome | None:
    """Records what it finds. None if the file has meanwhile given way to its completed form."""
    outcome = inspect(original, workspace.archive.root)
    _drop_from_cache(original.location(workspace.archive.root))  # others need the memory more
    if not original.archived or (outcome.state == "sound" and not original.damaged):
        return outcome
    with workspace.archiving():
        return check_while_locked(workspace, original.sha256)


def check_while_locked(workspace: Workspace, sha256: str) -> Outcome | None:
    """Under the archive's lock no file moves, so a file that is missing is really lost."""
    if (original := find_original(workspace.store, sha256)) is None:
        return None
    outcome = inspect(original, workspace.archive.root)
    if outcome.state == "damaged":
        require_answering(workspace.archive)
    if outcome.state != "unreadable":
        mark_damaged(workspace.store, sha256, outcome.state == "damaged")
    return outcome


def inspect(original: Original, archive: Path) -> Outcome:
    """Reads the disk itself, not the copy that the kernel keeps in memory."""
    path = original.location(archive)
    _drop_from_cache(path)
    try:
        return Outcome(original, "sound" if checksum(path) == original.sha256 else "damaged")
    except OSError as error:
        damaged = errno.errorcode.get(error.errno or 0) in _DAMAGE
        return Outcome(original, "damaged" if damaged else "unreadable", error.strerror)


def require_answering(archive: Archive) -> None:
    """A disk that has dropped out must not have all its files taken for damaged."""
    _drop_from_cache(archive.root / MARKER_FILE)
    archive.require()


def copy_into(target: Archive, sources: Mapping[Original, Path]) -> set[str]:
    """Returns the checksums of the copies that read back true."""
    files = {
        original.sha256: (path, original.path)
        for original, path in sources.items()
        if has_its_size(path, original)
    }
    return target.take_in(files) if files else set()


def copy_sound_file(target: Archive, original: Original, source: Path) -> None:
    """The source has just been read and found sound, so a bad copy is the target's fault."""
    if not copy_into(target, {original: source}):
        raise MachineError(
            f"the disk that holds {target.root} is failing: {original.path} did not read back as"
            " it was written. The file that it was copied from is sound"
        )


def has_its_size(path: Path, original: Original) -> bool:
    with suppress(OSError):
        return path.stat().st_size == original.size
    return False


def note_damage_in_backup(backup: Path, sha256: str) -> None:
    """So that the next backup copies the file again. The backup may be read-only."""
    with suppress(EdgeError, OSError), Store(backup) as store:
        mark_damaged(store, sha256)


def _repair(workspace: Workspace, spare: Original, backup: Path) -> bool:
    if (state := inspect(spare, backup / "archive").state) != "sound":
        if state == "damaged":
            note_damage_in_backup(backup, spare.sha256)
        return False
    workspace.move_files()
    with workspace.archiving() as archive:
        if original := find_original(workspace.store, spare.sha256):
            copy_sound_file(archive, original, spare.location(backup / "archive"))
            mark_damaged(workspace.store, spare.sha256, False)
    return True


def _drop_from_cache(path: Path) -> None:
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError), path.open("rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
