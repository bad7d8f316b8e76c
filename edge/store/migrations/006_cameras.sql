-- Whether a person gave the station. Schema 1 knew that only of imports that were corrected.
ALTER TABLE imports ADD COLUMN station_declared INTEGER NOT NULL DEFAULT 0;
UPDATE imports SET station_declared = 1
WHERE station IS NOT NULL AND id IN (SELECT import_id FROM corrections);
ALTER TABLE imports ADD COLUMN question TEXT;
ALTER TABLE imports ADD COLUMN scenes_settled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

-- From 1 for the stretches of a card that seem to come from different cameras. Otherwise 0.
ALTER TABLE photos ADD COLUMN scene INTEGER NOT NULL DEFAULT 0;
CREATE INDEX photos_kept_apart ON photos (import_id) WHERE scene > 0;

CREATE TABLE withdrawn_photos (
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    sha256 TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    row TEXT NOT NULL, -- its row of `photos`, as JSON
    PRIMARY KEY (import_id, sha256)
);
CREATE INDEX withdrawn_by_photo ON withdrawn_photos (sha256);
