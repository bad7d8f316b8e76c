"""Counts that status, metrics and pages show."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from edge.store.database import Store
from edge.store.imports import VANISHED, Import
from edge.text import storable


@dataclass(frozen=True)
class Shortfall:
    """How many of an import's files are not accounted for."""

    not_copied: int = 0
    to_confirm: int = 0  # copied during an earlier insertion, and not read since
    failed: int = 0  # of both those, the files whose copying met an error
    gone: int = 0  # of the first, the files that are no longer on the card


@dataclass(frozen=True)
class PhotoTally:
    photos: int
    waiting: int
    unusable: int
    with_seals: int
    seals: int


@dataclass(frozen=True)
class ClockFlag:
    flag: str
    photos: int
    first: str
    last: str


@dataclass(frozen=True)
class Trouble:
    file: str  # within its import
    reason: str
    archived: bool


@dataclass(frozen=True)
class FiledElsewhere:
    import_id: int
    station: str | None
    photos: int
    moved_by: int  # the import to assign, so that as few other photos as possible move too


@dataclass(frozen=True)
class StationTally:
    station: str  # empty for the unassigned
    photos: int
    with_seals: int
    seals: int
    most_seals: int
    first_day: str | None
    last_day: str | None


@dataclass(frozen=True)
class CatalogueSize:
    individuals: int
    photos: int


@dataclass(frozen=True)
class BestCandidate:
    source_path: str
    taken_at: str | None
    frames: int
    verdict: str | None
    reason: str | None
    best_candidate: str | None
    candidate_score: float | None
    provisional: str | None


class ArchivedCopy(NamedTuple):
    sha256: str
    path: bytes
    size: int
    damaged: bool


def shortfall(store: Store, source: Import) -> Shortfall:
    if source.copied_at:
        return Shortfall(source.unsettled)
    return store.records(
        Shortfall,
        """SELECT count(*) - count(sha256) + ? AS not_copied, count(sha256) AS to_confirm,
            count(*) FILTER (WHERE state = 'failed') AS failed,
            count(*) FILTER (WHERE sha256 IS NULL AND reason = ?) AS gone
        FROM files WHERE import_id = ? AND state IN ('waiting', 'failed')""",
        [source.unsettled, VANISHED, source.id],
    )[0]


def damaged_copies(store: Store) -> Counter[int]:
    """By import."""
    query = """SELECT import_id, count(DISTINCT sha256) FROM originals CROSS JOIN files
        USING (sha256) WHERE damaged GROUP BY import_id"""
    return Counter(dict(store.db.execute(query).fetchall()))


def outcome_of(store: Store, sha256: str) -> str | None:
    outcome: str | None = store.value("SELECT status FROM photos WHERE sha256 = ?", [sha256])
    return outcome


def files_by_state(store: Store, import_id: int) -> Counter[str]:
    """A damaged photo is in the archive, but counts as failed."""
    query = "SELECT state, count(*) FROM files WHERE import_id = ? GROUP BY state"
    states = Counter(dict(store.db.execute(query, [import_id]).fetchall()))
    damaged = store.value(
        """SELECT count(*) FROM photos CROSS JOIN files USING (sha256)
        WHERE status = 'failed' AND photos.import_id = ?1 AND files.import_id = ?1
        AND state = 'stored'""",
        [import_id],
    )
    states.update(stored=-damaged, failed=damaged)
    return states


def photos_of_import(store: Store, import_id: int) -> PhotoTally:
    return store.records(
        PhotoTally,
        """SELECT count(*) AS photos, count(*) FILTER (WHERE status = 'waiting') AS waiting,
            count(*) FILTER (WHERE status = 'unusable') AS unusable,
            count(*) FILTER (WHERE seal_count > 0) AS with_seals, coalesce(sum(seal_count),
            0) AS seals
        FROM photos WHERE import_id = ?""",
        [import_id],
    )[0]


def clock_flags(store: Store, import_id: int) -> list[ClockFlag]:
    return store.records(
        ClockFlag,
        """SELECT clock_flag AS flag, count(*) AS photos, min(source_path) AS first,
        max(source_path) AS last
        FROM photos WHERE import_id = ? AND clock_flag IS NOT NULL GROUP BY clock_flag""",
        [import_id],
    )


