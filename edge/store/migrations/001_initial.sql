-- docs/database.md explains each table. Paths are BLOBs, since a file name need not be UTF-8.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('folder_id', lower(hex(randomblob(16)))), ('catalogue_revision', 0);

CREATE TABLE methods (
    id INTEGER PRIMARY KEY,
    stage TEXT NOT NULL,
    model TEXT NOT NULL,
    settings TEXT NOT NULL,
    UNIQUE (stage, model, settings)
);

CREATE TABLE deployments (
    id INTEGER PRIMARY KEY,
    station TEXT NOT NULL,
    starts TEXT,
    ends TEXT,
    latitude REAL,
    longitude REAL,
    utc_offset TEXT,
    trigger TEXT,
    region TEXT,
    tiles INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX deployments_by_station ON deployments (station);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    source BLOB NOT NULL,
    station TEXT,
    kind TEXT NOT NULL CHECK (kind IN ('camera', 'survey')),
    in_place INTEGER NOT NULL,
    started_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    copied_at TEXT,
    second_copy TEXT CHECK (second_copy IN ('another disk', 'the same disk')),
    present INTEGER NOT NULL DEFAULT 1,
    unsettled INTEGER NOT NULL DEFAULT 0,
    problem TEXT
);
CREATE INDEX imports_by_source ON imports (source);

-- A mark for each change to an import's station, kind or clock. The copy of an import that has all
-- of another's marks is the newer.
CREATE TABLE corrections (
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    uid TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
    PRIMARY KEY (import_id, uid)
) WITHOUT ROWID;

CREATE TABLE originals (
    sha256 TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    path BLOB NOT NULL,
    moving_to BLOB
) WITHOUT ROWID;
CREATE INDEX originals_moving ON originals (moving_to) WHERE moving_to IS NOT NULL;

CREATE TABLE files (
    import_id INTEGER NOT NULL REFERENCES imports,
    path BLOB NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('photo', 'video', 'other', 'litter')),
    size INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'stored', 'duplicate', 'skipped', 'failed')),
    reason TEXT,
    sha256 TEXT REFERENCES originals,
    PRIMARY KEY (import_id, path)
) WITHOUT ROWID;
CREATE INDEX files_by_content ON files (sha256);
CREATE INDEX files_by_name ON files (path, size);
CREATE INDEX files_by_state ON files (import_id, state);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE REFERENCES originals,
    source_path TEXT NOT NULL,
    import_id INTEGER NOT NULL REFERENCES imports,
    station TEXT,
    kind TEXT NOT NULL CHECK (kind IN ('photo', 'video')),
    raw_taken_at TEXT,
    time_source TEXT,
    clock_shift INTEGER NOT NULL DEFAULT 0,
    taken_at TEXT,
    clock_flag TEXT,
    latitude REAL,
    longitude REAL,
    run TEXT,
    status TEXT NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'done', 'unusable', 'failed')),
    reason TEXT,
    crashes INTEGER NOT NULL DEFAULT 0,
    width INTEGER,
    height INTEGER,
    carried INTEGER NOT NULL DEFAULT 0,
    model_count INTEGER,
    seal_count INTEGER CHECK ((seal_count IS NOT NULL) = (status = 'done')),
    method_id INTEGER REFERENCES methods
);
CREATE INDEX photos_by_status ON photos (status, import_id, taken_at);
CREATE INDEX photos_waiting ON photos (id) WHERE status = 'waiting';
CREATE INDEX photos_by_import ON photos (import_id, status, seal_count);
CREATE INDEX photos_by_run ON photos (run);
CREATE INDEX photos_by_time ON photos (station, taken_at, id, seal_count);
CREATE INDEX photos_not_done ON photos (status, station, taken_at) WHERE status != 'done';
CREATE INDEX photos_with_seals ON photos (station, taken_at, id, seal_count) WHERE seal_count > 0;

