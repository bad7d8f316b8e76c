"""Link described poses into sightings, within what people have grouped and confirmed."""

from collections.abc import Callable

from edge.analysis.static_objects import note_static_object
from edge.match.linking import forerunners, sighting_for
from edge.store import decisions, descriptions, detections, poses, sightings
from edge.store.database import Store
from edge.store.detections import StoredDetection
from edge.store.poses import UnlinkedPose
from edge.store.records import Camera
from edge.store.stations import Stations

_LINKS_A_STEP = 12


def link_some(store: Store, method_id: int, same_fur: Callable[[int, int], bool]) -> bool:
    """Returns False when no pose was ready."""
    if not (ready := _ready_to_link(store)):
        return False
    with store.writing():
        stations = Stations(store)
        for done, unlinked in enumerate(ready):
            near = {seen.pose: seen for seen in poses.appearances_near(store, unlinked)}
            new, pose = near.pop(unlinked.id, None), detections.get_detection(store, unlinked.id)
            if new and pose:
                others = [] if pose.grouping else forerunners(new, list(near.values()))
                compared = [seen.pose for seen in (new, *others) if new.described and others]
                if not descriptions.require(store, method_id, compared):
                    return bool(done)
                joined = sighting_for(new, others, same_fur)
                origin = pose.grouping or unlinked.position
                link(store, pose, joined or sightings.sighting_from(store, origin))
                note_static_object(store, stations, pose)
    return True


def link(store: Store, pose: StoredDetection, sighting_id: int) -> None:
    """A pose that is confirmed as another individual goes to the sighting of that decision."""
    if pose.individual_id and pose.decision_id:
        others = poses.individual_of_others(store, sighting_id, pose.id)
        if others not in (None, pose.individual_id):
            sighting_id = sightings.sighting_from(store, decisions.uid_of(store, pose.decision_id))
    poses.set_sighting(store, pose.id, sighting_id)
    sightings.sum_up(store, (pose.sighting_id, sighting_id))


def _ready_to_link(store: Store) -> list[UnlinkedPose]:
    """Each camera's poses go strictly in order of time, so that sightings come out the same
    however the work was shared."""
    unlinked = poses.unlinked(store)
    most = max(_LINKS_A_STEP, len(unlinked) // 100)  # so that a long queue is sorted few times
    ready, held = [], set[Camera | int]()
    for pose in unlinked:
        if (source := pose.camera or pose.photo_id) in held:
            continue
        if not pose.method_id or (pose.camera and poses.earlier_photo_waits(store, pose)):
            held.add(source)
        else:
            ready.append(pose)
        if len(ready) == most:
            break
    return ready
