"""Identification by SealID's protocol: is the right individual among the best k?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from edge.analysis.models import Models
from edge.describe.features import Description
from edge.match.gallery import Gallery
from edge.match.ranking import MatchVerdict, verdict_of

Described = tuple[str, Description]  # with the individual's name
_SPLITS = 20


@dataclass(frozen=True)
class ReidScores:
    queries: int
    declined: int  # these count as misses
    top1: int
    top3: int
    top5: int
    top1_by_individual: float  # the mean of each individual's own share


@dataclass
class OpenSetScores:
    """Summed over the splits."""

    strangers: int = 0
    strangers_called_known: int = 0
    strangers_called_new: int = 0
    known: int = 0
    known_called_known: int = 0  # and by the right name
    known_misnamed: int = 0  # called known, by another's name
    known_called_new: int = 0


def score_ranks(names: Sequence[str], rankings: Sequence[Sequence[str]]) -> ReidScores:
    hits = defaultdict(list)
    for name, ranking in zip(names, rankings, strict=True):
        hits[name].append(name in ranking[:1])
    top1, top3, top5 = (
        sum(name in ranking[:k] for name, ranking in zip(names, rankings, strict=True))
        for k in (1, 3, 5)
    )
    by_individual = float(np.mean([np.mean(shares) for shares in hits.values()]))
    return ReidScores(
        len(names),
        sum(not ranking for ranking in rankings),
        top1,
        top3,
        top5,
        top1_by_individual=by_individual,
    )


def rank_queries(
    models: Models, database: Sequence[Described], queries: Sequence[Described]
) -> Iterator[list[str]]:
    gallery = _gallery(models, database)
    for _, query in queries:
        yield [database[best.photo][0] for best in gallery(query.as_queries)]


def score_open_set(
    models: Models, database: Sequence[Described], queries: Sequence[Described]
) -> OpenSetScores:
    """Each seeded split leaves a third of the individuals out of the catalogue."""
    scores = OpenSetScores()
    names = sorted({name for name, _ in database})
    for seed in range(_SPLITS):
        kept = set(np.random.default_rng(seed).permutation(names)[round(len(names) / 3) :])
        catalogue = [photo for photo in database if photo[0] in kept]
        gallery = _gallery(models, catalogue)
        for name, query in queries:
            candidates = gallery(query.as_queries)
            verdict = verdict_of(candidates, query.grade)
            if name in kept:
                right = bool(candidates) and catalogue[candidates[0].photo][0] == name
                scores.known += 1
                scores.known_called_known += verdict == MatchVerdict.LIKELY_KNOWN and right
                scores.known_misnamed += verdict == MatchVerdict.LIKELY_KNOWN and not right
                scores.known_called_new += verdict == MatchVerdict.LIKELY_NEW
            else:
                scores.strangers += 1
                scores.strangers_called_known += verdict == MatchVerdict.LIKELY_KNOWN
                scores.strangers_called_new += verdict == MatchVerdict.LIKELY_NEW
    return scores


def _gallery(models: Models, database: Sequence[Described]) -> Gallery:
    numbers = {name: place for place, name in enumerate(sorted({name for name, _ in database}))}
    gallery = models.make_gallery(lambda photo: database[photo][1].features)
    gallery.sync(
        {photo: numbers[name] for photo, (name, seen) in enumerate(database) if seen.features}
    )
    return gallery
