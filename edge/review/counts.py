"""The rule for a photo's count.

The count is the number of outlines. A typed count replaces it. After that each outline that is
drawn adds one, and each that is dismissed takes one away, unless it only brings the outlines
nearer to the typed count.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Outline(NamedTuple):
    frame: int
    stood: bool  # when the count was typed
    stands: bool
    confirmed: bool


def count_of(outlines: Iterable[Outline], typed: int | None) -> int | None:
    """A video's is its largest frame's. None if nothing is outlined or typed."""
    frames = defaultdict(list)
    for outline in outlines:
        frames[outline.frame].append(outline)
    return max((_in_frame(frame, typed) for frame in frames.values()), default=typed)


def _in_frame(outlines: list[Outline], typed: int | None) -> int:
    if typed is None:
        return sum(outline.stands for outline in outlines)
    stood = sum(outline.stood for outline in outlines)
    drawn = sum(outline.stands and not outline.stood for outline in outlines)
    dismissed = sum(outline.stood and not outline.stands for outline in outlines)
    without_outline, false_outlines = max(0, typed - stood), max(0, stood - typed)
    count = typed + max(0, drawn - without_outline) - max(0, dismissed - false_outlines)
    return max(count, sum(outline.confirmed for outline in outlines))
