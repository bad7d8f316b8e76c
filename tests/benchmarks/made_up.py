"""A made-up database of a season, grown from the demo's. It tells time and size, not accuracy.

It has 50 stations, and 500 known individuals in 5,000 photos. A sighting has two poses, and one
sighting in ten is of a stranger. The rows repeat the demo's outlines, but no two have the same
descriptors.
"""

import hashlib
import sqlite3
import zlib
from contextlib import closing
from functools import lru_cache

from edge.config import Config
from edge.review.effective import apply_decisions
from edge.review.workspace import open_workspace
from edge.store import descriptions, sightings
from tests.match.helpers import fur

KNOWN, STRANGERS, FIRST_ID = 494, 55, 6000
# A card has 2,000 photos. The first {frames} of each {period} show one side of one seal.
GROW = """
PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; BEGIN;
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 6000 UNION ALL SELECT i + 1 FROM n
    WHERE i < {photos} + 5999)
SELECT i, checksum(i) AS sha, i / 2000 AS card, 'Station-' || (i / 2000 % 50) AS station,
    strftime('%Y-%m-%dT%H:%M:%S', '2026-04-20', ((i / 100000 * 2000 + i % 2000) * 300) ||
    ' seconds') AS time, i % {period} AS step, i - i % {period} AS sighting,
    i / {period} % {seals} AS seal, i / {period} / {seals} % 2 AS side,
    {decided} AND i / {period} / {seals} / 2 % 2 AND i / {period} % {seals} < {known} AS decided
FROM n;
CREATE TEMP TABLE used AS SELECT (SELECT value FROM meta WHERE key = 'describe_method') AS describe,
    (SELECT max(method_id) FROM sightings) AS matching,
    (SELECT value FROM meta WHERE key = 'catalogue_revision') AS revision;
INSERT INTO imports (id, source, station, kind, in_place, copied_at, present)
SELECT DISTINCT card, CAST('/media/' || card AS BLOB), station, 'camera', 0, '2026-07-01T00:00:00Z',
    0 FROM n;
INSERT INTO originals (sha256, size, archived, path) SELECT sha, size, 1, path
FROM n, (SELECT size, path FROM originals JOIN photos USING (sha256) WHERE id = 2);
INSERT INTO files (import_id, path, kind, size, stamp, state, sha256)
SELECT card, CAST(i || '.JPG' AS BLOB), 'photo', 1, '', 'stored', sha FROM n;
INSERT INTO photos (id, sha256, source_path, import_id, station, kind, raw_taken_at, taken_at, run,
    status, width, height, model_count, seal_count, method_id)
SELECT i, sha, '/media/' || card || '/' || i || '.JPG', card, station, 'photo', time, time,
    station || '/' || substr(time, 1, 13), 'done', 1280, 960, step < {frames}, step < {frames},
    (SELECT method_id FROM photos WHERE id = 2)
FROM n;
INSERT INTO detections (id, photo_id, frame, label, score, x, y, width, height, outline, pose_id)
SELECT i, i, 0, label, score, x, y, width, height, outline, i - step % ({frames} / 2)
FROM n, (SELECT * FROM detections WHERE photo_id = 2) WHERE step < {frames};
WITH named AS (SELECT i, iif(i < 6000 + {known}, 'Phs', 'new-') || i AS name FROM n
    WHERE i < 6000 + {seals})
INSERT INTO individuals (id, first_name, name, name_key, enrolled, provisional)
SELECT i, name, name, lower(name), i < 6000 + {known}, i >= 6000 + {known} FROM named;
INSERT INTO sightings (id, uid, verdict, provisional_id, grade, quality, proposed_view, method_id)
SELECT i, sha, iif(seal < {known}, 'likely known', 'likely new'),
    iif(seal < {known}, NULL, 6000 + seal), 0.9, 'good', iif(side, 'left', 'right'), matching
FROM n, used WHERE step = 0;
INSERT INTO poses (id, sighting_id, method_id, chosen, grade, body_view, fingerprint, features)
SELECT i, sighting, describe, 1, 0.9, iif(side, 'left', 'right'),
    iif(spare, NULL, fingerprint(seal, side, i)), iif(spare, NULL, features(seal, side, i))
FROM (SELECT *, decided OR step AND seal < {known} AS spare FROM n), used
WHERE step IN (0, {frames} / 2);
INSERT INTO catalogue_photos (id, individual_id, enrolled_as, sha256, source_path, view, outline)
SELECT i, 6000 + (i - 6000) % {known}, 6000 + (i - 6000) % {known}, sha256, source_path,
    iif((i - 6000) / {known} % 2, 'left', 'right'), outline
FROM n, (SELECT * FROM catalogue_photos LIMIT 1) WHERE i < 6000 + 4988;
INSERT INTO catalogue_descriptions SELECT id, describe, 1, NULL,
    fingerprint(individual_id - 6000, view = 'left', id + 100000000),
    features(individual_id - 6000, view = 'left', id + 100000000)
FROM catalogue_photos, used WHERE id >= 6000;
INSERT INTO matches (sighting_id, rank, individual_id, catalogue_photo_id, pose_id, score,
    keypoints)
SELECT i, key + 1, 6000 + (seal + value) % {known},
    6000 + (seal + value) % {known} + side * {known}, i,
    iif(value OR seal >= {known}, 0.1, 0.95), 20 FROM n, json_each('[0,1,2,3,4]') WHERE step = 0;
INSERT INTO decisions (id, kind, made_at, ordered_at, made_by, summary, individual_id)
SELECT i, 'identity', time || '+00:00', time || '+00:00', 'Aino', 'Made up', 6000 + seal FROM n
WHERE decided AND step = 0;
INSERT INTO proposals SELECT i, sha, matching, 'likely known', 0.9, 6000 + seal, 0.95, 1
FROM n, used WHERE decided AND step = 0;
INSERT INTO anchors (decision_id, sha256, frame, outline)
SELECT sighting, sha, 0, outline FROM n JOIN detections ON id = i WHERE decided;
COMMIT
"""


@lru_cache(2)
def features(seal, side, photo):
    return fur(2 * seal + side, photo, keypoints=300, shared=0.6).to_bytes()


def grow(edge, photos, frames, period, decided):
    """With `decided`, half of the known seals' sightings are confirmed."""
    edge("demo", "--output", edge.data.parent)
    sizes = {"known": KNOWN, "seals": KNOWN + STRANGERS, "frames": frames, "period": period}
    with closing(sqlite3.connect(edge.data / "edge.db", isolation_level=None)) as connection:
        connection.create_function("checksum", 1, lambda i: hashlib.sha256(b"%d" % i).hexdigest())
        connection.create_function("features", 3, features)
        connection.create_function("fingerprint", 3, lambda *key: zlib.crc32(features(*key)))
        connection.executescript(GROW.format(photos=photos, decided=int(decided), **sizes))
    with open_workspace(Config(data=edge.data)) as workspace, workspace.store.writing():
        store = workspace.store
        apply_decisions(store, store.column("SELECT sha256 FROM anchors"))
        sightings.sum_up(store, store.column("SELECT id FROM sightings"))
        # As if all had been matched, but for the last, which has the indexes built.
        revision = store.meta("catalogue_revision")
        store.change("UPDATE sightings SET matched_revision = ?", [revision])
        last = "SELECT max(id) FROM sightings WHERE needs_decision"
        store.change(f"UPDATE sightings SET matched_revision = -1 WHERE id = ({last})")
        assert not descriptions.count_undescribed(store, store.meta("describe_method"))
    edge("retry")
