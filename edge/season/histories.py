"""Capture histories: which individuals were seen on which occasions."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Mask
from edge.season.occasions import Occasion, index_of
from edge.store.season import Capture
from edge.store.sources import SOURCES
from edge.text import name_key


@dataclass(frozen=True)
class Criteria:
    """Which captures count. The lab's past records have no grade, and pass any."""

    sources: Collection[str] = SOURCES
    view: str | None = None
    quality: str | None = None  # at least

    def choose(self, captures: Iterable[Capture], left_out: Counter[str]) -> list[Capture]:
        chosen = []
        for capture in captures:
            if reason := self._why_not(capture):
                left_out[f"records of a seal {reason}"] += 1
            else:
                chosen.append(capture)
        return chosen

    def _why_not(self, capture: Capture) -> str | None:
        too_poor = (
            capture.quality != "good"
            if self.quality == "good"
            else self.quality and capture.quality == "unidentifiable"
        )
        reasons = {
            "from another source": capture.source not in self.sources,
            "with a doubtful clock": capture.doubtful,
            "without a date": not capture.time,
            "in another view, or with none set": self.view not in (None, capture.view),
            "of a lower quality, or not graded": too_poor and not capture.enrolled,
        }
        return next((reason for reason, applies in reasons.items() if applies), None)


@dataclass(frozen=True)
class Histories:
    names: list[str]
    seen: Mask  # individuals by occasions
    surveyed: Mask  # for each occasion

    @staticmethod
    def of(
        captures: Iterable[Capture], occasions: Sequence[Occasion], surveyed_days: Iterable[str]
    ) -> "Histories":
        cells = {(capture.name, index_of(capture.day, occasions)) for capture in captures}
        caught = [(name, index) for name, index in cells if index is not None]
        names = sorted({name for name, _ in caught}, key=name_key)
        rows = {name: row for row, name in enumerate(names)}
        seen = np.zeros((len(names), len(occasions)), bool)
        for name, index in caught:
            seen[rows[name], index] = True
        surveyed = {index_of(day, occasions) for day in surveyed_days}
        return Histories(names, seen, np.array([at in surveyed for at in range(len(occasions))]))

    def spelt(self) -> dict[str, str]:
        """As MARK reads them: a dot where nobody looked."""
        marks = np.where(self.seen, "1", np.where(self.surveyed, "0", "."))
        return {name: "".join(row) for name, row in zip(self.names, marks, strict=True)}

    def when_surveyed(self) -> Mask:
        seen = self.seen[:, self.surveyed]
        return np.asarray(seen[seen.any(1)])
