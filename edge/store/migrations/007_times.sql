-- The one rule for doubt: charts, tables and dashboards read this column, and not `taken_at`.
ALTER TABLE photos ADD COLUMN trusted_at TEXT
    AS (iif(clock_flag IS NULL OR clock_flag = 'later than the system clock', taken_at, NULL));
ALTER TABLE photos ADD COLUMN container_time TEXT;
ALTER TABLE photos ADD COLUMN banner TEXT;
ALTER TABLE photos ADD COLUMN undated_reason TEXT;
-- What is still to be done for its time: read its 'header', read its 'banner', or 'settle' it.
ALTER TABLE photos ADD COLUMN time_work TEXT;
CREATE INDEX photos_to_date ON photos (time_work, import_id) WHERE time_work IS NOT NULL;
-- Schema 1 read fewer headers, and doubted some sound times.
UPDATE photos SET time_work = iif(raw_taken_at IS NULL, 'header', 'settle')
WHERE raw_taken_at IS NULL OR clock_flag IS NOT NULL;

ALTER TABLE photos ADD COLUMN raw_latitude REAL;
ALTER TABLE photos ADD COLUMN raw_longitude REAL;
UPDATE photos SET raw_latitude = latitude, raw_longitude = longitude WHERE latitude IS NOT NULL;
ALTER TABLE photos ADD COLUMN place_name TEXT;
ALTER TABLE photos ADD COLUMN photographer TEXT;

DROP TRIGGER photo_added;
DROP TRIGGER photo_changed;
DROP TRIGGER photo_removed;
CREATE TRIGGER photo_added AFTER INSERT ON photos BEGIN
    INSERT INTO hourly_change VALUES (new.station, new.trusted_at, new.status, new.seal_count, 1);
END;
CREATE TRIGGER photo_changed AFTER UPDATE OF station, taken_at, clock_flag, status, seal_count
ON photos BEGIN
    INSERT INTO hourly_change VALUES (old.station, old.trusted_at, old.status, old.seal_count, -1),
        (new.station, new.trusted_at, new.status, new.seal_count, 1);
END;
CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN
    INSERT INTO hourly_change VALUES (old.station, old.trusted_at, old.status, old.seal_count, -1);
END;
INSERT INTO hourly_change
SELECT station, iif(sign = 1, NULL, taken_at), status, seal_count, sign
FROM photos, (SELECT -1 AS sign UNION SELECT 1) WHERE taken_at IS NOT trusted_at;
UPDATE sightings SET (first_at, last_at) = (
    SELECT min(trusted_at), max(trusted_at) FROM poses JOIN detections ON pose_id = poses.id
    JOIN photos ON photos.id = photo_id WHERE sighting_id = sightings.id);
UPDATE catalogue_photos SET taken_at = NULL
WHERE enrolled_as IS NULL AND sha256 IN (SELECT sha256 FROM photos WHERE trusted_at IS NULL);

-- Schema 1 archived HEIC photos without analysing them. A path is text only if it is surely UTF-8.
UPDATE files SET kind = 'photo' WHERE kind = 'other' AND sha256 IS NOT NULL
    AND lower(CAST(path AS TEXT)) GLOB '*.hei[cf]' AND '/' || CAST(path AS TEXT) NOT GLOB '*/[.$@]*';
INSERT INTO photos (sha256, source_path, import_id, station, kind, time_work)
SELECT sha256, iif(full_path GLOB '*[^ -~]*', sha256 || '.heic', full_path), min(id), station,
    'photo', 'header'
FROM (SELECT sha256, id, station, CAST(source AS TEXT) || '/' || CAST(path AS TEXT) AS full_path
    FROM files JOIN imports ON id = import_id WHERE files.kind = 'photo' AND sha256 IS NOT NULL)
WHERE lower(full_path) GLOB '*.hei[cf]' GROUP BY sha256;

-- Another file with the same picture as a photo, and other metadata.
CREATE TABLE photo_versions (
    sha256 TEXT PRIMARY KEY REFERENCES originals ON DELETE CASCADE,
    photo_sha256 TEXT NOT NULL
) WITHOUT ROWID;
ALTER TABLE photos ADD COLUMN picture_key TEXT;
CREATE INDEX photos_by_picture ON photos (picture_key) WHERE picture_key != '';
CREATE INDEX photos_unkeyed ON photos (raw_taken_at) WHERE picture_key IS NULL;

-- The code lists the kinds of decision. Replacing the column is how SQLite drops its CHECK.
DROP INDEX decisions_by_kind;
DROP INDEX decisions_by_individual;
ALTER TABLE decisions ADD COLUMN any_kind TEXT NOT NULL DEFAULT '';
UPDATE decisions SET any_kind = kind;
ALTER TABLE decisions DROP COLUMN kind;
ALTER TABLE decisions RENAME any_kind TO kind;
CREATE INDEX decisions_by_kind ON decisions (kind, undone_at);
CREATE INDEX decisions_by_individual ON decisions (individual_id, kind, undone_at);

-- The photos that a decision of the kind 'clock' or 'details' applies to.
CREATE TABLE corrected_photos (
    sha256 TEXT NOT NULL,
    decision_id INTEGER NOT NULL REFERENCES decisions,
    PRIMARY KEY (sha256, decision_id)
) WITHOUT ROWID;
CREATE INDEX corrected_by_decision ON corrected_photos (decision_id);

-- Each shift of schema 1 becomes a decision, which is the same on every machine that has the shift.
CREATE TEMP TABLE shifted AS
SELECT sha256, import_id, clock_shift, uid || '/' || clock_shift || '/' || marks AS uid,
    substr(started_at, 1, 19) || printf('.%06d+00:00', marks) AS made_at
FROM photos JOIN (
    SELECT *, (SELECT count(*) FROM corrections WHERE import_id = imports.id) AS marks FROM imports
) AS source ON source.id = import_id WHERE clock_shift != 0;
INSERT INTO decisions (uid, kind, made_at, ordered_at, made_by, summary, value)
SELECT uid, 'clock', made_at, made_at, 'edge shift-clock',
    printf('Import %d: the camera''s time %+ds, photos: %d', import_id, clock_shift, count(*)),
    json_object('shift', clock_shift)
FROM shifted GROUP BY uid;
INSERT INTO corrected_photos SELECT sha256, id FROM shifted JOIN decisions USING (uid);
DROP TABLE shifted;
