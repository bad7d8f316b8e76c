"""What a reviewer is shown: a sighting's telling frames, and the photos to compare them with."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.describe.features import NO_FEATURES, Features
from edge.match.gallery import Gallery
from edge.store import catalogue, descriptions, detections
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


def features_of(store: Store, seal: StoredDetection | CataloguePhoto) -> Features | None:
    """By the method that last worked on this data folder."""
    in_catalogue = isinstance(seal, CataloguePhoto)
    read = descriptions.of_catalogue_photo if in_catalogue else descriptions.of_pose
    return read(store, store.meta("describe_method"), seal.id)


def evidence_for(store: Store, match: NamedMatch) -> Evidence | None:
    """None if either side has just gone. A decided sighting may have no keypoints to show."""
    other: StoredDetection | CataloguePhoto | None = (
        catalogue.get_photo(store, match.catalogue_photo_id)
        if match.catalogue_photo_id
        else detections.get_detection(store, match.other_pose_id or 0)
    )
    seal = detections.get_detection(store, match.pose_id)
    here, there = (side and features_of(store, side) for side in (seal, other))
    features = (here, there) if here and there else (NO_FEATURES, NO_FEATURES)
    return Evidence(match, seal, other, features) if seal and other else None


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
        if features and (theirs := features_of(store, other)):
            agreement = gallery.between(features, theirs)
            evidence.append(
                Compared(other, agreement.evidence, *agreement.in_photos(features, theirs))
            )
        else:
            evidence.append(Compared(other, 0, np.zeros((0, 2)), np.zeros((0, 2))))
    return sorted(evidence, key=lambda match: -match.strength)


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
