"""What people have said about a photo's content, apart from all that only a model says."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edge.review.effective import seal_at
from edge.segment.detection import box_overlap
from edge.store import decisions, season
from edge.store.database import Store
from edge.store.photos import Photo
from edge.store.records import Outlined
from edge.store.samples import CHECK, EMPTY
from edge.store.season import ReportedDetection
from edge.vocabulary import NOT_A_SEAL, SEAL

_DISMISSALS = {NOT_A_SEAL, "stone"}


class VouchedSeal(NamedTuple):
    detection: ReportedDetection
    outlined: Outlined  # as the person left it, whatever a later model made of it
    drawn: bool  # else a model drew it, and the person only accepted it


@dataclass
class Vouched:
    whole: bool  # someone has counted the whole photo, or has found it empty
    corrected: bool  # someone has looked at this very frame, and not only at its sighting
    seals: list[VouchedSeal] = field(default_factory=list)
    stones: list[ReportedDetection] = field(default_factory=list)  # anything dismissed
    undecided: list[ReportedDetection] = field(default_factory=list)

    @property
    def outlines(self) -> list[Outlined]:
        return [*(seal.outlined for seal in self.seals), *self.stones]


def vouched_in(store: Store, photo: Photo) -> Vouched:
    """A dismissal that reached this photo from a like frame, or from a refit, is a model's word."""
    made = decisions.on_photo(store, photo.sha256)
    latest = {decision.kind: decision.value for decision in made}
    whole = "count" in latest or latest.get(CHECK) == EMPTY
    vouched = Vouched(whole, corrected=whole or "missed" in latest)
    detections = season.detections_of(store, photo)
    seals = [detection for detection in detections if detection.label == SEAL]
    standing = [seal for seal in seals if seal.review != NOT_A_SEAL]
    for detection in detections:
        on_it = [decision for decision in made if seal_at(decision, seals) is detection]
        marks = [decision for decision in on_it if decision.kind == "missed"]
        dismissed = any(decision.kind in _DISMISSALS for decision in on_it)
        if detection.review == NOT_A_SEAL and dismissed:
            # One that was dismissed for a better outline lies on a seal, and is no stone.
            if not any(box_overlap(detection.box, seal.box) for seal in standing):
                vouched.stones.append(detection)
        elif detection in standing and (
            detection.review != "pending" or detection.decided_by or (marks and not dismissed)
        ):
            outlined = marks[-1] if marks else detection
            by_model = outlined.outline == detection.outline and not detection.marked_by
            vouched.seals.append(VouchedSeal(detection, outlined, bool(marks) and not by_model))
        else:
            vouched.undecided.append(detection)
    return vouched
