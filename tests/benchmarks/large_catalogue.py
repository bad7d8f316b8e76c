"""Time decisions and queries with 14,000 sightings waiting and 500 individuals in 5,000 photos.

    python -m tests.benchmarks.large_catalogue FOLDER

The database is that of made_up.py, without the frames that show no seal or no change.
"""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from edge.analysis.runner import Analysis
from edge.analysis.workers import Workers
from edge.config import Config
from edge.review import sightings
from edge.review.reviewer import Reviewer
from edge.review.workspace import open_workspace
from edge.store import detections
from tests.benchmarks.made_up import FIRST_ID, grow
from tests.kit import Edge

WAITING = """SELECT sightings.id, matches.individual_id FROM sightings
    JOIN matches ON sighting_id = id AND rank = 1 WHERE needs_decision AND verdict = ? AND id >= ?
    GROUP BY coalesce(provisional_id, matches.individual_id) LIMIT 6"""


def time_decisions(workspace, analysis):
    store = workspace.store
    reviewer, revision = Reviewer(store, "Aino"), "SELECT max(matched_revision) FROM sightings"
    for verdict in ("likely known", "likely new"):
        for sighting_id, known_id in store.db.execute(WAITING, [verdict, FIRST_ID]).fetchall():
            seen = sightings.Seen.of(sighting_id, detections.in_sighting(store, sighting_id))
            if verdict == "likely known":
                sightings.confirm(reviewer, seen, known_id)
            else:
                sightings.confirm_new(reviewer, seen, None)
            started = time.process_time()
            while analysis.step():
                pass
            seconds = time.process_time() - started
            again = store.value(
                f"SELECT count(*) FROM sightings WHERE matched_revision = ({revision})"
            )
            print(f"confirming a {verdict} seal: {seconds:.2f} s, {again} sightings matched again")


def main(folder):
    edge = Edge(folder / "data")
    if not edge.data.exists():
        with ProcessPoolExecutor(1) as pool:
            pool.submit(grow, edge, 28_000, 2, 2, False).result()
    for path in (edge.data / "edge.db", *edge.data.glob("index/*")):
        print(f"{path.name}: {path.stat().st_size // 10**6} MB")
    photo = next(folder.glob("*/DCIM/*/IMG_0002.JPG"))
    for _ in range(3):
        started = time.perf_counter()
        _, status, usage = os.wait4(edge.start("identify", photo, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        seconds, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        print(f"edge identify: {seconds:.1f} s, and {busy:.1f} s of processor time")
    config = Config(data=edge.data)
    with open_workspace(config) as workspace, Workers.of(config) as workers:
        time_decisions(workspace, Analysis(workspace, workers))
    print(f"memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
