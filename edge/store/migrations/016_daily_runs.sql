-- A run was six hours of one camera, and is now a day. Its name loses the hour.
UPDATE photos SET run = replace(
    run,
    substr(taken_at, 1, 11) || printf('%02d', substr(taken_at, 12, 2) / 6 * 6),
    substr(taken_at, 1, 10)
) WHERE run IS NOT NULL;
