-- A camera may repeat one black frame all night, so a picture is looked up with its time.
DROP INDEX photos_by_picture;
CREATE INDEX photos_by_picture
ON photos (picture_key, iif(time_source LIKE 'banner%', NULL, raw_taken_at)) WHERE picture_key != '';