-- Triggers keep these sums, so that metrics and charts never read a million photos.
CREATE TABLE hourly_totals (
    station TEXT NOT NULL,
    hour TEXT NOT NULL,
    status TEXT NOT NULL,
    seal_count INTEGER NOT NULL,
    photos INTEGER NOT NULL,
    PRIMARY KEY (station, hour, status, seal_count)
) WITHOUT ROWID;
CREATE VIEW hourly_change (station, taken_at, status, seal_count, photos) AS SELECT 0, 0, 0, 0, 0 WHERE 0;
CREATE TRIGGER apply_hourly_change INSTEAD OF INSERT ON hourly_change BEGIN
    INSERT INTO hourly_totals VALUES (
        coalesce(new.station, ''), coalesce(substr(new.taken_at, 1, 13), ''), new.status,
        coalesce(new.seal_count, 0), new.photos
    ) ON CONFLICT DO UPDATE SET photos = photos + excluded.photos;
    DELETE FROM hourly_totals WHERE photos = 0
        AND station = coalesce(new.station, '') AND hour = coalesce(substr(new.taken_at, 1, 13), '');
END;
CREATE TRIGGER photo_added AFTER INSERT ON photos BEGIN
    INSERT INTO hourly_change VALUES (new.station, new.taken_at, new.status, new.seal_count, 1);
END;
CREATE TRIGGER photo_changed AFTER UPDATE OF station, taken_at, status, seal_count ON photos BEGIN
    INSERT INTO hourly_change VALUES (old.station, old.taken_at, old.status, old.seal_count, -1),
        (new.station, new.taken_at, new.status, new.seal_count, 1);
END;
CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN
    INSERT INTO hourly_change VALUES (old.station, old.taken_at, old.status, old.seal_count, -1);
END;

CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    matched_revision INTEGER NOT NULL DEFAULT -1,
    method_id INTEGER REFERENCES methods,
    verdict TEXT CHECK (verdict IN ('likely known', 'likely new', 'cannot tell')),
    reason TEXT,
    provisional_id INTEGER REFERENCES individuals,
    -- The rest sums up its detections and their rulings.
    station TEXT,
    first_at TEXT,
    last_at TEXT,
    frames INTEGER NOT NULL DEFAULT 0,
    review TEXT NOT NULL DEFAULT 'pending'
        CHECK (review IN ('pending', 'confirmed', 'cannot tell', 'not a seal')),
    individual_id INTEGER REFERENCES individuals,
    view TEXT NOT NULL DEFAULT 'unknown'
);
CREATE INDEX sightings_by_revision ON sightings (matched_revision, review);
CREATE INDEX sightings_by_review ON sightings (review, id, matched_revision);
CREATE INDEX sightings_by_individual ON sightings (individual_id, last_at);
CREATE INDEX sightings_by_time ON sightings (station, first_at, last_at);
CREATE INDEX sightings_by_provisional ON sightings (provisional_id);

CREATE TABLE detections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    frame INTEGER NOT NULL,
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    outline TEXT NOT NULL,
    pose_id INTEGER REFERENCES poses ON DELETE SET NULL,
    -- Set for a seal that a person marked and the model does not find.
    marked_by INTEGER REFERENCES decisions
);
CREATE INDEX detections_by_photo ON detections (photo_id);
CREATE INDEX detections_by_pose ON detections (pose_id, label);

-- A seal that has not stirred from frame to frame. Its sharpest detection is described.
CREATE TABLE poses (
    id INTEGER PRIMARY KEY REFERENCES detections ON DELETE CASCADE,
    sighting_id INTEGER REFERENCES sightings,
    method_id INTEGER REFERENCES methods,
    spot_id INTEGER REFERENCES spots,
    look BLOB,
    chosen INTEGER NOT NULL DEFAULT 0,
    declined TEXT,
    features BLOB
);
CREATE INDEX poses_by_sighting ON poses (sighting_id, method_id, chosen);
CREATE INDEX poses_by_spot ON poses (spot_id, sighting_id);
CREATE INDEX poses_by_method ON poses (method_id);
CREATE TRIGGER pose_removed AFTER DELETE ON poses BEGIN
    UPDATE sightings SET matched_revision = -1 WHERE id = old.sighting_id;
    DELETE FROM sightings WHERE id = old.sighting_id
        AND NOT EXISTS (SELECT 1 FROM poses WHERE sighting_id = old.sighting_id);
