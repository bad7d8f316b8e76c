"""Every rule for when a sighting's candidates are stale.

A sighting keeps the revision of the catalogue that it was matched against, or -1 once it has
changed itself. Each connection runs the rules as triggers, so that they see cascading deletes too.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.store.database import Store

_CHANGES_TO_SIGHTINGS = {
    "DELETE ON main.poses": "old.sighting_id",
    "UPDATE OF sighting_id, method_id ON main.poses": "old.sighting_id, new.sighting_id",
    "DELETE ON main.matches": "old.sighting_id",  # the photo that a match rested on has gone
    """UPDATE OF review ON main.sightings
    WHEN (old.review, old.needs_decision) != (new.review, new.needs_decision)""": "new.id",
}
_MARK = """UPDATE sightings SET matched_revision = -1 WHERE id IN ({0});
    DELETE FROM sightings WHERE id IN ({0})
    AND NOT EXISTS (SELECT 1 FROM poses WHERE sighting_id = sightings.id)"""
_NEW_REVISION = "UPDATE meta SET value = value + 1 WHERE key = 'catalogue_revision'"
_RULES = {event: _MARK.format(ids) for event, ids in _CHANGES_TO_SIGHTINGS.items()} | {
    f"{event} ON main.catalogue_photos": _NEW_REVISION for event in ("INSERT", "UPDATE", "DELETE")
}
TRIGGERS = "".join(
    f"CREATE TEMP TRIGGER stale_{index} AFTER {event} BEGIN {action}; END;"
    for index, (event, action) in enumerate(_RULES.items())
)
_CHANGED = "sightings INDEXED BY sightings_by_revision WHERE matched_revision = -1"
_OUTDATED = "WHERE needs_decision = 1 AND matched_revision BETWEEN 0 AND :revision - 1"


def catalogue_revision(store: "Store") -> int:
    return int(store.meta("catalogue_revision"))


def adopt_match_method(store: "Store", method_id: int) -> None:
    if store.meta("match_method") != method_id:
        store.set_meta("match_method", method_id)
        store.change(_NEW_REVISION)


def mark_stale(store: "Store", sighting_id: int) -> None:
    """For the matcher, when one sighting's result bears on another's."""
    store.change("UPDATE sightings SET matched_revision = -1 WHERE id = ?", [sighting_id])


def is_current(store: "Store", sighting_id: int) -> bool:
    """Whether it has been matched, as it is now, against all that the catalogue holds."""
    query = """SELECT matched_revision = ? OR (matched_revision != -1 AND NOT needs_decision)
        FROM sightings WHERE id = ?"""
    return bool(store.value(query, [catalogue_revision(store), sighting_id]))


def has_changed(store: "Store", sighting_id: int) -> bool:
    """Its stored candidates are then those of other frames."""
    query = "SELECT matched_revision = -1 FROM sightings WHERE id = ?"
    return bool(store.value(query, [sighting_id]))


def next_stale(store: "Store", method_id: int) -> int | None:
    """Changed sightings go first, then outdated ones in the order of review. A sighting waits
    until all its poses are described."""
    query = """SELECT id FROM {} AND NOT EXISTS (SELECT 1 FROM poses
        WHERE sighting_id = sightings.id AND method_id IS NOT :method) LIMIT 1"""
    values = {"method": method_id, "revision": catalogue_revision(store)}
    stale = (_CHANGED, f"sightings INDEXED BY sightings_to_decide {_OUTDATED}")
    return next(filter(None, (store.value(query.format(rows), values) for rows in stale)), None)


def count_stale(store: "Store") -> int:
    query = f"""SELECT (SELECT count(*) FROM {_CHANGED}) + count(*)
        FROM sightings INDEXED BY sightings_to_decide {_OUTDATED}"""
    return int(store.value(query, {"revision": catalogue_revision(store)}))
