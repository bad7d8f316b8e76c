ALTER TABLE poses ADD COLUMN grade REAL;
ALTER TABLE poses ADD COLUMN body_view TEXT NOT NULL DEFAULT 'unknown';

-- The model's word on a sighting: NULL or 'unknown' until it has been matched.
ALTER TABLE sightings ADD COLUMN grade REAL;
ALTER TABLE sightings ADD COLUMN quality TEXT CHECK (quality IN ('good', 'fair', 'unidentifiable'));
ALTER TABLE sightings ADD COLUMN proposed_view TEXT NOT NULL DEFAULT 'unknown';

ALTER TABLE sightings ADD COLUMN undecided_frames INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sightings ADD COLUMN needs_decision INTEGER
    GENERATED ALWAYS AS (undecided_frames > 0 AND quality IS NOT 'unidentifiable');
UPDATE sightings SET (undecided_frames, review) = (
    SELECT count(*) - count(review), iif(count(individual_id), 'confirmed', sightings.review)
    FROM poses JOIN detections ON pose_id = poses.id
    LEFT JOIN effective_decisions ON detection_id = detections.id WHERE sighting_id = sightings.id);
CREATE INDEX sightings_to_decide ON sightings (needs_decision, id, matched_revision);