def troubles(store: Store, import_id: int) -> list[Trouble]:
    """Each file that could not be copied, or was copied but cannot be analysed."""
    rows = store.db.execute(
        """SELECT path, reason, 0 FROM files
        WHERE import_id = ?1 AND state IN ('failed', 'waiting') AND reason IS NOT NULL
        UNION SELECT path, photos.reason, 1 FROM photos CROSS JOIN files USING (sha256)
        WHERE status = 'failed' AND files.import_id = ?1
        AND state IN ('stored', 'duplicate') ORDER BY 1""",
        [import_id],
    )
    return [
        Trouble(storable(os.fsdecode(path)), why, bool(archived)) for path, why, archived in rows
    ]


def not_analysed(store: Store, import_id: int) -> list[str]:
    query = "SELECT path FROM files WHERE import_id = ? AND kind = 'other' AND sha256 IS NOT NULL"
    return [os.fsdecode(path) for path in store.column(query, [import_id])]


def archived_copies(store: Store, import_id: int) -> list[ArchivedCopy]:
    query = """SELECT sha256, originals.path, originals.size, damaged
        FROM files JOIN originals USING (sha256) WHERE import_id = ?"""
    return store.records(ArchivedCopy, query, [import_id])


def photos_by_status(store: Store) -> Counter[str]:
    query = "SELECT status, sum(photos) FROM hourly_totals GROUP BY status"
    return Counter(dict(store.db.execute(query).fetchall()))


def stations(store: Store) -> list[StationTally]:
    return store.records(
        StationTally,
        """SELECT station, sum(photos) AS photos, sum(photos * (seal_count > 0)) AS with_seals,
            sum(photos * seal_count) AS seals, max(seal_count) AS most_seals,
            substr(min(nullif(hour, '')), 1, 10) AS first_day, substr(max(nullif(hour, '')), 1,
            10) AS last_day
        FROM hourly_totals GROUP BY station ORDER BY station""",
    )


def catalogue_size(store: Store) -> CatalogueSize:
    return store.records(
        CatalogueSize,
        """SELECT count(*) AS individuals, (SELECT count(*) FROM catalogue_photos) AS photos
        FROM individuals WHERE provisional = 0 AND name_key IS NOT NULL""",
    )[0]


def sightings_by_verdict(store: Store) -> Counter[str]:
    query = """SELECT CASE review WHEN 'pending' THEN coalesce(verdict, 'waiting')
        WHEN 'not a seal' THEN 'dismissed' ELSE 'reviewed' END, count(*)
        FROM sightings GROUP BY 1"""
    return Counter(dict(store.db.execute(query).fetchall()))


def best_candidates(store: Store, imports: list[int], most: int) -> list[BestCandidate]:
    """One row for each sighting in these imports, by its first photo."""
    return store.records(
        BestCandidate,
        f"""SELECT min(source_path) AS source_path,
            (SELECT trusted_at FROM photos WHERE id = photo_id) AS taken_at,
            count(*) AS frames,
            verdict, reason, best_candidate, candidate_score, provisional
        FROM seals WHERE photo_id IN (SELECT id FROM photos WHERE seal_count > 0
            AND import_id IN ({", ".join("?" * len(imports))}))
        GROUP BY sighting_id ORDER BY 1 LIMIT ?""",
        [*imports, most],
    )


def pending_by_station(store: Store) -> list[tuple[str, str, int]]:
    """Each station and verdict, with its number of sightings."""
    query = """SELECT coalesce(station, '') AS station, verdict, count(*) FROM sightings
        WHERE review = 'pending' AND verdict IS NOT NULL GROUP BY 1, 2"""
    return store.db.execute(query).fetchall()


def archived_lately(store: Store, days: int) -> tuple[int, float]:
    """Bytes copied in the last so many days, and the days since the first of those imports."""
    row = store.db.execute(
        """SELECT total(size), julianday() - min(julianday(started_at)) FROM imports
        JOIN files ON import_id = imports.id AND state = 'stored'
        WHERE NOT in_place AND julianday(started_at) > julianday() - ?""",
        [days],
    ).fetchone()
    return int(row[0]), row[1] or 0


def filed_elsewhere(store: Store, import_id: int) -> list[FiledElsewhere]:
    """Earlier imports that hold this one's photos under another station."""
    return store.records(
        FiledElsewhere,
        """SELECT photos.import_id, station, count(*) AS photos, iif(
            count(*) < (SELECT count(*) FROM photos AS its WHERE its.import_id = photos.import_id)
            AND NOT EXISTS (SELECT 1 FROM photos WHERE import_id = ?1), ?1, photos.import_id
        ) AS moved_by
        FROM files CROSS JOIN photos USING (sha256)
        WHERE files.import_id = ?1 AND state = 'duplicate'
        AND coalesce(station, '') != (SELECT station FROM imports WHERE id = ?1) GROUP BY 1""",
        [import_id],
    )
