-- JSON: the first and last moment of each period in which the camera did not work.
ALTER TABLE deployments ADD COLUMN failures TEXT NOT NULL DEFAULT '[]';
