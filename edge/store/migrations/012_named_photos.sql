-- Each photo that a lab has put a name to. It has a row in catalogue_photos while it is known which
-- of its seals the name is meant for, and no person has removed it.
CREATE TABLE named_photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL REFERENCES originals,
    individual_id INTEGER NOT NULL REFERENCES individuals,
    source_path TEXT NOT NULL,
    frame INTEGER NOT NULL,
    view TEXT NOT NULL,
    taken_at TEXT,
    year INTEGER,
    place TEXT,
    batch INTEGER NOT NULL DEFAULT 0,
    -- This follows from `chosen` and the decisions.
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('enrolled', 'waiting', 'removed')),
    reason TEXT,
    -- The outline that enrolment chose, and a list of all that it had to choose from.
    chosen TEXT,
    seals TEXT NOT NULL,
    UNIQUE (sha256, individual_id)
);
CREATE INDEX named_by_individual ON named_photos (individual_id);
CREATE INDEX named_by_state ON named_photos (state);
INSERT OR IGNORE INTO named_photos
    (sha256, individual_id, source_path, frame, view, taken_at, place, state, chosen, seals)
SELECT sha256, enrolled_as, source_path, frame, view, taken_at, place, 'enrolled', outline,
    '[' || outline || ']' FROM catalogue_photos WHERE enrolled_as IS NOT NULL ORDER BY id;

-- How well a catalogue photo matches the rest of its individual's, and the best of any other's.
CREATE TABLE catalogue_checks (
    photo_id INTEGER PRIMARY KEY REFERENCES catalogue_photos ON DELETE CASCADE,
    individual_id INTEGER NOT NULL,
    own_photo_id INTEGER REFERENCES catalogue_photos ON DELETE CASCADE,
    own_score REAL NOT NULL,
    other_photo_id INTEGER REFERENCES catalogue_photos ON DELETE CASCADE,
    other_score REAL NOT NULL,
    keypoints INTEGER NOT NULL,
    added_later INTEGER NOT NULL
);
CREATE INDEX checks_by_own_photo ON catalogue_checks (own_photo_id);
CREATE INDEX checks_by_other_photo ON catalogue_checks (other_photo_id);
