"""Counts that status, metrics and pages show."""

import os
from collections import Counter

from edge.store.database import Row, Store


def files_by_state(store: Store, number: int) -> Counter[str]:
    """A damaged photo is in the archive, but counts as failed."""
    query = "SELECT state, count(*) FROM files WHERE import_id = ? GROUP BY state"
    states = Counter(dict(store.db.execute(query, [number]).fetchall()))
    damaged = store.value(
        """SELECT count(*) FROM photos CROSS JOIN files USING (sha256)
        WHERE status = 'failed' AND photos.import_id = ?1 AND files.import_id = ?1
        AND state = 'stored'""",
        [number],
    )
    states.update(stored=-damaged, failed=damaged)
    return states


def photos_of_import(store: Store, number: int) -> Row:
    return store.rows(
        """SELECT count(*) AS photos, count(*) FILTER (WHERE status = 'waiting') AS waiting,
            count(*) FILTER (WHERE status = 'unusable') AS unusable,
            count(*) FILTER (WHERE seal_count > 0) AS with_seals, coalesce(sum(seal_count),
            0) AS seals
        FROM photos WHERE import_id = ?""",
        [number],
    )[0]


def clock_flags(store: Store, number: int) -> list[Row]:
    return store.rows(
        """SELECT clock_flag AS flag, count(*) AS photos, min(source_path) AS first,
        max(source_path) AS last
        FROM photos WHERE import_id = ? AND clock_flag IS NOT NULL GROUP BY clock_flag""",
        [number],
    )


def troubles(store: Store, number: int) -> list[tuple[str, str]]:
    """Each file that failed or is held up, within its import, and why."""
    rows = store.db.execute(
        """SELECT path, reason FROM files
        WHERE import_id = ?1 AND state IN ('failed', 'waiting') AND reason IS NOT NULL
        UNION SELECT path, photos.reason FROM photos CROSS JOIN files USING (sha256)
        WHERE status = 'failed' AND files.import_id = ?1 ORDER BY 1""",
        [number],
    )
    return [(os.fsdecode(path), reason) for path, reason in rows]


def not_analysed(store: Store, number: int) -> list[str]:
    query = "SELECT path FROM files WHERE import_id = ? AND kind = 'other' AND sha256 IS NOT NULL"
    return [os.fsdecode(path) for path in store.column(query, [number])]


def uncopied_files(store: Store, number: int) -> int:
    query = "SELECT count(*) FROM files WHERE import_id = ? AND state = 'failed'"
    return int(store.value(query, [number]))


def archived_copies(store: Store, number: int) -> list[tuple[str, bytes, int, bool]]:
    """Each copy's checksum, where it should be, and its size."""
    query = """SELECT sha256, originals.path, originals.size, damaged FROM files
    JOIN originals USING (sha256)
        WHERE import_id = ?"""
    return store.db.execute(query, [number]).fetchall()


def photos_by_status(store: Store) -> Counter[str]:
    query = "SELECT status, sum(photos) FROM hourly_totals GROUP BY status"
    return Counter(dict(store.db.execute(query).fetchall()))


def stations(store: Store) -> list[Row]:
    """`station` is empty for photos that are unassigned."""
    return store.rows(
        """SELECT station, sum(photos) AS photos, sum(photos * (seal_count > 0)) AS with_seals,
            sum(photos * seal_count) AS seals, max(seal_count) AS most_seals,
            substr(min(nullif(hour, '')), 1, 10) AS first_day, substr(max(nullif(hour, '')), 1,
            10) AS last_day
        FROM hourly_totals GROUP BY station ORDER BY station"""
    )


def catalogue_size(store: Store) -> Row:
    return store.rows(
        """SELECT count(DISTINCT individual_id) AS individuals, count(*) AS photos
        FROM catalogue_photos"""
    )[0]


def sightings_by_verdict(store: Store) -> Counter[str]:
    query = (
        "SELECT iif(review = 'pending', coalesce(verdict, 'waiting'), 'reviewed'), count(*) FROM"
        " sightings GROUP BY 1"
    )
    return Counter(dict(store.db.execute(query).fetchall()))


def best_candidates(store: Store, imports: list[int], most: int) -> list[Row]:
    """One row for each sighting in these imports, by its first photo."""
    return store.rows(
        f"""SELECT min(source_path) AS source_path, seals.station, seals.taken_at,
        count(*) AS frames,
            verdict, reason, best_candidate, candidate_score, provisional
        FROM seals WHERE photo_id IN (SELECT id FROM photos WHERE seal_count > 0
            AND import_id IN ({", ".join("?" * len(imports))}))
        GROUP BY sighting_id ORDER BY 1 LIMIT ?""",
        [*imports, most],
    )


def pending_by_station(store: Store) -> list[Row]:
    return store.rows(
        """SELECT coalesce(station, '') AS station, verdict, count(*) AS sightings FROM sightings
        WHERE review = 'pending' AND verdict IS NOT NULL GROUP BY 1, 2"""
    )


def archived_lately(store: Store, days: int) -> tuple[int, float]:
    """Bytes copied in the last so many days, and the days since the first of those imports."""
    row = store.db.execute(
        """SELECT total(size), julianday() - min(julianday(started_at)) FROM imports
        JOIN files ON import_id = imports.id AND state = 'stored'
        WHERE NOT in_place AND julianday(started_at) > julianday() - ?""",
        [days],
    ).fetchone()
    return int(row[0]), row[1] or 0


def filed_elsewhere(store: Store, number: int) -> list[Row]:
    """Earlier imports that hold this one's photos under another station."""
    return store.rows(
        """SELECT photos.import_id AS import, station, count(*) AS photos
        FROM files CROSS JOIN photos USING (sha256)
        WHERE files.import_id = ?1 AND state = 'duplicate'
        AND coalesce(station, '') != (SELECT station FROM imports WHERE id = ?1) GROUP BY 1""",
        [number],
    )
