"""All the judgements of one run, and what those of each thing add up to."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from edge.arrays import Floats
from edge.segment.detection import corner_overlaps
from edge.segment.judging import Judgement

SAME_PLACE, NEARBY = 0.5, 0.25  # overlaps of boxes
_WORST = 0.25  # share of the views of a thing
_REACH = 500  # judgements before and after, which bounds the work for a long video


class Judgements:
    def __init__(self) -> None:
        self._tracks: dict[Judgement, int] = {}
        self._dismissed: Floats = np.empty((0, 4))

    def add(self, judgement: Judgement, same_as: Judgement | None, dismissed: bool) -> None:
        self._tracks[judgement] = self._tracks[same_as] if same_as else len(self._tracks)
        if dismissed:
            self._dismissed = np.vstack([self._dismissed[-_REACH:], judgement.box])

    def dismissals_at(self, box: Floats) -> int:
        return int(np.count_nonzero(corner_overlaps(box, self._dismissed) >= NEARBY))

    def shared(self, wanted: Collection[Judgement]) -> dict[Judgement, Judgement]:
        """Each in the light of the other judgements of that thing: those that are in its place and
        alike in appearance, and all that these were followed through.

        The worst views are left out. Glare, dusk or a bird in front can hide an animal, and so a
        frame that shows nothing says less than a frame that shows a seal.
        """
        judgements = list(self._tracks)
        tracks = np.array(list(self._tracks.values()))
        boxes = np.reshape([judgement.box for judgement in judgements], (-1, 4))
        vectors = np.array([judgement.signature.vector for judgement in judgements])
        logits = np.array([judgement.logits for judgement in judgements])
        embeddings = np.array([judgement.embedding for judgement in judgements])
        shared = {}
        for place, judgement in enumerate(judgements):
            if judgement in wanted:
                near = slice(max(0, place - _REACH), place + _REACH)
                same = corner_overlaps(judgement.box, boxes[near]) >= SAME_PLACE
                same &= vectors[near] @ vectors[place] >= judgement.signature.least_cosine
                same[place - near.start] = True
                views = near.start + np.flatnonzero(np.isin(tracks[near], tracks[near][same]))
                doubts = logits[views, -1] - logits[views, :-1].max(1)
                best = views[np.argsort(doubts)[: len(views) - int(_WORST * len(views))]]
                shared[judgement] = replace(
                    judgement, logits=logits[best].mean(0), embedding=embeddings[best].mean(0)
                )
        return shared
