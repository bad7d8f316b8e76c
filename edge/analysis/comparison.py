"""Two seals side by side, with the keypoints that match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from PIL import Image

from edge.analysis.jobs import Examined, examine
from edge.analysis.models import Models
from edge.analysis.worker import restoring_threads
from edge.arrays import Floats
from edge.describe.features import Features
from edge.drawing import LONGEST_SIDE, Pictured, draw_matches
from edge.errors import EdgeError, stopping_at
from edge.intake.workspace import Workspace
from edge.media.video import read_frames
from edge.store.records import Outlined


@dataclass(frozen=True)
class Side:
    path: Path
    frame: int
    outline: Floats
    features: Features


@dataclass
class Comparison(Pictured):
    keypoints: int
    sides: tuple[Side, Side] = field(repr=False)
    points: tuple[Floats, Floats] = field(repr=False)  # row i of both is one match

    def picture(self) -> Image.Image:
        frames = (read_frames(side.path, LONGEST_SIDE, only={side.frame}) for side in self.sides)
        pictures = [next(frame)[1] for frame in frames]
        return draw_matches(pictures, [side.outline for side in self.sides], self.points)


def compare_photos(models: Models, paths: Sequence[Path], cut_outs: bool) -> Comparison:
    """If the photos have several seals, the two that match best."""
    return best_pair(models, *(_seals_in(models, path, cut_outs) for path in paths))


def stored_side(workspace: Workspace, seal: Outlined, features: Features) -> Side:
    return Side(workspace.location_of(seal.sha256), seal.frame, seal.points, features)


@restoring_threads()
def best_pair(models: Models, firsts: Sequence[Side], seconds: Sequence[Side]) -> Comparison:
    between = models.make_gallery(lambda _: None).between
    pairs = ((between(a.features, b.features), a, b) for a, b in product(firsts, seconds))
    agreement, first, second = max(pairs, key=lambda pair: pair[0].evidence)
    points = agreement.in_photos(first.features, second.features)
    return Comparison(len(agreement.here), (first, second), points)


def _seals_in(models: Models, path: Path, cut_out: bool) -> list[Side]:
    with stopping_at(path):
        examined = examine(models, path, cut_out)
    if seals := list(sides_of(path, examined).values()):
        return seals
    for description in examined.descriptions.values():
        raise EdgeError(f"{path}: its seal cannot be identified: {description.declined}")
    raise EdgeError(f"{path}: found no seal")


def sides_of(path: Path, examined: Examined) -> dict[int, Side]:
    """The described seals, by their place among the findings."""
    return {
        index: Side(path.absolute(), seal.frame, seal.detection.outline, described.features)
        for index, seal in enumerate(examined.segmented.findings)
        if (described := examined.descriptions.get(index)) and described.features
    }
