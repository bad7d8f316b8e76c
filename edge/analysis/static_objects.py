"""Notice things that keep their place and their surface, so that one decision can cover a stone."""

from edge.segment.looks import is_same_thing, with_look
from edge.store import static_objects
from edge.store.database import Store
from edge.store.detections import StoredDetection
from edge.store.static_objects import DismissedStone, StaticObject
from edge.store.stations import Stations


def shows(seal: StoredDetection, known: StaticObject | DismissedStone) -> bool:
    return bool(
        seal.thumbnail and is_same_thing(seal.box, seal.thumbnail, known.box, known.thumbnails)
    )


def note_static_object(store: Store, stations: Stations, pose: StoredDetection) -> None:
    deployment = stations.deployment_key(pose)
    if not (deployment and pose.thumbnail and pose.taken_at):
        return
    day = pose.taken_at[:10]
    near = static_objects.objects_near(store, deployment, pose.x, pose.width // 2)
    if seen := next((known for known in near if shows(pose, known)), None):
        seen.thumbnails = with_look(seen.thumbnails, pose.thumbnail)
        seen.first_day, seen.last_day = min(seen.first_day, day), max(seen.last_day, day)
    else:
        seen = StaticObject(None, deployment, *pose.box, pose.thumbnail, day, day)
    static_objects.save_object(store, seen, pose.id)
