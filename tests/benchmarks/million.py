"""Time the pages, decisions, commands and the CSV report on a made-up database of a season.

    python -m tests.benchmarks.million FOLDER [PHOTOS]

It has 50 stations and 500 individuals, and a fifth of its photos show a seal. The rows repeat
the demo's outlines and descriptors.
"""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from edge.config import Config
from edge.review.effective import apply_decisions
from edge.review.workspace import open_workspace
from edge.store import sightings
from tests.kit import Edge

# A card has 2,000 photos, and a sighting is the first 12 frames of each 60, in two poses.
GROW = """
PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; BEGIN;
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 6000 UNION ALL SELECT i + 1 FROM n
WHERE i < {photos} + 5999)
SELECT i, printf('%064x', i) AS sha, i / 2000 AS card, 'Station-' || (i / 2000 % 50) AS station,
    strftime('%Y-%m-%dT%H:%M:%S', '2026-04-20', ((i / 100000 * 2000 + i % 2000) * 300) ||
    ' seconds') AS time FROM n;
INSERT INTO imports (id, source, station, kind, in_place, copied_at, present)
SELECT DISTINCT card, CAST('/media/' || card AS BLOB), station, 'camera', 0, '2026-07-01T00:00:00Z',
0 FROM n;
INSERT INTO originals SELECT sha, size, 1, path, NULL, 0 FROM n, (SELECT size, path FROM originals
JOIN photos USING (sha256) WHERE id = 2);
INSERT INTO files SELECT card, CAST(i || '.JPG' AS BLOB), 'photo', 1, '', 'stored', NULL, sha, NULL
FROM n;
INSERT INTO photos (id, sha256, source_path, import_id, station, kind, raw_taken_at, taken_at, run,
status, width, height, model_count, seal_count)
SELECT i, sha, '/media/' || card || '/' || i || '.JPG', card, station, 'photo', time, time,
station || '/' || substr(time, 1, 13), 'done', 1280, 960, i % 60 < 12, i % 60 < 12 FROM n;
INSERT INTO detections SELECT i, i, 0, label, score, x, y, width, height, outline, i / 6 * 6, NULL
FROM n, (SELECT * FROM detections WHERE photo_id = 2) WHERE i % 60 < 12;
INSERT INTO sightings (id, uid) SELECT i, sha FROM n WHERE i % 60 = 0;
INSERT INTO poses (id, sighting_id, method_id, chosen, features) SELECT i, i / 60 * 60, method_id,
1, features FROM n, (SELECT * FROM poses LIMIT 1) WHERE i % 60 IN (0, 6);
INSERT INTO individuals (id, first_name, name, name_key, enrolled) SELECT i, 'Phs' || i, 'Phs' || i,
'phs' || i, 1 FROM n WHERE i < 6494;
INSERT INTO catalogue_photos SELECT i, 6000 + i % 494, 6000 + i % 494, sha256, source_path, 0,
'left', NULL, NULL, outline, method_id, NULL, features
FROM n, (SELECT * FROM catalogue_photos LIMIT 1) WHERE i < 8000;
INSERT INTO matches SELECT i, value, 6000 + (i + value) % 494, 6000 + (i + value) % 494, NULL, i,
0.5, 20 FROM n, json_each('[1,2,3,4,5]') WHERE i % 60 = 0;
INSERT INTO decisions (id, kind, made_at, ordered_at, made_by, summary, individual_id)
SELECT i, 'identity', time || '+00:00', time || '+00:00', 'Aino', 'Made up',
6000 + i / 120 % 494 FROM n
WHERE i % 120 = 0;
INSERT INTO anchors SELECT i / 120 * 120, sha, 0, outline, 0, 0 FROM n JOIN detections ON id = i
WHERE i % 120 < 12;
COMMIT
"""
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
        "/pictures/seal/6000",
        "/metrics",
    ),
]


def grow(edge, photos):
    edge("demo", "--output", edge.data.parent)
    sqlite3.connect(edge.data / "edge.db", isolation_level=None).executescript(
        GROW.format(photos=photos)
    ).connection.close()
    with open_workspace(Config(data=edge.data)) as workspace, workspace.store.writing():
        store = workspace.store
        apply_decisions(store, store.column("SELECT sha256 FROM anchors"))
        sightings.sum_up(store, store.column("SELECT id FROM sightings"))
        store.change("UPDATE sightings SET verdict = 'cannot tell', matched_revision = 1e9")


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
            pool.submit(grow, edge, int(photos)).result()
    with edge.serving("serve") as server:
        for page in PAGES:
            assert timed(page, lambda: server.fetch(page))[0] == 200
        seen = server.api("/sightings/next")[1]["seen"]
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
        ["report", "--format", "capture-history", "--output", f"{folder}/history"],
        ["report", "--output", f"{folder}/csv"],
    ):
        _, status, usage = timed(
            command[:3], lambda: os.wait4(edge.start(*command, stdout=subprocess.DEVNULL).pid, 0), 1
        )
        print(f"{usage.ru_maxrss // 1000:8} MB, exit status {status}")


if __name__ == "__main__":
    main(*sys.argv[1:])
