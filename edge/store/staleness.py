"""Every rule for when a sighting's candidates are stale.

A sighting keeps the revision of the catalogue that it was matched against, or -1 once it is stale.
Each connection runs the rules as triggers, so that they see cascading deletes too. A new catalogue
photo makes nothing stale by itself: it is announced to the waiting sightings that resemble it.
"""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING

from edge.match.ranking import NEW_SCORE

if TYPE_CHECKING:
    from edge.store.database import Store

_WAITING = "SELECT id FROM sightings WHERE needs_decision AND id IN ({})"
_CHANGES_TO_SIGHTINGS = {
    "DELETE ON main.poses": "old.sighting_id",
    "UPDATE OF sighting_id, method_id ON main.poses": "old.sighting_id, new.sighting_id",
    # The photo that a telling match rested on has gone.
    f"DELETE ON main.matches WHEN old.rank = 1 OR old.score >= {NEW_SCORE}": _WAITING.format(
        "old.sighting_id"
    ),
    """UPDATE OF individual_id, view ON main.catalogue_photos
    WHEN (old.individual_id, old.view) != (new.individual_id, new.view)""": _WAITING.format(
        "SELECT sighting_id FROM matches WHERE catalogue_photo_id = new.id"
    ),
    """UPDATE OF review ON main.sightings WHEN (old.review, old.needs_decision, old.view)
    != (new.review, new.needs_decision, new.view)""": "new.id",
}
_MARK = """UPDATE sightings SET matched_revision = -1 WHERE id IN ({0});
    DELETE FROM sightings WHERE id IN ({0})
    AND NOT EXISTS (SELECT 1 FROM poses WHERE sighting_id = sightings.id)"""
_NEW_REVISION = "UPDATE meta SET value = value + 1 WHERE key = 'catalogue_revision'"
_RULES = {event: _MARK.format(ids) for event, ids in _CHANGES_TO_SIGHTINGS.items()} | {
    f"{event} ON main.{table}": _NEW_REVISION
    for table in ("catalogue_photos", "catalogue_descriptions")
    for event in ("INSERT", "DELETE")
}
_RULES["UPDATE OF individual_id, view ON main.catalogue_photos"] = _NEW_REVISION
TRIGGERS = "".join(
    f"CREATE TEMP TRIGGER stale_{index} AFTER {event} BEGIN {action}; END;"
    for index, (event, action) in enumerate(_RULES.items())
)
_STALE = "sightings INDEXED BY sightings_by_revision WHERE matched_revision = -1"
_OUTDATED = """needs_decision = 1 AND matched_revision BETWEEN 0 AND :revision - 1
    AND method_id = :method"""


def catalogue_revision(store: "Store") -> int:
    return int(store.meta("catalogue_revision"))


def adopt_match_method(store: "Store", method_id: int) -> None:
    query = """UPDATE sightings SET matched_revision = -1
        WHERE needs_decision = 1 AND matched_revision >= 0 AND method_id IS NOT ?"""
    store.change(query, [method_id])


def mark_stale(store: "Store", sighting_id: int) -> None:
    """For the matcher, when one sighting's result bears on another's."""
    store.change("UPDATE sightings SET matched_revision = -1 WHERE id = ?", [sighting_id])


def is_current(store: "Store", sighting_id: int, in_full: bool = False) -> bool:
    """Whether it has been matched, as it is now, against all of the catalogue that bears on it.
    With `in_full`, later photos that did not seem to resemble it count too."""
    query = """SELECT matched_revision != -1 AND (? OR matched_revision = ? OR NOT needs_decision)
        FROM sightings WHERE id = ?"""
    spared = not in_full and is_announced(store)
    return bool(store.value(query, [spared, catalogue_revision(store), sighting_id]))


def has_changed(store: "Store", sighting_id: int) -> bool:
    """Its stored candidates are then those of other frames, or lack a better one."""
    query = "SELECT matched_revision = -1 FROM sightings WHERE id = ?"
    return bool(store.value(query, [sighting_id]))


def is_announced(store: "Store") -> bool:
    """Whether the sightings that the catalogue's changes affect have all been marked as stale."""
    return bool((store.meta("announced_revision") or 0) == catalogue_revision(store))


def outdated(store: "Store", method_id: int, revision: int, most: int) -> list[int]:
    """Waiting sightings that this method matched against an earlier catalogue."""
    query = f"SELECT id FROM sightings WHERE {_OUTDATED} LIMIT {most}"
    return store.column(query, {"method": method_id, "revision": revision})


def outdated_with(
    store: "Store", method_id: int, revision: int, pose_ids: Collection[int]
) -> list[int]:
    """The same, of the sightings that these poses belong to."""
    query = f"""SELECT id FROM sightings WHERE +{_OUTDATED} AND id IN (
        SELECT sighting_id FROM poses WHERE id IN (SELECT value FROM json_each(:poses)))"""
    values = {"method": method_id, "revision": revision, "poses": json.dumps(list(pose_ids))}
    return store.column(query, values)


def unannounced(store: "Store", method_id: int) -> list[int]:
    query = "SELECT photo_id FROM catalogue_descriptions WHERE method_id = ? AND announced = 0"
    return store.column(query, [method_id])


def mark_announced(store: "Store", method_id: int, photo_ids: Collection[int]) -> None:
    query = """UPDATE catalogue_descriptions SET announced = 1
        WHERE +method_id = ? AND photo_id IN (SELECT value FROM json_each(?))"""
    store.change(query, [method_id, json.dumps(list(photo_ids))])


def next_stale(store: "Store") -> int | None:
    """A sighting waits until all its poses are described."""
    query = f"""SELECT id FROM {_STALE} AND NOT EXISTS (SELECT 1 FROM poses
        WHERE sighting_id = sightings.id AND +method_id IS NULL) LIMIT 1"""
    sighting_id: int | None = store.value(query)
    return sighting_id


def count_stale(store: "Store") -> int:
    """A change to the catalogue counts as one, until it is known which sightings it affects."""
    return int(store.value(f"SELECT count(*) FROM {_STALE}")) + (not is_announced(store))
