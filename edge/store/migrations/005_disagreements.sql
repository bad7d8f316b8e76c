-- Two decisions on one photo or name, made on two machines, each without knowledge of the other.
CREATE TABLE independent_decisions (
    first_id INTEGER NOT NULL REFERENCES decisions,
    second_id INTEGER NOT NULL REFERENCES decisions CHECK (first_id < second_id),
    reported INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (first_id, second_id)
) WITHOUT ROWID;

-- The independent decisions that contradict each other today. It can always be worked out again.
CREATE TABLE disagreements (
    sha256 TEXT NOT NULL,  -- empty for a name
    first_id INTEGER NOT NULL,
    second_id INTEGER NOT NULL,
    PRIMARY KEY (sha256, first_id, second_id)
) WITHOUT ROWID;
