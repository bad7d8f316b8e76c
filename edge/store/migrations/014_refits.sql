-- See edge/learn/features.py. Only `judge` is set for a pose that no refit may dismiss.
CREATE TABLE judge_features (
    pose_id INTEGER PRIMARY KEY REFERENCES poses ON DELETE CASCADE,
    judge TEXT NOT NULL,
    margin REAL,
    embedding BLOB,
    appearance BLOB
);

-- The one that has not ended is in use.
CREATE TABLE refits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL,
    judge TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    made_by TEXT NOT NULL,
    ended_at TEXT,
    ended_by TEXT,
    summary TEXT NOT NULL,
    model BLOB NOT NULL
);

-- Set, in place of `decision_id`, for an outline that a refit has dismissed.
ALTER TABLE effective_decisions ADD COLUMN refit_id INTEGER REFERENCES refits;
CREATE INDEX effective_by_refit ON effective_decisions (refit_id) WHERE refit_id IS NOT NULL;
