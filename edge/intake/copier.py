"""Copy one batch of a card's files. The order is: copy, sync, read back, and only then record."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from edge.errors import UnreadableError
from edge.intake.archive import checksum, place_for
from edge.intake.inventory import Stamper
from edge.intake.versions import earlier_version
from edge.intake.workspace import Workspace
from edge.media.capture import Capture, read_capture
from edge.media.jpeg import picture_key
from edge.store import cameras, imports, photos, versions
from edge.store.imports import FileRecord, Import
from edge.store.originals import Original, find_original, forget_if_unused, save_original
from edge.store.versions import Likeness
from edge.text import storable


@dataclass
class _Taken:
    record: FileRecord
    original: Original | None = None
    capture: Capture = Capture()  # noqa: RUF009 - it is frozen
    picture_key: str = ""
    staged: bool = False
    completes: tuple[tuple[int, str], ...] = ()  # imports that hold its start, with that checksum


def copy_files(workspace: Workspace, import_id: int, records: list[FileRecord]) -> None:
    """If the card is pulled or swapped meanwhile, this raises, and nothing of the batch counts."""
    in_place = imports.get_import(workspace.store, import_id).in_place
    with nullcontext() if in_place else workspace.archiving():
        source = imports.get_import(workspace.store, import_id)  # it may have moved while we waited
        stamper = Stamper()
        places: dict[str, PurePosixPath] = {}
        batch = [_take(workspace, source, stamper, record, places) for record in records]
        stamper.require_same_insertion()
        true = workspace.archive.commit(places) if places else set()
        partial = []
        with workspace.store.writing():
            for before, taken in zip(records, batch, strict=True):
                if taken.staged and taken.record.sha256 not in true:
                    taken = _Taken(_failed(before, "its copy did not read back the same"))
                _record(workspace, source, taken)
                partial += _forget_starts(workspace, source, taken)
                _keep_replaced(workspace, source, before, taken)
            if imports.get_import(workspace.store, import_id).withdrawn:
                cameras.withdraw_photos(workspace.store, import_id)
        for original in partial:
            if original.archived:
                original.location(workspace.archive.root).unlink(missing_ok=True)
                workspace.archive.prune(original.path)


def _take(
    workspace: Workspace,
    source: Import,
    stamper: Stamper,
    record: FileRecord,
    places: dict[str, PurePosixPath],
) -> _Taken:
    path = source.source / record.path
    try:
        if stamper.stamp(path, path.stat()) != record.stamp:
            return _Taken(_changed(record))
        taken = _read(workspace, source, path, record, places)
        if stamper.stamp(path, path.stat()) != record.stamp:
            places.pop(taken.record.sha256 or "", None)
            return _Taken(_changed(record))
    except FileNotFoundError:
        return _Taken(replace(record, reason=imports.VANISHED))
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
    taken.capture = read_capture(path) if record.kind != "other" else Capture()
    if record.kind == "photo" and not versions.photo_of(store, sha256):
        taken.picture_key = picture_key(path)
    taken.completes = tuple(
        (earlier.import_id, earlier.sha256)
        for earlier in imports.shorter_versions(store, source.source, record)
        if checksum(path, earlier.size) == earlier.sha256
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
            source.shelf(source.station), taken.capture.taken_at, path.name, sha256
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
        if record.kind != "other" and not versions.photo_of(store, original.sha256):
            _add_photo(workspace, source, taken, original.sha256)
    imports.save_files(store, source.id, [record])


def _add_photo(workspace: Workspace, source: Import, taken: _Taken, sha256: str) -> None:
    store, capture = workspace.store, taken.capture
    path = storable(str(source.source / taken.record.path))
    if same := earlier_version(workspace, Likeness(taken.picture_key, capture.taken_at, path)):
        versions.add_version(store, sha256, same)
        versions.take_time(store, same, capture)
        # That photo keeps its reviews, even if its file is the start of this file.
        taken.completes = tuple(start for start in taken.completes if start[1] != same)
    else:
        row = {"sha256": sha256, "kind": taken.record.kind, "picture_key": taken.picture_key}
        photos.add_photo(store, source, row | {"source_path": path}, capture)


def _forget_starts(workspace: Workspace, source: Import, taken: _Taken) -> list[Original]:
    """A file that was taken while it still grew is no photo of its own. Every byte of it is in the
    finished file, so it can go."""
    store = workspace.store
    forgotten = []
    for import_id, sha256 in taken.completes:
        if import_id != source.id:
            imports.remove_file(store, import_id, taken.record.path)
        known = find_original(store, sha256)
        if known and not (known.archived and source.in_place) and forget_if_unused(store, sha256):
            forgotten.append(known)
        imports.remove_if_empty(store, import_id)
    return forgotten


def _keep_replaced(workspace: Workspace, source: Import, before: FileRecord, taken: _Taken) -> None:
    """An archived file stays in the ledger when a new one is saved over its source."""
    store, sha256 = workspace.store, before.sha256
    if not sha256 or sha256 == taken.record.sha256 or (source.id, sha256) in taken.completes:
        return
    old = find_original(store, sha256)
    if taken.original and old and old.archived:
        path = f".replaced-{sha256[:12]}/{before.path}"
        record = FileRecord(path, before.kind, old.size, "", "stored", imports.REPLACED, sha256)
        if imports.is_duplicate(store, source.id, record):
            record = replace(record, state="duplicate")
        imports.save_files(store, source.id, [record])


def _changed(record: FileRecord) -> FileRecord:
    return replace(record, reason="it changed while it was being copied")


def _failed(record: FileRecord, cause: str) -> FileRecord:
    return replace(record, state="failed", reason=f"not copied: {cause}")
