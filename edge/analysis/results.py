"""Store what the segmenter said about each photo."""

from collections.abc import Mapping, Sequence

from edge.analysis.static_objects import affected_by
from edge.intake.workspace import Workspace
from edge.learn.features import JudgeFeatures
from edge.segment.runs import Place, Segmented
from edge.store import detections, photos, poses, refits, sightings
from edge.store.database import Store
from edge.store.photos import Photo
from edge.store.records import outline_json


def save_run(
    workspace: Workspace,
    run: Sequence[Photo],
    results: Sequence[Segmented],
    methods: Sequence[int],
    features: Mapping[Place, JudgeFeatures] = {},
) -> None:
    store, checksums = workspace.store, [photo.sha256 for photo in run]
    with store.writing():
        touched = [
            seal.sighting_id for key in checksums for seal in detections.in_photo(store, key)
        ]
        ids = [_save_photo(store, *photo) for photo in zip(run, results, methods, strict=True)]
        pose_ids, thumbnails = dict[int, int | None](), {}
        for saved, result in zip(ids, results, strict=True):
            for detection_id, finding in zip(saved, result.findings, strict=False):
                pose_ids[detection_id], thumbnails[detection_id] = None, finding.appearance
                if finding.pose and ids[finding.pose[0]]:  # unless that photo has gone meanwhile
                    pose_ids[detection_id] = ids[finding.pose[0]][finding.pose[1]]
        poses.save_poses(store, pose_ids, thumbnails)
        judged = {
            detection_id: features.get((index, place))
            for index, saved in enumerate(ids)
            for place, detection_id in enumerate(saved)
        }
        refits.save_features(store, judged)
        poses.adopt_orphans(store)
        workspace.apply_decisions(store, affected_by(store, checksums))
        sightings.sum_up(store, touched)


def note_crash(store: Store, run: Sequence[Photo], cause: str) -> None:
    """A run that crashes again is tried photo by photo. A photo that then crashes is set aside."""
    with store.writing():
        for photo in run:
            photos.count_crash(store, photo.id)
            if len(run) == 1 and photo.crashes + 1 >= photos.CRASHES_TO_SUSPECT:
                _save_photo(store, photo, Segmented(error=cause), None)
        poses.adopt_orphans(store)


def _save_photo(store: Store, photo: Photo, result: Segmented, method_id: int | None) -> list[int]:
    """A detection that comes out the same again keeps its id, and so its descriptors."""
    if not photos.save_result(store, photo.id, result, method_id):
        return []
    stored = (found for found in detections.in_photo(store, photo.sha256) if not found.marked_by)
    earlier = {(found.frame, found.label, found.outline): found.id for found in stored}
    ids = []
    for finding in result.findings:
        frame, detection = finding.frame, finding.detection
        same = earlier.pop((frame, detection.label, outline_json(detection.outline)), None)
        ids.append(same or detections.add_detection(store, photo.id, frame, detection))
    detections.delete_detections(store, list(earlier.values()))
    return ids
