-- store/staleness.py has these rules.
DROP TRIGGER pose_removed;
DROP TRIGGER pose_moved;
DROP TRIGGER match_removed;
DROP TRIGGER catalogue_grown;
DROP TRIGGER catalogue_changed;
DROP TRIGGER catalogue_shrunk;

ALTER TABLE rulings RENAME TO effective_decisions;
ALTER TABLE regions RENAME TO anchors;
ALTER TABLE spots RENAME TO static_objects;
ALTER TABLE static_objects RENAME camera TO deployment;
ALTER TABLE static_objects RENAME looks TO thumbnails;
ALTER TABLE poses RENAME spot_id TO static_object_id;
ALTER TABLE poses RENAME look TO thumbnail;
DROP INDEX spots_recurring;
CREATE INDEX static_objects_recurring ON static_objects (id) WHERE last_day > first_day;

-- The view keeps its documented column `spots`.
DROP VIEW candidates;
ALTER TABLE matches RENAME spots TO keypoints;
CREATE VIEW candidates AS
SELECT detections.id AS detection_id, matches.rank, individuals.name AS individual, matches.score,
    matches.keypoints AS spots, sightings.verdict, individuals.provisional, sightings.id AS sighting_id,
    matches.catalogue_photo_id, catalogue_photos.source_path AS catalogue_photo
FROM detections JOIN poses ON poses.id = detections.pose_id
JOIN sightings ON sightings.id = poses.sighting_id JOIN matches ON matches.sighting_id = sightings.id
JOIN individuals ON individuals.id = matches.individual_id
LEFT JOIN catalogue_photos ON catalogue_photos.id = matches.catalogue_photo_id;
