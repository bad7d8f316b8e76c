"""Time the pages, decisions, commands and the CSV report on a made-up database of a season.

    python -m tests.benchmarks.million FOLDER [PHOTOS]

The database is that of made_up.py. A fifth of its photos show a seal.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.made_up import grow
from tests.kit import Edge

PAGES = [
    *(
        "/",
        "/?look",
        "/review",
        "/api/sightings/next",
        "/api/individuals",
        "/photos",
        "/photos?station=Station-7&from=2026-04-22",
    ),
    *(
        "/photos?shows=empty&page=20",
        "/photos?least=3",
        "/photos?shows=all&from=2026-06-20",
        "/photos?shows=failed",
        "/photos/6001",
        "/stones",
    ),
    *(
        "/individuals",
        "/individuals/6007",
        "/season",
        "/season?station=Station-7",
        "/reports",
        "/history",
        "/record",
        "/pictures/seal/6000",
        "/metrics",
    ),
]


def timed(name, action, times=3):
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        outcome = action()
        seconds.append(time.perf_counter() - started)
    print(f"{1000 * sorted(seconds)[times // 2]:8.0f} ms  {name}", flush=True)
    return outcome


def main(folder, photos=1_000_000):
    edge = Edge(Path(folder) / "data")
    if not edge.data.exists():
        # Apart, since a command's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(grow, edge, int(photos), 12, 60, True).result()
    with edge.serving("serve") as server:
        for page in PAGES:
            assert timed(page, lambda: server.fetch(page))[0] == 200
        seen = server.api("/sightings/next")[1]["sighting"]["seen"]
        for action, more in (("not_a_seal", {}), ("confirm", {"individual": 6007})):
            made = timed(
                action, lambda: server.api(f"/sightings/{action}", {"seen": seen} | more), 1
            )[1]
            assert (
                timed("undo", lambda: server.api(f"/decisions/{made['decision']}/undo", {}), 1)[0]
                == 200
            )
    for command in (
        ["status"],
        ["eval", "record"],
        ["report", "--format", "capture-history", "--output", f"{folder}/history"],
        ["report", "--format", "annual", "--output", f"{folder}/annual.html"],
        ["report", "--output", f"{folder}/csv"],
    ):
        _, status, usage = timed(
            command[:3], lambda: os.wait4(edge.start(*command, stdout=subprocess.DEVNULL).pid, 0), 1
        )
        print(f"{usage.ru_maxrss // 1000:8} MB, exit status {status}")


if __name__ == "__main__":
    main(*sys.argv[1:])
