"""Fit the verdicts to some decisions on a real set, and score them on the sightings that wait.

    python -m tests.benchmarks.recalibration SET FOLDER [--tuning] [--method METHOD]

SET has cut-outs in `database` and `query`, with a folder for each individual. Two thirds of the
individuals are enrolled, and each query is imported as a sighting, with the cut-out's own outline.
In each seeded split, a reviewer who knows the truth names the sightings of half of the individuals.
`edge learn` then runs, and the verdicts of the other half are counted before and after it.

`--tuning` leaves the queries alone, and divides the database photos instead. The settings were
chosen that way. FOLDER keeps the analysis.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

import numpy as np

import edge
from edge.config import METHODS, Config
from edge.media.cut_outs import outline_on_black
from edge.media.pixels import read_picture
from tests.benchmarks.outlined import analyse_outlined
from tests.kit import Edge

SPLITS = 10


def divided(source, tuning):
    """Known photos and queries. Photos whose names start alike come from one encounter."""
    known = sorted(source.glob("database/*/*"))
    if not tuning:
        return known, sorted(source.glob("query/*/*"))
    encounters = {photo: (photo.parent, photo.stem.split("_")[0]) for photo in known}
    last = dict(encounters.values())
    several = Counter(folder for folder, _ in set(encounters.values()))
    queries = [
        photo
        for photo, (folder, encounter) in encounters.items()
        if encounter == last[folder] or several[folder] == 1
    ]
    return [photo for photo in known if photo not in queries], queries


def analyse(folder, method, known, queries):
    """The queries are dealt onto a card for each individual, so that a split is by cards."""
    names = sorted({photo.parent.name for photo in known})
    enrolled = set(np.random.default_rng(0).permutation(names)[len(names) // 3 :])
    for part, chosen in (
        ("known", [photo for photo in known if photo.parent.name in enrolled]),
        ("cards", queries),
    ):
        for photo in chosen:
            (folder / part / photo.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, folder / part / photo.parent.name)
    data = Edge(folder / "analysed")
    data.configure(workers=1, method=method)
    data("enroll", folder / "known", "--cut-outs")

    def outlined(path):
        pixels = read_picture(path).pixels
        return pixels.shape[1::-1], outline_on_black(pixels)

    analyse_outlined(Config(data=data.data, workers=1, method=method), folder / "cards", outlined)


def truth_of(sighting):
    return Path(sighting.photo).parent.name


def tally(data, enrolled):
    counts = Counter()
    for sighting in (sighting for sighting in data.sightings() if not sighting.individual):
        first = next((best for best in sighting.candidates if best.catalogue_photo), None)
        who = "known" if truth_of(sighting) in enrolled else "strangers"
        wrong = sighting.verdict == "likely known" and first.individual != truth_of(sighting)
        counts[who] += 1
        counts[f"{who}: {sighting.verdict}{', wrongly' if wrong else ''}"] += 1
    return counts


def trial(folder, seed):
    shutil.rmtree(folder / "data", ignore_errors=True)
    command = Edge(shutil.copytree(folder / "analysed", folder / "data"))
    enrolled = {path.name for path in (folder / "known").iterdir()}
    cards = sorted(path.name for path in (folder / "cards").iterdir())
    reviewed = set(np.random.default_rng(seed).permutation(cards)[::2])
    with edge.open(command.data) as data:
        named = set(enrolled)
        for sighting in data.sightings():
            if (name := truth_of(sighting)) in reviewed:
                data.confirm(sighting.id, name, by="the labels", new=name not in named)
                named.add(name)
        before = tally(data, enrolled)
        print("".join(command("learn").stdout.partition("The verdicts")[1:]), flush=True)
        return before, tally(data, enrolled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--method", choices=METHODS, default="default")
    arguments = parser.parse_args()
    if not (arguments.folder / "analysed").exists():
        analyse(arguments.folder, arguments.method, *divided(arguments.source, arguments.tuning))
    trials = [trial(arguments.folder, seed) for seed in range(SPLITS)]
    before, after = (sum(counts, Counter()) for counts in zip(*trials, strict=True))
    print(f"{f'Summed over {SPLITS} splits':36} Shipped  Fitted")
    for key in sorted(before | after):
        print(f"{key:36} {before[key]:7} {after[key]:7}")


if __name__ == "__main__":
    main()
