-- Damage belongs to the archived copy, not to the files that were read from cards.
ALTER TABLE originals ADD COLUMN damaged INTEGER NOT NULL DEFAULT 0;
CREATE INDEX originals_damaged ON originals (sha256) WHERE damaged;
UPDATE originals SET damaged = 1 WHERE archived AND sha256 IN (
    SELECT sha256 FROM files WHERE reason = 'its copy in the archive is damaged or missing');
UPDATE files SET state = 'duplicate', reason = NULL
WHERE reason = 'its copy in the archive is damaged or missing';
UPDATE files SET state = 'stored' WHERE (import_id, path) IN (
    SELECT min(import_id), files.path FROM files JOIN originals USING (sha256) WHERE damaged
    GROUP BY sha256 HAVING NOT max(state = 'stored'));

-- A checksum taken before the copying starts, by which a card is known when it returns.
ALTER TABLE files ADD COLUMN fingerprint TEXT;
-- When a watched folder will have been still for long enough, in seconds since 1970.
ALTER TABLE imports ADD COLUMN quiet_at REAL;
ALTER TABLE imports ADD COLUMN closed_at TEXT;

-- Schema 1 wrote off a photo that vanished, if another file of its size arrived.
UPDATE files SET state = 'waiting', reason = 'not copied: it went before it could be read'
WHERE state = 'skipped' AND reason = 'it went before it was copied' AND kind != 'other';
UPDATE imports SET copied_at = iif(
    problem IS NULL AND NOT unsettled AND NOT EXISTS (
        SELECT 1 FROM files WHERE import_id = imports.id AND state IN ('waiting', 'failed')),
    coalesce(copied_at, (SELECT started_at FROM originals CROSS JOIN files USING (sha256)
        WHERE damaged AND import_id = imports.id)),
    NULL);
