"""Find the animals that a partner's catalogue shares with ours. Ours is only read."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from edge.analysis.comparison import best_pair, stored_side
from edge.analysis.models import Models
from edge.catalogue.enrolment import enroll_from, scratch_workspace
from edge.catalogue.entries import Hints, LedgerLine
from edge.catalogue.likeness import Likeness
from edge.drawing import Pictured, as_jpeg
from edge.intake.workspace import Workspace
from edge.match.ranking import KNOWN_SCORE, Candidate
from edge.progress import tracked
from edge.store import catalogue

_POSSIBLE_SCORE = 0.7


@dataclass
class SharedAnimal(Pictured):
    theirs: str
    ours: str
    verdict: str  # likely or possible
    score: float
    keypoints: int  # that match
    their_photo: str
    our_photo: str
    jpeg: bytes = field(repr=False)

    def picture(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg))


@dataclass
class PartnerComparison:
    individuals: int  # of theirs, with a photo that could be compared
    shared: list[SharedAnimal]  # the surest first
    ledger: list[LedgerLine] = field(repr=False)


def compare_with_partner(
    workspace: Workspace, source: Path, cut_outs: bool, hints: Hints
) -> PartnerComparison:
    """One of their seals has every likely match of ours, or else its best possible one."""
    ours = Likeness(workspace)
    shared: list[SharedAnimal] = []
    with scratch_workspace(workspace.config, workspace.apply_decisions) as partner:
        enrolment = enroll_from(partner, source, cut_outs, hints, in_place=True, checked=False)
        theirs = Likeness(partner)
        for photo_ids in tracked(theirs.photos_of.values(), "Comparing", len(theirs.photos_of)):
            matches = [
                (candidate, photo_id)
                for photo_id in photo_ids
                if (features := theirs.features_of(photo_id))
                for candidate in ours.ranking(features)
                if candidate.score >= _POSSIBLE_SCORE
            ]
            best: dict[int, tuple[Candidate, int]] = {}
            for candidate, photo_id in sorted(matches, key=lambda match: -match[0].score):
                if candidate.score >= KNOWN_SCORE or not best:
                    best.setdefault(candidate.individual, (candidate, photo_id))
            for candidate, photo_id in best.values():
                sides = (partner, theirs, photo_id), (workspace, ours, candidate.photo)
                shared += filter(None, [_shared(candidate, *sides)])
    shared.sort(key=lambda animal: -animal.score)
    return PartnerComparison(len(theirs.photos_of), shared, enrolment.ledger)


def _shared(match: Candidate, *sides: tuple[Workspace, Likeness, int]) -> SharedAnimal | None:
    """None if our photo has just left the catalogue."""
    photos, drawn = [], []
    for workspace, likeness, photo_id in sides:
        photo, features = (
            catalogue.get_photo(workspace.store, photo_id),
            likeness.features_of(photo_id),
        )
        if not (photo and features):
            return None
        photos.append(photo)
        drawn.append([stored_side(workspace, photo, features)])
    comparison = best_pair(Models.of(sides[1][0].config), *drawn)
    return SharedAnimal(
        photos[0].individual,
        photos[1].individual,
        "likely" if match.score >= KNOWN_SCORE else "possible",
        match.score,
        comparison.keypoints,
        photos[0].source_path,
        photos[1].source_path,
        as_jpeg(comparison.picture()),
    )
