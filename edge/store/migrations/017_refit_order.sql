-- The refit that undoing this one brings back, and the batch of what else was learned with it.
ALTER TABLE refits ADD COLUMN replaced_id INTEGER REFERENCES refits;
ALTER TABLE refits ADD COLUMN batch TEXT;
