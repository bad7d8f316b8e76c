"""People's notes and tags on sightings."""

import json
from collections import defaultdict
from dataclasses import dataclass, field

from edge.segment.detection import box_overlap
from edge.store.database import Store
from edge.store.records import Outlined

_SAME_SEAL = 0.5  # overlap of boxes
# Only an outline that analysis has since changed needs to be compared.
_NOTED = """SELECT sighting_id, detections.id, decisions.id, value,
        nullif(anchors.outline, detections.outline), x, y, detections.width, detections.height
    FROM decisions CROSS JOIN anchors ON decision_id = decisions.id CROSS JOIN photos USING (sha256)
    CROSS JOIN detections ON photo_id = photos.id AND detections.frame = anchors.frame
    CROSS JOIN poses ON poses.id = pose_id
    WHERE decisions.kind = 'note' AND undone_at IS NULL AND sighting_id IS NOT NULL"""
_ON_ITS_PHOTOS = """decisions.id IN (SELECT decision_id FROM poses
    CROSS JOIN detections ON pose_id = poses.id CROSS JOIN photos ON photos.id = photo_id
    CROSS JOIN anchors USING (sha256) WHERE sighting_id = ?)"""


@dataclass
class Note:
    notes: str = ""
    tags: list[str] = field(default_factory=list)


def by_sighting(store: Store) -> dict[int, Note]:
    return _gathered(store, _NOTED, [])


def of_sighting(store: Store, sighting_id: int) -> Note:
    notes = _gathered(store, f"{_NOTED} AND {_ON_ITS_PHOTOS}", [sighting_id])
    return notes.get(sighting_id, Note())


def _gathered(store: Store, query: str, parameters: list[int]) -> dict[int, Note]:
    """Each frame has its latest note, so sightings that have been joined keep the notes of both."""
    rows = store.db.execute(f"{query} ORDER BY ordered_at, decisions.uid", parameters)
    latest = {
        detection_id: (sighting_id, decision_id, value)
        for sighting_id, detection_id, decision_id, value, outline, *box in rows
        if not outline or box_overlap(Outlined("", 0, outline).box, tuple(box)) >= _SAME_SEAL
    }
    notes: dict[int, Note] = defaultdict(Note)
    for sighting_id, _, value in sorted(set(latest.values())):
        note, more = notes[sighting_id], Note(**json.loads(value))
        note.notes = "\n".join(filter(None, (note.notes, more.notes)))
        note.tags = list(dict.fromkeys([*note.tags, *more.tags]))
    return dict(notes)