END;
CREATE TRIGGER pose_moved AFTER UPDATE OF sighting_id ON poses BEGIN
    UPDATE sightings SET matched_revision = -1 WHERE id IN (old.sighting_id, new.sighting_id);
    DELETE FROM sightings WHERE id = old.sighting_id
        AND NOT EXISTS (SELECT 1 FROM poses WHERE sighting_id = old.sighting_id);
END;

-- One thing that a camera keeps seeing in one place. Over several days it is likely a stone.
CREATE TABLE spots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    camera TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    looks BLOB NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL
);
CREATE INDEX spots_by_place ON spots (camera, x);
CREATE INDEX spots_recurring ON spots (id) WHERE last_day > first_day;

-- `name`, `name_key` and `same_as` follow from the decisions. One that is merged away, or whose
-- making was undone, has no key.
CREATE TABLE individuals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    first_name TEXT NOT NULL,
    enrolled INTEGER NOT NULL DEFAULT 0,
    provisional INTEGER NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    name_key TEXT UNIQUE,
    same_as INTEGER REFERENCES individuals,
    aliases TEXT NOT NULL DEFAULT '[]',
    sex TEXT,
    birth_year INTEGER
);
CREATE INDEX individuals_by_kind ON individuals (provisional, name_key);

-- Encounters from a lab's earlier records that came without a photo.
CREATE TABLE encounters (
    individual_id INTEGER NOT NULL REFERENCES individuals,
    taken_at TEXT NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (individual_id, taken_at, place)
) WITHOUT ROWID;

-- What people decided. A row is never changed, except to undo it.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    kind TEXT NOT NULL CHECK (kind IN (
        'identity', 'not a seal', 'cannot tell', 'stone', 'missed', 'count', 'view', 'grouping',
        'rename', 'merge'
    )),
    made_at TEXT NOT NULL,
    -- The later decision wins. This is `made_at`, pushed on wherever the clock had been set back.
    ordered_at TEXT NOT NULL,
    made_by TEXT NOT NULL,
    summary TEXT NOT NULL,
    individual_id INTEGER REFERENCES individuals,
    into_id INTEGER REFERENCES individuals,
    value,
    undone_at TEXT,
    undone_by TEXT
);
CREATE INDEX decisions_by_time ON decisions (ordered_at);
CREATE INDEX decisions_by_kind ON decisions (kind, undone_at);
CREATE INDEX decisions_by_individual ON decisions (individual_id, kind, undone_at);

-- Where a decision applies. It outlives the detections that it was made on.
CREATE TABLE regions (
    decision_id INTEGER NOT NULL REFERENCES decisions,
    sha256 TEXT NOT NULL,
    frame INTEGER NOT NULL,
    outline TEXT NOT NULL,
    part INTEGER NOT NULL DEFAULT 0,
    exemplar INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX regions_by_decision ON regions (decision_id, exemplar);
CREATE INDEX regions_by_photo ON regions (sha256);

-- The decisions in force on each detection. It can always be worked out again.
CREATE TABLE rulings (
    detection_id INTEGER PRIMARY KEY REFERENCES detections ON DELETE CASCADE,
    decision_id INTEGER REFERENCES decisions,
    review TEXT,
    individual_id INTEGER REFERENCES individuals,
    view TEXT,
    grouping TEXT
);
CREATE INDEX rulings_by_decision ON rulings (decision_id);
CREATE INDEX rulings_by_individual ON rulings (individual_id);

CREATE TABLE catalogue_photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    individual_id INTEGER NOT NULL REFERENCES individuals,
    enrolled_as INTEGER REFERENCES individuals,
    sha256 TEXT NOT NULL REFERENCES originals,
    source_path TEXT NOT NULL,
    frame INTEGER NOT NULL DEFAULT 0,
    view TEXT NOT NULL CHECK (view IN ('left', 'right', 'belly', 'back', 'unknown')),
    taken_at TEXT,
    place TEXT,
    outline TEXT NOT NULL,
    method_id INTEGER REFERENCES methods,
    declined TEXT,
    features BLOB
);
CREATE INDEX catalogue_by_photo ON catalogue_photos (sha256);
CREATE INDEX catalogue_by_individual ON catalogue_photos (individual_id, view);
CREATE INDEX catalogue_by_method ON catalogue_photos (method_id, individual_id, declined);
CREATE TRIGGER catalogue_grown AFTER INSERT ON catalogue_photos BEGIN
    UPDATE meta SET value = value + 1 WHERE key = 'catalogue_revision';
