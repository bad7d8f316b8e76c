"""All that the catalogue's upkeep asks of the matcher."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from edge.analysis.known import open_catalogue
from edge.analysis.models import Models
from edge.describe.features import Features
from edge.intake.workspace import Workspace
from edge.match.ranking import NEW_SCORE, SHOWN, Candidate

_STRANGERS, _FEWEST_STRANGERS = 12, 4  # individuals, whose scores show what chance gives
_LEAST_CHANCE = 0.02


@dataclass(frozen=True)
class Resemblance:
    score: float = 0
    odds: float = 1  # as a multiple of the best stranger's. No match may just be another side


class Likeness:
    """The catalogue as it is when this is made."""

    def __init__(self, workspace: Workspace) -> None:
        self._models = Models.of(workspace.config)
        self._known = open_catalogue(workspace)
        self._known.refresh()
        self.features_of = self._known.features_of
        self.photos_of: dict[int, list[int]] = defaultdict(list)  # only those that can be matched
        for photo, individual in sorted(self._known.matcher.individuals.items()):
            self.photos_of[individual].append(photo)

    def ranking(self, seal: Features, left_out: Collection[int] = ()) -> list[Candidate]:
        return self._known.matcher([seal], SHOWN, left_out)

    def resemblances(
        self, seals: Sequence[Features | None], references: Sequence[Features], individual: int
    ) -> list[Resemblance]:
        """Of each seal to these photos of one individual. It costs the same in a catalogue of any
        size."""
        if not references:
            return [Resemblance()] * len(seals)
        others = (ids for other, ids in self.photos_of.items() if other != individual and ids)
        strangers = [self.features_of(photos[0]) for photos in islice(others, _STRANGERS)]
        gallery = self._models.make_gallery([*references, *strangers].__getitem__)
        gallery.sync(dict(enumerate([1] * len(references) + [*range(2, len(strangers) + 2)])))
        least = _LEAST_CHANCE if len(strangers) >= _FEWEST_STRANGERS else NEW_SCORE

        def resemblance(seal: Features) -> Resemblance:
            scores = {best.individual: best.score for best in gallery([seal], len(strangers) + 1)}
            score = scores.pop(1, 0)
            return Resemblance(score, max(1, _odds(score) / _odds(max([least, *scores.values()]))))

        return [resemblance(seal) if seal else Resemblance() for seal in seals]


def _odds(score: float) -> float:
    return score / max(1 - score, 0.001)
