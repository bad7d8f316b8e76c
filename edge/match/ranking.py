"""Candidates, and what a ranking of them says."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from edge.vocabulary import GOOD_GRADE

SHOWN = 5
REVISION = 2  # stored with each result
_EVEN = 1.2  # times chance, for a score of about a half
KNOWN_SCORE = 0.87
NEW_SCORE = 0.3
# As multiples of chance: about those two scores, and one beyond which no more evidence is sought.
KNOWN_STRENGTH, NEW_STRENGTH, CERTAIN = 2.15, 0.98, 4.0
Claim = tuple[int | None, float]  # an individual, and the score of the seal that lays claim to it


class MatchVerdict(StrEnum):
    LIKELY_KNOWN = "likely known"
    LIKELY_NEW = "likely new"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Candidate:
    individual: int
    photo: int  # the catalogue photo that supports it best
    query: int  # which of the seal's poses matched that photo
    score: float  # 0 to 1
    keypoints: int  # matches that passed geometric verification


@dataclass(frozen=True)
class VerdictLimits:
    known: float = KNOWN_SCORE  # a best score of this or more is likely known
    new: float = NEW_SCORE  # and one under this is likely new

    def verdict(self, score: float, grade: float | None) -> MatchVerdict:
        """Only a seal that would have matched, had it been in the catalogue, is likely new."""
        if score >= self.known:
            return MatchVerdict.LIKELY_KNOWN
        is_new = score < self.new and (grade or 0) >= GOOD_GRADE
        return MatchVerdict.LIKELY_NEW if is_new else MatchVerdict.CANNOT_TELL


SHIPPED_LIMITS = VerdictLimits()


def score_of(strength: float) -> float:
    """From evidence, as a multiple of chance, to between 0 and 1."""
    return round(strength**4 / (strength**4 + _EVEN**4) * (1 - 1 / (20 + strength)), 4)


def verdict_of(
    candidates: Sequence[Candidate], grade: float | None = 1, limits: VerdictLimits = SHIPPED_LIMITS
) -> MatchVerdict:
    return limits.verdict(candidates[0].score if candidates else 0, grade)


def unclaimed(candidates: Sequence[Candidate], claims: Collection[Claim]) -> list[Candidate]:
    """Seals that share a frame are different individuals. The better match keeps the name."""
    return [
        candidate
        for candidate in candidates
        if not any(
            whom == candidate.individual and score >= candidate.score for whom, score in claims
        )
    ][:SHOWN]


def kept_apart(
    rankings: Sequence[list[Candidate]], frames: Sequence[set[int]]
) -> list[list[Candidate]]:
    """The candidates of all the seals in one file, which lay their claims best first."""
    claims: dict[int, list[Claim]] = {seal: [] for seal in range(len(rankings))}
    settled = {}
    while left := {seal: unclaimed(rankings[seal], claims[seal]) for seal in claims}:
        seal = max(left, key=lambda seal: left[seal][0].score if left[seal] else -1)
        settled[seal] = left[seal]
        del claims[seal]
        for other in (other for other in claims if frames[seal] & frames[other]):
            claims[other] += [(best.individual, best.score) for best in left[seal][:1]]
    return [settled[seal] for seal in range(len(rankings))]
