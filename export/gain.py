"""Is a trained model better than the one before it, by more than luck?"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

from edge.text import counted

_LUCK = 0.05
FEWEST_BLOCKS = 5  # all better: the least that luck gives less often than _LUCK


@dataclass(frozen=True)
class Gain:
    """Frames of one block stand or fall together, so blocks are counted, and never frames."""

    better: int
    worse: int
    same: int

    @staticmethod
    def of(changes: Iterable[int]) -> "Gain":
        """One for each block: above 0 where the new model did better."""
        signs = [(change > 0) - (change < 0) for change in changes]
        return Gain(signs.count(1), signs.count(-1), signs.count(0))

    def __str__(self) -> str:
        return f"better in {self.better:,}, worse in {self.worse:,}, the same in {self.same:,}"

    @property
    def objection(self) -> str | None:
        """None if it passes a one-sided sign test."""
        changed = self.better + self.worse
        as_lucky = sum(comb(changed, wins) for wins in range(self.better, changed + 1))
        if as_lucky / 2**changed <= _LUCK:
            return None
        if (blocks := changed + self.same) < FEWEST_BLOCKS:
            return (
                f"There is too little to tell: {counted(blocks, 'held-out block')}, where it takes"
                f" at least {FEWEST_BLOCKS}. Label photos of more stations and days"
            )
        if self.better <= self.worse:
            return "It is no better than the model in use"
        return "There is too little to tell: its gain may be luck. Label photos of more days"
