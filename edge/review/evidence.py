"""What a reviewer is shown: a sighting's telling frames, and the photos to compare them with."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.describe.features import Features
from edge.match.gallery import Gallery
from edge.store import catalogue, detections, poses
from edge.store.catalogue import CataloguePhoto
from edge.store.database import Store
from edge.store.detections import StoredDetection
from edge.store.sightings import NamedMatch
from edge.vocabulary import NOT_A_SEAL

_MOST_FRAMES = 12
_MOST_PHOTOS = 24


@dataclass(frozen=True)
class Evidence:
    match: NamedMatch
    seal: StoredDetection
    other: StoredDetection | CataloguePhoto
    features: tuple[Features, Features]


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


@dataclass(frozen=True)
class Compared:
    other: StoredDetection | CataloguePhoto
    strength: float
    here: Floats  # row i of both is one matched keypoint, in px of its photo
    there: Floats


def compared_with(
    store: Store,
    gallery: Gallery,
    features: Features | None,
    others: Iterable[StoredDetection | CataloguePhoto],
) -> list[Compared]:
    """Best first. A side without descriptors has no matched keypoints."""
    evidence = []
    for other in others:
        source = catalogue if isinstance(other, CataloguePhoto) else poses
        if features and (theirs := source.features_of(store, other.id)):
            agreement = gallery.between(features, theirs)
            evidence.append(
                Compared(other, agreement.evidence, *agreement.in_photos(features, theirs))
            )
        else:
            evidence.append(Compared(other, 0, np.zeros((0, 2)), np.zeros((0, 2))))
    return sorted(evidence, key=lambda found: -found.strength)


def photos_to_compare(store: Store, individual_id: int, first: int = 0) -> list[CataloguePhoto]:
    """An individual's catalogue photos: the `first`, then those that were enrolled."""
    photos = catalogue.photos_of(store, individual_id)
    photos.sort(key=lambda photo: (photo.id != first, not photo.enrolled_as))
    return photos[:_MOST_PHOTOS]


def telling_frames(seals: list[StoredDetection]) -> list[StoredDetection]:
    """The first, the last, the most different, and as many starts of other poses as fit."""
    seals = [seal for seal in seals if seal.review != NOT_A_SEAL] or seals
    starts = list({seal.pose_id: seal for seal in reversed(seals)}.values())
    chosen = (seal for seal in seals if seal.chosen and seal.id == seal.pose_id)
    wanted = [*seals[:1], *seals[-1:], *chosen, *starts[:: 1 + len(starts) // 8]]
    ids = list(dict.fromkeys(seal.id for seal in wanted))[:_MOST_FRAMES]
    return [seal for seal in seals if seal.id in ids]
