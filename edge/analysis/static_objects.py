"""Notice things that keep their place and their surface, so that one decision can cover a stone."""

from collections.abc import Collection

from edge.segment.appearance import is_same_thing, with_appearance
from edge.segment.detection import box_overlap
from edge.store import detections, static_objects
from edge.store.database import Store
from edge.store.detections import StoredDetection
from edge.store.static_objects import DismissedStone, StaticObject
from edge.store.stations import Stations

_SAME_ANCHOR = 0.5  # overlap of boxes


def shows(seal: StoredDetection, known: StaticObject | DismissedStone) -> bool:
    return bool(
        seal.thumbnail and is_same_thing(seal.box, seal.thumbnail, known.box, known.thumbnails)
    )


def stones_in_force(store: Store) -> list[DismissedStone]:
    """Each as it was stored, and as today's segmenter sees it in the photo that was decided on.
    So a decision outlives the model that it was made with."""
    stones = static_objects.dismissed_stones(store)
    for stone in stones:
        for seen in detections.in_photo(store, stone.sha256):
            anchored = (
                seen.frame == stone.frame and box_overlap(seen.box, stone.box) >= _SAME_ANCHOR
            )
            if anchored and seen.thumbnail:
                stone.thumbnails += seen.thumbnail
    return stones


def affected_by(store: Store, checksums: Collection[str]) -> list[str]:
    """These photos, and those that depend on how a dismissed stone in them looks."""
    stones = (
        stone for stone in static_objects.dismissed_stones(store) if stone.sha256 in checksums
    )
    others = (key for stone in stones for key in static_objects.checksums_at(store, stone))
    return list(dict.fromkeys([*checksums, *others]))


def note_static_object(store: Store, stations: Stations, pose: StoredDetection) -> None:
    deployment = stations.deployment_key(pose)
    if not (deployment and pose.thumbnail and pose.taken_at):
        return
    day = pose.taken_at[:10]
    near = static_objects.objects_near(store, deployment, pose.x, pose.width // 2)
    if seen := next((known for known in near if shows(pose, known)), None):
        seen.thumbnails = with_appearance(seen.thumbnails, pose.thumbnail)
        seen.first_day, seen.last_day = min(seen.first_day, day), max(seen.last_day, day)
    else:
        seen = StaticObject(None, deployment, *pose.box, pose.thumbnail, day, day)
    static_objects.save_object(store, seen, pose.id)
