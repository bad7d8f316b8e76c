"""How often the record's 95% intervals hold the truth, on simulated seasons.

python -m tests.benchmarks.record_coverage [SEASONS]
"""

import sys
from functools import partial

import numpy as np

from edge.evaluate.record import false_seals, first_candidates, missed_seals
from edge.evaluate.sampling import Answer
from edge.review.outcomes import Outcome
from edge.store.samples import FrameGroup, ReviewedOutlines

DRAWN = 400


def identification(rng, share, seals, alike):
    """Some seals come far more often than others. `alike` is the correlation within a seal."""
    chances = rng.beta(share * (1 / alike - 1), (1 - share) * (1 / alike - 1), seals)
    outcomes = [
        Outcome(seal, "", 0.5, 1, rng.random() < chance, False)
        for seal, chance in enumerate(chances)
        for _ in range(rng.geometric(1 / 8))
    ]
    return first_candidates("", outcomes, 0).share_right, share


def missing(rng, share, checked, unclear=0.0, new_card=False):
    """A reviewer calls a frame with a seal unclear more often than an empty one."""
    seal = rng.random(DRAWN) < share
    hidden = rng.random(DRAWN) < np.where(seal, unclear, unclear / 20)
    late = (rng.random(DRAWN) < 0.2) & new_card
    drawn = [
        Answer(0, 2, 1, 0, 0, True)
        if late[place] or place >= checked
        else Answer(0, 1, 1, int(seal[place] and not hidden[place]), int(hidden[place]), False)
        for place in range(DRAWN)
    ]
    drawn = [answer._replace(import_id=1 + late[place]) for place, answer in enumerate(drawn)]
    groups = [FrameGroup(1, 0, 1, 80_000), FrameGroup(1, 0, 2, 20_000 * new_card)]
    return missed_seals(groups, drawn).per_1000_empty_frames, 1000 * share


def falsely(rng, things, reviews_true, reviews_false, checked):
    """False things last 1 to hundreds of frames. People review true and false ones unequally."""
    frames = 100_000
    false_sizes = np.ceil(rng.lognormal(2, 1.2, rng.poisson(things))).astype(int)
    sizes = np.r_[false_sizes, rng.geometric(1 / 12, 800)]
    false = np.arange(len(sizes)) < len(false_sizes)
    reviewed = rng.random(len(sizes)) < np.where(false, reviews_false, reviews_true)
    sampled = rng.choice(np.repeat(np.arange(len(sizes)), sizes), DRAWN, replace=False)
    reviewed[sampled[:checked][false[sampled[:checked]]]] = True  # a stone goes as a whole
    drawn = [
        Answer(
            0,
            1,
            1,
            int(false[thing] and reviewed[thing]),
            0,
            place >= checked and not reviewed[thing],
        )
        for place, thing in enumerate(sampled)
    ]
    rows = [
        ReviewedOutlines(1, 1, 1 + key, int(sizes[key])) for key in np.flatnonzero(reviewed & false)
    ]
    rows.append(ReviewedOutlines(1, 1, None, int(sizes[reviewed & ~false].sum())))
    groups = [FrameGroup(1, 1, 1, int(sizes.sum())), FrameGroup(1, 0, 1, frames - int(sizes.sum()))]
    in_the_long_run = things * (np.exp(2 + 1.2**2 / 2) + 0.5) * 1000 / frames
    return false_seals(groups, drawn, rows, sizes.max()).per_1000_frames, in_the_long_run


CASES = {
    "First candidate, 90%, 10 seals, much alike": partial(
        identification, share=0.9, seals=10, alike=0.6
    ),
    "First candidate, 90%, 60 seals, much alike": partial(
        identification, share=0.9, seals=60, alike=0.6
    ),
    "First candidate, 60%, 20 seals": partial(identification, share=0.6, seals=20, alike=0.3),
    "First candidate, 97%, 60 seals, hardly alike": partial(
        identification, share=0.97, seals=60, alike=0.02
    ),
    "Missed, 5 in 1,000, 300 checked": partial(missing, share=0.005, checked=300),
    "Missed, 100 in 1,000, 60 checked": partial(missing, share=0.1, checked=60),
    "Missed, half of them unclear": partial(missing, share=0.05, checked=300, unclear=0.5),
    "Missed, after a new card": partial(missing, share=0.05, checked=300, new_card=True),
    "False, 5 things, all reviewed": partial(
        falsely, things=5, reviews_true=1, reviews_false=1, checked=0
    ),
    "False, 50 things, all reviewed": partial(
        falsely, things=50, reviews_true=1, reviews_false=1, checked=0
    ),
    "False, only the sample reviewed": partial(
        falsely, things=50, reviews_true=0, reviews_false=0, checked=100
    ),
    "False, only true seals reviewed": partial(
        falsely, things=50, reviews_true=1, reviews_false=0, checked=100
    ),
    "False, and no sample checked": partial(
        falsely, things=10, reviews_true=1, reviews_false=0.3, checked=0
    ),
}


def coverage(case, seasons):
    """Of the seasons that gave a figure: how many, the share that held, and the median width."""
    rng = np.random.default_rng(0)
    told = [(figure, truth) for figure, truth in (case(rng) for _ in range(seasons)) if figure]
    held = np.mean([figure.low <= truth <= figure.high for figure, truth in told])
    return len(told), held, np.median([figure.high - figure.low for figure, _ in told])


def main(seasons=1000):
    for name, case in CASES.items():
        print(
            "{:48} {:5} told, {:6.1%} held, width {:.3g}".format(
                name, *coverage(case, int(seasons))
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
