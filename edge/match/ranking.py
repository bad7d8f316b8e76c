"""Candidates, and what a ranking of them says."""

from collections.abc import Sequence
from dataclasses import dataclass

LIKELY_KNOWN, LIKELY_NEW, CANNOT_TELL = VERDICTS = ("likely known", "likely new", "cannot tell")
SHOWN = 5
REVISION = 1  # stored with each result
_EVEN = 1.2  # times chance, for a score of about a half
KNOWN_SCORE = 0.87
NEW_SCORE = 0.3


@dataclass(frozen=True)
class Candidate:
    individual: int
    photo: int  # the catalogue photo that supports it best
    query: int  # which of the seal's poses matched that photo
    score: float  # 0 to 1
    spots: int  # matches that passed geometric verification


def score_of(strength: float) -> float:
    """From evidence, as a multiple of chance, to between 0 and 1."""
    return round(strength**3 / (strength**3 + _EVEN**3) * (1 - 1 / (20 + strength)), 4)


def verdict_of(candidates: Sequence[Candidate]) -> str:
    best = candidates[0].score if candidates else 0
    return LIKELY_KNOWN if best >= KNOWN_SCORE else LIKELY_NEW if best < NEW_SCORE else CANNOT_TELL


def kept_apart(
    rankings: Sequence[list[Candidate]], frames: Sequence[set[int]]
) -> list[list[Candidate]]:
    """Seals that share a frame are different individuals. The better match keeps the name."""
    waiting = dict(enumerate(rankings))
    settled = {}
    while waiting:
        seal = max(waiting, key=lambda one: waiting[one][0].score if waiting[one] else -1)
        settled[seal] = waiting.pop(seal)[:SHOWN]
        for other in waiting:
            if settled[seal] and frames[seal] & frames[other]:
                waiting[other] = [
                    one for one in waiting[other] if one.individual != settled[seal][0].individual
                ]
    return [settled[seal] for seal in range(len(rankings))]
