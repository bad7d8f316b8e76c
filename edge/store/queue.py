"""The database as a queue: which photos, poses and sightings still need work."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from edge.arrays import Floats
from edge.describe.features import Description
from edge.store.database import Row, Store
from edge.store.shapes import outline_in

MOST_IN_A_RUN = 80
UNREADABLE = "cannot be read"
# Tables whose rows are described, and where each finds its file, frame and outline.
_DESCRIBED = {
    "catalogue_photos": "catalogue_photos",
    "poses": "poses JOIN detections USING (id) JOIN photos ON photos.id = detections.photo_id",
}


@dataclass(frozen=True)
class Undescribed:
    table: str
    sha256: str
    ids: list[int]
    wanted: list[tuple[int, Floats]]


def next_run(
    store: Store, busy: Collection[int], busy_runs: Collection[str], copying: bool
) -> list[Row]:
    """The run of the oldest waiting photo, with those of its photos that are already done.

    So the result does not depend on which of them came first. While `copying`, the newest run
    may still grow, and is held back to save doing it twice.
    """
    first = store.row(
        """SELECT id, run, crashes FROM photos INDEXED BY photos_waiting WHERE status = 'waiting'
        AND id NOT IN (SELECT value FROM json_each(?)) AND (run IS NULL OR run NOT IN (
            SELECT value FROM json_each(?) UNION
            SELECT run FROM photos WHERE ? AND id = (SELECT max(id) FROM photos)
            AND run IS NOT NULL))
        ORDER BY id LIMIT 1""",
        [json.dumps(list(busy)), json.dumps(list(busy_runs)), copying],
    )
    if first is None:
        return []
    columns = "SELECT id, sha256, station, taken_at, run, status, crashes FROM photos"
    if first["run"] is None or first["crashes"]:
        return store.rows(f"{columns} WHERE id = ?", [first["id"]])
    whole = store.rows(
        f"{columns} WHERE run = ? ORDER BY taken_at, source_path, sha256", [first["run"]]
    )
    start = [row["id"] for row in whole].index(first["id"]) // MOST_IN_A_RUN * MOST_IN_A_RUN
    return [
        row
        for row in whole[start : start + MOST_IN_A_RUN]
        if row["status"] != "failed" and not row["crashes"]
    ]


def next_undescribed(store: Store, method: int, busy: Collection[str]) -> Undescribed | None:
    """All that one file still needs described. The catalogue goes first."""
    outdated = "(method IS NULL OR method < ?1 OR method > ?1)"
    for table, source in _DESCRIBED.items():
        pending = outdated.replace("method", f"{table}.method_id")
        sha256 = store.value(
            f"SELECT sha256 FROM {source} WHERE {pending} AND sha256 NOT IN (SELECT value FROM"
            " json_each(?2)) LIMIT 1",
            [method, json.dumps(list(busy))],
        )
        if sha256:
            query = (
                f"SELECT {table}.id, frame, outline FROM {source} WHERE sha256 = ?2 AND"
                f" +{table}.method_id IS NOT ?1"
            )
            rows = store.rows(query, [method, sha256])
            wanted = [(row["frame"], outline_in(row)) for row in rows]
            return Undescribed(table, sha256, [row["id"] for row in rows], wanted)
    return None


def save_descriptions(
    store: Store, job: Undescribed, method: int, descriptions: list[Description]
) -> None:
    with store.writing():
        for number, one in zip(job.ids, descriptions, strict=True):
            store.change(
                f"UPDATE {job.table} SET method_id = ?, declined = ?, features = ? WHERE id = ?",
                [method, one.declined, one.features and one.features.to_bytes(), number],
            )
            if job.table == "poses":
                store.change(
                    "UPDATE sightings SET matched_revision = -1 WHERE id = (SELECT sighting_id FROM"
                    " poses WHERE id = ?)",
                    [number],
                )


def requeue_unreadable(store: Store) -> None:
    for table in _DESCRIBED:
        store.change(f"UPDATE {table} SET method_id = NULL WHERE declined LIKE '{UNREADABLE}%'")


def count_undescribed(store: Store, method: int, table: str) -> int:
    query = (
        f"SELECT count(*) FROM {table} WHERE method_id IS NULL OR method_id < ?1 OR method_id > ?1"
    )
    return int(store.value(query, [method]))


def depths(store: Store) -> dict[str, int]:
    """How much waits at each stage, by the models that last worked on this data folder."""
    method = store.meta("describe_method") or 0
    return {
        "segment": store.value("SELECT count(*) FROM photos WHERE status = 'waiting'"),
        "describe": sum(count_undescribed(store, method, table) for table in _DESCRIBED),
        "match": store.value(
            """SELECT (SELECT count(*) FROM poses WHERE sighting_id IS NULL)
            + (SELECT count(*) FROM sightings WHERE matched_revision < 0)
            + (SELECT count(*) FROM sightings
                WHERE matched_revision BETWEEN 0 AND ? - 1 AND +review = 'pending')""",
            [store.meta("catalogue_revision")],
        ),
    }
