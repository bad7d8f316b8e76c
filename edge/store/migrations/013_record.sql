-- What was proposed for a sighting at the moment that a person first named it. Its candidates of
-- today cannot tell that, since the catalogue has grown by its own frames and by later ones.
CREATE TABLE proposals (
    decision_id INTEGER PRIMARY KEY REFERENCES decisions,
    sighting_uid TEXT NOT NULL,
    method_id INTEGER NOT NULL REFERENCES methods,
    verdict TEXT NOT NULL,
    grade REAL NOT NULL,
    candidate_id INTEGER REFERENCES individuals,  -- the first of the catalogue's
    score REAL NOT NULL,
    was_known INTEGER NOT NULL  -- whether the catalogue had the individual that the person chose
);

-- The order of the checksums is the order of the random samples.
CREATE INDEX photos_to_sample ON photos (method_id, model_count, import_id, substr(sha256, 1, 8))
WHERE kind = 'photo' AND seal_count IS NOT NULL;
