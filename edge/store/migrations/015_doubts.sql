-- The refit that takes an outline for false, even if a person's decision goes before it. A refit's
-- record must not lose the mistakes that people have put right.
ALTER TABLE effective_decisions ADD COLUMN doubted_by INTEGER REFERENCES refits;
UPDATE effective_decisions SET doubted_by = refit_id WHERE refit_id IS NOT NULL;
CREATE INDEX effective_by_doubt ON effective_decisions (doubted_by) WHERE doubted_by IS NOT NULL;
