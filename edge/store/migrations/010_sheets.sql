-- The decisions that one action makes share a batch, by which they are undone together. A page
-- chooses the batch, so that an action which is sent twice is applied once.
ALTER TABLE decisions ADD COLUMN batch TEXT;
CREATE INDEX decisions_by_batch ON decisions (batch);

-- Sightings that a person has unticked on a sheet. `proposal` is an individual, or 0 for a false seal.
CREATE TABLE unticked (
    sighting_id INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE,
    proposal INTEGER NOT NULL,
    batch TEXT,
    PRIMARY KEY (sighting_id, proposal)
) WITHOUT ROWID;
