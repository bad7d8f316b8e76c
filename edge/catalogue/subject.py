"""Choose which of a photo's seals a name is meant for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from edge.analysis import jobs
from edge.analysis.models import Models
from edge.arrays import Floats
from edge.catalogue.entries import Entry
from edge.catalogue.likeness import Resemblance
from edge.describe.features import Features
from edge.errors import UnreadableError
from edge.match.ranking import KNOWN_SCORE
from edge.media.video import read_frames
from edge.segment.detection import Box, Detection, box_of, box_overlap
from edge.vocabulary import SEAL

_SAME_SEAL = 0.5  # overlap of boxes
_ROUNDS = 5
_MOST_REFERENCES = 20
_SURE = 0.95
_SIZE_POWER = 2  # the odds that a seal is the photographer's subject go as its area to this power
_WEAK_POWER = 0.5  # where animals look alike, a stranger often gets a weak match
Compare = Callable[[Sequence[Features | None], Sequence[Features]], list[Resemblance]]


@dataclass(frozen=True, eq=False)
class Group:
    """The seals of one photo."""

    outlines: list[Floats]
    features: list[Features | None]
    day: str | None = None
    needs_a_match: bool = False  # as when the photo has two names

    def may_share_a_scene_with(self, other: "Group") -> bool:
        """Then the named seal's neighbours are in both photos too."""
        if self.day and other.day:
            return self.day == other.day
        pairs = product(map(box_of, self.outlines), map(box_of, other.outlines))
        return sum(box_overlap(*pair) >= _SAME_SEAL for pair in pairs) > 1


def seals_by_size(detections: Iterable[Detection], at: Box | None = None) -> list[Detection]:
    """Largest first, and only those at the labelled place if there is one."""
    seals = (detection for detection in detections if detection.label == SEAL)
    there = (seal for seal in seals if at is None or box_overlap(seal.bbox, at) >= _SAME_SEAL)
    return sorted(there, key=lambda seal: -seal.area)


def find_seals(
    models: Models, cut_out: bool, item: tuple[Entry, Path, str]
) -> tuple[int, list[Floats]]:
    """The frame with the largest seal, and the outlines in it, largest first."""
    entry, path, _ = item
    if entry.outline:
        for _ in read_frames(path, scale=0, only={entry.frame}):
            return entry.frame, [np.array(entry.outline)]
        raise UnreadableError(f"it has no frame {entry.frame}")
    findings = jobs.examine(models, path, cut_out, described=False).segmented.findings
    frames = {finding.detection: finding.frame for finding in findings}
    seals = seals_by_size(frames)
    frame = frames[seals[0]] if seals else 0
    return frame, [seal.outline for seal in seals if frames[seal] == frame]


def oval_in(corners: Floats) -> Floats:
    """An outline for a seal that a person has marked with a box."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(corners.mean(0) + circle * np.ptp(corners, axis=0) / 2)


def describe_seals(
    models: Models, item: tuple[int, Path, int, list[Floats]]
) -> list[Features | None]:
    _, path, frame, outlines = item
    wanted = [(frame, outline) for outline in outlines]
    return [description.features for description in jobs.describe(models, path, wanted)]


def choose_seals(
    groups: Sequence[Group], references: Sequence[Features], compare: Compare
) -> dict[Group, int]:
    """For the photos of one name. A seal that is chosen helps to choose in the other photos."""
    chosen: dict[Group, int] = {}
    references = list(references)
    for _ in range(_ROUNDS):
        left = [group for group in groups if group not in chosen]
        seals = [seal for group in left for seal in group.features]
        compared = iter(compare(seals, references[-_MOST_REFERENCES:]))
        resemblances = {group: [next(compared) for _ in group.features] for group in left}
        places = {group: _choice(group, resemblances[group]) for group in left}
        if all(place is None for place in places.values()):
            unmatched = [group for group in left if not any(map(_is_sure, resemblances[group]))]
            undecided = [group for group in unmatched if not group.needs_a_match]
            places = _seal_in_common(undecided, compare)
        if not (new := {group: place for group, place in places.items() if place is not None}):
            break
        chosen |= new
        references += filter(None, (group.features[place] for group, place in new.items()))
    return chosen


def _seal_in_common(groups: list[Group], compare: Compare) -> dict[Group, int | None]:
    """The one seal of a photo that is also in another of these photos, from another occasion."""
    for group in groups[:_MOST_REFERENCES]:
        apart = (other for other in groups if not group.may_share_a_scene_with(other))
        others = (other for other in apart if other is not group)
        seals = [seal for other in others for seal in other.features if seal]
        resemblances = compare(group.features, seals[:_MOST_REFERENCES])
        if (place := _choice(group, resemblances)) is not None and _is_sure(resemblances[place]):
            return {group: place}
    return {}


def _choice(group: Group, resemblances: list[Resemblance]) -> int | None:
    """None unless its size and its match together leave little doubt."""
    areas = np.array([cv2.contourArea(outline.astype(np.float32)) for outline in group.outlines])
    odds = areas**_SIZE_POWER * [
        found.odds if _is_sure(found) else found.odds**_WEAK_POWER for found in resemblances
    ]
    best = int(odds.argmax())
    rivals = (_is_sure(rival) for place, rival in enumerate(resemblances) if place != best)
    allowed = _is_sure(resemblances[best]) or not group.needs_a_match
    return best if allowed and not any(rivals) and odds[best] >= _SURE * odds.sum() > 0 else None


def _is_sure(resemblance: Resemblance) -> bool:
    return resemblance.score >= KNOWN_SCORE
