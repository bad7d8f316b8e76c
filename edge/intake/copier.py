"""Copy one batch of a card's files. The order is: copy, sync, read back, and only then record."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath

from edge.errors import UnreadableError
from edge.intake.archive import checksum, place_for
from edge.intake.stamps import current_stamp, medium_of
from edge.intake.workspace import Workspace
from edge.media.capture import Capture, read_capture
from edge.store import imports, photos
from edge.store.imports import FileRecord, Import
from edge.store.originals import Original, find_original, forget_if_unused, save_original
from edge.text import storable


@dataclass
class _Taken:
    record: FileRecord
    original: Original | None = None
    capture: Capture = Capture()  # noqa: RUF009 - it is frozen
    staged: bool = False
    completes: tuple[tuple[int, str], ...] = ()  # imports that hold its start, with that checksum


def copy_files(workspace: Workspace, number: int, records: list[FileRecord]) -> None:
    in_place = imports.get_import(workspace.store, number).in_place
    with nullcontext() if in_place else workspace.archiving():
        source = imports.get_import(workspace.store, number)  # it may have moved while we waited
        medium = medium_of(source.source)
        places: dict[str, PurePosixPath] = {}
        batch = [_take(workspace, source, medium, record, places) for record in records]
        true = workspace.archive.commit(places) if places else set()
        partial = []
        with workspace.store.writing():
            for before, taken in zip(records, batch, strict=True):
                if taken.staged and taken.record.sha256 not in true:
                    taken = _Taken(_failed(taken.record, "its copy did not read back the same"))
                _record(workspace, source, taken)
                partial += _forget_starts(workspace, source, taken)
                _keep_replaced(workspace, source, before, taken)
        for original in partial:
            if original.archived:
                original.location(workspace.archive.root).unlink(missing_ok=True)
                workspace.archive.prune(original.path)


def _take(
    workspace: Workspace,
    source: Import,
    medium: str,
    record: FileRecord,
    places: dict[str, PurePosixPath],
) -> _Taken:
    path = source.source / record.path
    try:
        if current_stamp(path, medium) != record.stamp:
            return _Taken(_changed(record))
        taken = _read(workspace, source, path, record, places)
        if current_stamp(path, medium) != record.stamp:
            places.pop(taken.record.sha256 or "", None)
            return _Taken(_changed(record))
    except FileNotFoundError:
        return _Taken(replace(record, reason="it went before it was copied"))
    except OSError as error:
        return _Taken(_failed(record, error.strerror or str(error)))
    except UnreadableError as error:
        return _Taken(_failed(record, str(error)))
    return taken


def _read(
    workspace: Workspace,
    source: Import,
    path: Path,
    record: FileRecord,
    places: dict[str, PurePosixPath],
) -> _Taken:
    store, archive = workspace.store, workspace.archive
    sha256 = checksum(path)
    taken = _Taken(replace(record, sha256=sha256, state="stored", reason=None))
    taken.capture = read_capture(path) if record.kind == "photo" else Capture()
    taken.completes = tuple(
        (earlier["import_id"], earlier["sha256"])
        for earlier in imports.shorter_versions(store, source.source, record)
        if checksum(path, earlier["size"]) == earlier["sha256"]
    )
    known = find_original(store, sha256)
    if source.in_place:
        usable = known and (known.archived or Path(known.path).exists())
        taken.original = (
            known if usable else Original(sha256, record.size, False, PurePosixPath(path))
        )
        return taken
    if known and known.archived:
        place = known.path
    else:
        place = places.get(sha256) or place_for(
            source.shelf, taken.capture.taken_at, path.name, sha256
        )
    taken.original = Original(sha256, record.size, True, place)
    taken.staged = not (known and known.archived and archive.holds(place, sha256))
    if taken.staged and sha256 not in places:
        archive.require_room(record.size)
        archive.stage(path, sha256)
        places[sha256] = place
    return taken


def _record(workspace: Workspace, source: Import, taken: _Taken) -> None:
    store, record = workspace.store, taken.record
    if original := taken.original:
        save_original(store, original)
        if imports.is_duplicate(store, source.id, record):
            record = replace(record, state="duplicate")
        if record.kind != "other" and not photos.has_photo(store, original.sha256):
            row = asdict(taken.capture) | {"sha256": original.sha256, "kind": record.kind}
            row["raw_taken_at"] = row.pop("taken_at")
            photos.add_photo(
                store, source, row | {"source_path": storable(str(source.source / record.path))}
            )
    imports.save_files(store, source.id, [record])


def _forget_starts(workspace: Workspace, source: Import, taken: _Taken) -> list[Original]:
    """A file that was taken while it still grew is no photo of its own. Every byte of it is in the
    finished file, so it can go."""
    store = workspace.store
    forgotten = []
    for number, sha256 in taken.completes:
        if number != source.id:
            imports.remove_file(store, number, taken.record.path)
        known = find_original(store, sha256)
        if known and not (known.archived and source.in_place) and forget_if_unused(store, sha256):
            forgotten.append(known)
        imports.remove_if_empty(store, number)
    return forgotten


def _keep_replaced(workspace: Workspace, source: Import, before: FileRecord, taken: _Taken) -> None:
    """An archived file stays in the ledger when a new one is saved over its source."""
    store, sha256 = workspace.store, before.sha256
    if not sha256 or sha256 == taken.record.sha256 or (source.id, sha256) in taken.completes:
        return
    old = find_original(store, sha256)
    if taken.original and old and old.archived:
        path = f".replaced-{sha256[:12]}/{before.path}"
        record = replace(before, path=path, size=old.size, state="stored", reason=imports.REPLACED)
        if imports.is_duplicate(store, source.id, record):
            record = replace(record, state="duplicate")
        imports.save_files(store, source.id, [record])


def _changed(record: FileRecord) -> FileRecord:
    return replace(record, reason="it changed while it was being copied")


def _failed(record: FileRecord, cause: str) -> FileRecord:
    return replace(record, state="failed", reason=f"not copied: {cause}", sha256=None)
