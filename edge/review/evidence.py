"""What a reviewer is shown: a sighting's telling frames, and what each candidate rests on."""

from dataclasses import dataclass

from edge.arrays import Floats
from edge.describe.features import Features
from edge.match.gallery import Gallery
from edge.store import catalogue, detections, poses
from edge.store.catalogue import CataloguePhoto
from edge.store.database import Store
from edge.store.detections import StoredDetection
from edge.store.sightings import NamedMatch

_MOST_FRAMES = 12


@dataclass(frozen=True)
class Evidence:
    match: NamedMatch
    seal: StoredDetection
    other: StoredDetection | CataloguePhoto
    features: tuple[Features, Features]

    def keypoints(self, gallery: Gallery) -> tuple[Floats, Floats]:
        return gallery.between(*self.features).in_photos(*self.features)


def evidence_for(store: Store, match: NamedMatch) -> Evidence | None:
    """None if either side has just gone."""
    seal = detections.get_detection(store, match.pose_id)
    here = poses.features_of(store, match.pose_id)
    other: StoredDetection | CataloguePhoto | None
    if photo_id := match.catalogue_photo_id:
        other, there = catalogue.get_photo(store, photo_id), catalogue.features_of(store, photo_id)
    else:
        pose_id = match.other_pose_id or 0
        other, there = detections.get_detection(store, pose_id), poses.features_of(store, pose_id)
    if seal and other and here and there:
        return Evidence(match, seal, other, (here, there))
    return None


def telling_frames(seals: list[StoredDetection]) -> list[StoredDetection]:
    """The first, the last, the most different, and as many starts of other poses as fit."""
    starts = list({seal.pose_id: seal for seal in reversed(seals)}.values())
    chosen = (seal for seal in seals if seal.chosen and seal.id == seal.pose_id)
    wanted = [*seals[:1], *seals[-1:], *chosen, *starts[:: 1 + len(starts) // 8]]
    ids = list(dict.fromkeys(seal.id for seal in wanted))[:_MOST_FRAMES]
    return [seal for seal in seals if seal.id in ids]
