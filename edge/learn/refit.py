"""A correction to the judge's log odds of a seal, by a support vector machine.

The judge's own log odds are the offset, so the fit is regularised towards the judge. The kernel is
exactly zero between things that are not alike, so dismissals say nothing of a seal that resembles
none of them. A linear correction moves every seal, and loses the faint ones.
"""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Mask
from edge.learn.features import JudgeFeatures, as_rows

# Log odds by which an example is to end up on its side of the threshold.
_DISMISSED_GAP, _SEAL_GAP = 14.0, 2.0
_MOST_WEIGHT = 30.0
_SWEEPS = 30
_AT_ONCE = 4096  # things, which bounds the memory


@dataclass(frozen=True, eq=False)
class Things:
    """The features of N things that a refit may dismiss."""

    margins: Floats
    embeddings: Floats
    appearances: Floats

    @staticmethod
    def of(features: Sequence[JudgeFeatures]) -> "Things":
        return Things(
            np.array([thing.margin for thing in features], np.float32),
            as_rows([thing.embedding for thing in features]),
            as_rows([thing.appearance for thing in features]),
        )

    def __getitem__(self, chosen: Mask | slice | Sequence[int]) -> "Things":
        return Things(self.margins[chosen], self.embeddings[chosen], self.appearances[chosen])

    def __len__(self) -> int:
        return len(self.margins)

    def likeness(self, others: "Things", least_cosine: float) -> Floats:
        """N x M, from 0 to 1. The embedding says what kind of thing, and the appearance which."""
        kind = (self.embeddings @ others.embeddings.T - least_cosine) / (1 - least_cosine)
        return np.asarray(kind.clip(0) * (self.appearances @ others.appearances.T).clip(0))


@dataclass(frozen=True, eq=False)
class Refit:
    judge: str
    least_cosine: float  # of embeddings, below which an example has no say
    examples: Things
    weights: Floats

    @staticmethod
    def fitted(judge: str, least_cosine: float, examples: Things, is_seal: Mask) -> "Refit":
        """By coordinate ascent on the dual. An example that the others already explain gets no
        weight, so the many views of one stone count as one."""
        kernel = examples.likeness(examples, least_cosine)
        aims = examples.margins + np.where(is_seal, -_SEAL_GAP, _DISMISSED_GAP)
        bounds = [(-_MOST_WEIGHT, 0) if seal else (0, _MOST_WEIGHT) for seal in is_seal]
        weights = np.zeros(len(examples), np.float32)
        for _ in range(_SWEEPS):
            for place, (least, most) in enumerate(bounds):
                wanted = weights[place] + aims[place] - kernel[place] @ weights
                weights[place] = min(most, max(least, wanted))
        return Refit(judge, least_cosine, examples[weights != 0], weights[weights != 0])

    def dismisses(self, things: Things) -> Mask:
        doubts = np.zeros(len(things))
        for start in range(0, len(things), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            doubts[part] = things[part].likeness(self.examples, self.least_cosine) @ self.weights
        return np.asarray(doubts > things.margins)

    def dismissed_among(self, features: dict[int, JudgeFeatures]) -> set[int]:
        """The features of different judges are never compared."""
        in_reach = {
            key: thing
            for key, thing in features.items()
            if thing.judge == self.judge and thing.embedding
        }
        verdicts = self.dismisses(Things.of([*in_reach.values()])) if in_reach else ()
        return {key for key, dismissed in zip(in_reach, verdicts, strict=True) if dismissed}

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        """NumPy's arrays end to end, so that the same refit always has the same checksum."""
        file, examples = io.BytesIO(), self.examples
        vectors = examples.embeddings.astype(np.float16), examples.appearances.astype(np.float16)
        for part in (self.judge, self.least_cosine, self.weights, examples.margins, *vectors):
            np.save(file, part)
        return file.getvalue()

    @staticmethod
    def from_bytes(stored: bytes) -> "Refit":
        file = io.BytesIO(stored)
        judge, least_cosine, weights, *examples = (np.load(file) for _ in range(6))
        things = Things(*(part.astype(np.float32) for part in examples))
        return Refit(str(judge), float(least_cosine), things, weights)
