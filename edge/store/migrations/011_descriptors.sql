-- Descriptors of schema 1 came without a grade, so the queue makes them again.
CREATE TABLE catalogue_descriptions (
    photo_id INTEGER NOT NULL REFERENCES catalogue_photos ON DELETE CASCADE,
    method_id INTEGER NOT NULL REFERENCES methods,
    -- Whether it has been matched against the waiting sightings.
    announced INTEGER NOT NULL DEFAULT 0,
    declined TEXT,
    fingerprint INTEGER,
    features BLOB,
    PRIMARY KEY (photo_id, method_id)
);
CREATE INDEX descriptions_by_method ON catalogue_descriptions (method_id, announced, photo_id, fingerprint);
DROP INDEX catalogue_by_method;
ALTER TABLE catalogue_photos DROP COLUMN features;
ALTER TABLE catalogue_photos DROP COLUMN declined;
ALTER TABLE catalogue_photos DROP COLUMN method_id;

-- The long column goes last, so that the others are read without it.
ALTER TABLE poses DROP COLUMN features;
ALTER TABLE poses ADD COLUMN flaw TEXT;
ALTER TABLE poses ADD COLUMN fingerprint INTEGER;
ALTER TABLE poses ADD COLUMN features BLOB;
CREATE INDEX poses_with_features ON poses (chosen, sighting_id, method_id, fingerprint)
    WHERE fingerprint IS NOT NULL;
UPDATE poses SET method_id = NULL;
UPDATE sightings SET matched_revision = -1;
DELETE FROM meta WHERE key = 'match_method';
