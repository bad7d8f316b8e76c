"""Whether a card carries on an earlier import, or starts one. In doubt it starts one."""

from pathlib import Path

from edge.store.database import Store
from edge.store.imports import (
    REPLACED,
    FileRecord,
    Import,
    files_of,
    imports_from,
    unfinished_imports,
)

Files = dict[str, FileRecord]


def earlier_import(
    store: Store, root: Path, found: Files, in_place: bool
) -> tuple[Import, Files] | None:
    for earlier in imports_from(store, root)[:1]:
        known = files_of(store, earlier.id)
        if earlier.in_place == in_place and is_same_folder(known, found):
            return earlier, known
    for earlier in unfinished_imports(store):
        if earlier.in_place == in_place and (earlier.source == root or not _still_there(earlier)):
            known = files_of(store, earlier.id)
            if _has_returned(known, found):
                return earlier, known
    return None


def is_same_folder(known: Files, found: Files) -> bool:
    """One untouched photo shows that it was not wiped. A marker file outlives a wipe."""
    anchors = [one for one in known.values() if one.kind in ("photo", "video")]
    if not anchors and not any(one.kind in ("photo", "video") for one in found.values()):
        anchors = list(known.values())
    elif not anchors:
        return all(path in found for path in known)
    return not known or any(
        one.path in found and found[one.path].stamp == one.stamp for one in anchors
    )


def _has_returned(known: Files, found: Files) -> bool:
    """A card that was pulled early has all its files still. Each is checked by content again."""
    own = [one for one in known.values() if one.state != "skipped" and one.reason != REPLACED]
    return bool(own) and all(one.path in found and found[one.path].size == one.size for one in own)


def _still_there(earlier: Import) -> bool:
    try:
        return earlier.present and any(earlier.source.iterdir())
    except OSError:
        return False