END;
CREATE TRIGGER catalogue_changed AFTER UPDATE ON catalogue_photos BEGIN
    UPDATE meta SET value = value + 1 WHERE key = 'catalogue_revision';
END;
CREATE TRIGGER catalogue_shrunk AFTER DELETE ON catalogue_photos BEGIN
    UPDATE meta SET value = value + 1 WHERE key = 'catalogue_revision';
END;

-- A match rests on a catalogue photo or, for a provisional individual, on another sighting's pose.
CREATE TABLE matches (
    sighting_id INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    individual_id INTEGER NOT NULL REFERENCES individuals,
    catalogue_photo_id INTEGER REFERENCES catalogue_photos ON DELETE CASCADE,
    other_pose_id INTEGER REFERENCES poses ON DELETE CASCADE,
    pose_id INTEGER NOT NULL,
    score REAL NOT NULL,
    spots INTEGER NOT NULL,
    PRIMARY KEY (sighting_id, rank)
) WITHOUT ROWID;
CREATE INDEX matches_by_individual ON matches (individual_id, rank);
CREATE INDEX matches_by_catalogue_photo ON matches (catalogue_photo_id);
CREATE INDEX matches_by_other_pose ON matches (other_pose_id);
CREATE TRIGGER match_removed AFTER DELETE ON matches BEGIN
    UPDATE sightings SET matched_revision = -1 WHERE id = old.sighting_id;
END;

CREATE VIEW candidates AS
SELECT detections.id AS detection_id, matches.rank, individuals.name AS individual, matches.score,
    matches.spots, sightings.verdict, individuals.provisional, sightings.id AS sighting_id,
    matches.catalogue_photo_id, catalogue_photos.source_path AS catalogue_photo
FROM detections
JOIN poses ON poses.id = detections.pose_id
JOIN sightings ON sightings.id = poses.sighting_id
JOIN matches ON matches.sighting_id = sightings.id
JOIN individuals ON individuals.id = matches.individual_id
LEFT JOIN catalogue_photos ON catalogue_photos.id = matches.catalogue_photo_id;

CREATE VIEW seals AS
SELECT detections.id AS detection_id, photos.id AS photo_id, photos.source_path, photos.station,
    photos.taken_at, sightings.id AS sighting_id, coalesce(rulings.review, 'pending') AS review,
    confirmed.name AS confirmed_individual, sightings.view, sightings.verdict, sightings.reason,
    best.name AS best_candidate, matches.score AS candidate_score, stranger.name AS provisional
FROM detections
JOIN photos ON photos.id = detections.photo_id
LEFT JOIN rulings ON rulings.detection_id = detections.id
LEFT JOIN individuals AS confirmed ON confirmed.id = rulings.individual_id
LEFT JOIN poses ON poses.id = detections.pose_id
LEFT JOIN sightings ON sightings.id = poses.sighting_id
LEFT JOIN matches ON matches.sighting_id = sightings.id AND matches.rank = 1
LEFT JOIN individuals AS best ON best.id = matches.individual_id
LEFT JOIN individuals AS stranger ON stranger.id = sightings.provisional_id
WHERE detections.label = 'seal' AND rulings.review IS NOT 'not a seal';
