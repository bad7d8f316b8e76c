-- An individual's details are decisions: 'record' from a lab's table, 'biography' by a person.
INSERT INTO decisions (uid, kind, made_at, ordered_at, made_by, summary, individual_id, value)
SELECT uid || '/record', 'record', strftime('%Y-%m-%dT%H:%M:%S+00:00'),
    '2000-01-01T00:00:00.000000+00:00', 'edge enroll', name || ': sex and birth year, as enrolled',
    id, json_patch('{}', json_object('sex', nullif(sex, 'unknown'), 'birth_year', '' || birth_year))
FROM individuals WHERE sex != 'unknown' OR birth_year;

-- A person's edit outranks any table, so that enrolling an old table again cannot take it back.
CREATE VIEW individual_details AS
SELECT individual_id, field, value, edited_by FROM (
    SELECT individual_id, key AS field, detail.value,
        iif(kind = 'biography', made_by, NULL) AS edited_by,
        row_number() OVER (PARTITION BY individual_id, key
            ORDER BY kind = 'biography' DESC, ordered_at DESC, uid) AS place
    FROM decisions, json_each(decisions.value) AS detail
    WHERE kind IN ('record', 'biography') AND undone_at IS NULL
) WHERE place = 1;

-- `sex` and `birth_year` follow from the decisions, for queries over many detections.
CREATE TRIGGER details_given AFTER INSERT ON decisions WHEN new.kind IN ('record', 'biography') BEGIN
    UPDATE decisions SET undone_at = undone_at WHERE id = new.id;
END;
CREATE TRIGGER details_changed AFTER UPDATE OF undone_at ON decisions
WHEN new.kind IN ('record', 'biography') BEGIN
    UPDATE individuals SET (sex, birth_year) = (
        SELECT max(iif(field = 'sex', value, NULL)), max(iif(field = 'birth_year', value, NULL))
        FROM individual_details WHERE individual_id = new.individual_id AND value != ''
    ) WHERE id = new.individual_id;
END;

CREATE INDEX individuals_merged ON individuals (same_as) WHERE same_as IS NOT NULL;
ALTER TABLE encounters ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
