"""Whether a card carries on an earlier import, or starts a new one. In doubt it starts a new one.

A card is known by an untouched file or by its content, never by names, sizes or dates.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from edge.intake.archive import checksum
from edge.intake.inventory import Files, Stamper, is_untouched
from edge.intake.medium import StaleMountError
from edge.store import imports
from edge.store.database import Store
from edge.store.imports import REPLACED, FileRecord, Import

_SAMPLES = 3  # the first, the middle and the last


def earlier_import(
    store: Store, root: Path, on_card: Files, in_place: bool
) -> tuple[Import | None, Files]:
    """With its ledger."""
    for earlier in imports.imports_from(store, root)[:1]:
        ledger = imports.files_of(store, earlier.id)
        if earlier.in_place == in_place and is_same_folder(earlier, ledger, on_card):
            return earlier, ledger
    stamper = Stamper()
    for earlier in imports.unfinished_imports(store):
        # Each folder of a large archive meets all the others here, so one file is tried first.
        first = imports.first_photo(store, earlier.id)
        if earlier.in_place != in_place or _is_still_there(earlier, first, stamper):
            continue
        ledger = imports.files_of(store, earlier.id)
        if _has_returned(root, ledger, on_card) and not _is_still_there(earlier, ledger, stamper):
            return earlier, ledger
    return None, {}


def is_same_folder(earlier: Import, ledger: Files, on_card: Files) -> bool:
    """One untouched photo shows that the folder was not wiped."""
    if telling := _telling(ledger):
        return any(is_untouched(file, on_card.get(file.path)) for file in telling)
    return earlier.present


def fingerprints(root: Path, on_card: Files, unread: Files) -> dict[str, str]:
    """Checksums of a few files, by path, so that even a card that is pulled at once is known."""
    checksums = {}
    for file in _spread([file for file in _telling(on_card) if file.size and file.path in unread]):
        with suppress(OSError):  # copying the file will report it
            checksums[file.path] = checksum(root / file.path, file.size)
    return checksums


def _has_returned(root: Path, ledger: Files, on_card: Files) -> bool:
    telling = [file for file in _telling(ledger) if file.size]
    samples = {file: file.fingerprint for file in telling if file.fingerprint}
    copied = [file for file in telling if file.accounted_for]
    samples |= {file: file.sha256 or "" for file in _spread(copied)}
    shrunk = any(file.path in on_card and on_card[file.path].size < file.size for file in telling)
    try:
        return (bool(samples) and not shrunk) and all(
            file.path in on_card and checksum(root / file.path, file.size) == sha256
            for file, sha256 in samples.items()
        )
    except OSError:
        return False


def _is_still_there(earlier: Import, ledger: Files, stamper: Stamper) -> bool:
    """If so, what looks like its return is a copy of it."""
    for file in _spread(_telling(ledger)) if earlier.present else ():
        path = earlier.source / file.path
        with suppress(OSError, StaleMountError):
            if is_untouched(file, replace(file, stamp=stamper.stamp(path, path.stat()))):
                return True
    return False


def _telling(files: Files) -> list[FileRecord]:
    """The photos and videos if there are any, since a marker file or a log outlives a wipe."""
    kept = [file for file in files.values() if file.kind != "litter" and file.reason != REPLACED]
    return [file for file in kept if file.kind != "other"] or kept


def _spread(files: Sequence[FileRecord]) -> list[FileRecord]:
    places = {(len(files) - 1) * step // (_SAMPLES - 1) for step in range(_SAMPLES)}
    return [files[place] for place in sorted(places)] if files else []
