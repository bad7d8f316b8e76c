"""Time queries on one core against 500 individuals in 10,000 photos.

    python -m tests.benchmarks.large_catalogue RENDERED

RENDERED is the set of rendered_reid.py. Its database is repeated with the descriptors turned and
jittered, so that no two photos are the same. This tells the time and the memory, not the accuracy.
"""

import resource
import sqlite3
import sys
import time
from pathlib import Path

import numpy as np

from edge.analysis.workers import use_one_thread
from edge.describe.features import Features
from edge.describe.steering import turned
from tests.benchmarks.reid_speed import DESCRIBER, MODELS, described, seconds_a_query

use_one_thread()
folder, rng = Path(sys.argv[1]), np.random.default_rng(0)


def varied(features, copy):
    descriptors = turned(features.descriptors, DESCRIBER.network.manifest.turn_frequencies, copy)
    descriptors = descriptors + 0.03 * rng.standard_normal(descriptors.shape, np.float32)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    return Features.of(features.points, descriptors, features.scale, features.origin).to_bytes()


real = list(filter(None, map(described, sorted(folder.glob("database/*/*.jpg")))))
stored = sqlite3.connect("")  # a temporary file, since the product keeps them on disk too
stored.execute("CREATE TABLE photos (id INTEGER PRIMARY KEY, features)")
stored.executemany(
    "INSERT INTO photos VALUES (?, ?)",
    ((photo, varied(real[photo % len(real)], photo // len(real))) for photo in range(10_001)),
)
query = "SELECT features FROM photos WHERE id = ?"
gallery = MODELS.make_gallery(
    lambda photo: Features.from_bytes(stored.execute(query, [int(photo)]).fetchone()[0])
)
for count, what in ((10_000, "building the index"), (10_001, "adding a photo")):
    started = time.process_time()
    gallery.sync({photo: photo // 20 for photo in range(count)})
    print(f"{what}: {time.process_time() - started:.2f} s")
seconds = seconds_a_query(gallery, sorted(folder.glob("query/*/*.jpg"))[::25])
print(f"a query, described and matched: {seconds:.3f} s")
print(f"memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000} MB")
