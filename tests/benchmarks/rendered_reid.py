"""Render an identification set of SealID's shape: 57 seals, 430 database photos and 1,650 queries.

    python tests/benchmarks/rendered_reid.py FOLDER [--tuning]

It depends on its seeds alone. Training never sees these individuals. With --tuning it renders a
smaller set of yet other individuals, which is the one to choose settings on.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from edge.render.card import save_photo
from edge.render.portrait import render_portrait

HARDSHIP = {"database": 0.7, "query": 1.0}


def render(path, individual, number, part):
    rng = np.random.default_rng([individual, number, part == "query"])
    save_photo(path, render_portrait(individual, bool(number % 2), HARDSHIP[part], rng), None, 85)


def main(folder, tuning=False):
    first, count, sizes = (3000, 40, (200, 200)) if tuning else (2000, 57, (430, 1650))
    rng = np.random.default_rng(first)
    jobs = []
    for part, size in zip(HARDSHIP, sizes, strict=True):
        # As in SealID, every seal has at least four photos, and a few have very many.
        shares = rng.dirichlet(np.full(count, 2 if part == "query" else 6))
        for individual, photos in enumerate(4 + rng.multinomial(size - 4 * count, shares), first):
            jobs += [
                (Path(folder, part, str(individual), f"{n}.jpg"), individual, n, part)
                for n in range(photos)
            ]
    with ProcessPoolExecutor() as pool:
        list(pool.map(render, *zip(*jobs, strict=True), chunksize=20))


if __name__ == "__main__":
    main(sys.argv[1], "--tuning" in sys.argv)
