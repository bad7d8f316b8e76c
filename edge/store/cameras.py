"""Which station and which scene each photo belongs to, and photos that were withdrawn."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass

from edge.store import versions
from edge.store.database import Store
from edge.store.imports import REPLACED
from edge.store.photos import RUN, set_run
from edge.store.records import LISTED

# A file that was saved over keeps its place, and a rated copy stands for its photo.
_CARD_PHOTOS = """SELECT photos.id, photos.sha256,
        iif(files.reason IS ?2, substr(path, instr(path, x'2f') + 1), path) AS on_card, min(size),
        photos.kind, taken_at, photos.import_id, photos.station, scene,
        imports.station_declared OR photos.station IS NOT imports.station
        OR coalesce(photos.station IN (SELECT station FROM deployments), 0) AS declared
    FROM files LEFT JOIN photo_versions USING (sha256)
    CROSS JOIN photos ON photos.sha256 IN (files.sha256, photo_sha256)
    JOIN imports ON imports.id = photos.import_id
    WHERE files.import_id = ?1 AND files.kind != 'other' AND state IN ('stored', 'duplicate')
    GROUP BY on_card, photos.id ORDER BY on_card, photos.id"""


@dataclass(frozen=True)
class CardPhoto:
    """A photo on an import's card, even if an earlier import brought it first."""

    id: int
    sha256: str
    stored_path: bytes
    size: int
    kind: str
    taken_at: str | None
    import_id: int
    station: str | None
    scene: int
    declared: bool  # whether a person gave its station

    @property
    def path(self) -> str:
        return os.fsdecode(self.stored_path)

    @property
    def name(self) -> str:
        return self.path.rpartition(os.sep)[2]


@dataclass(frozen=True)
class SceneOnCard:
    """A stretch of an import's photos that may come from another camera than the rest."""

    scene: int  # from 1. A photo that is not in doubt has scene 0
    photos: int
    first: str
    last: str
    first_photo: int


def photos_on_card(store: Store, import_id: int) -> list[CardPhoto]:
    """In the order of their names."""
    rows = store.db.execute(_CARD_PHOTOS, [import_id, REPLACED])
    return [CardPhoto(*row) for row in rows]


def stills_at(store: Store, import_id: int, station: str) -> list[CardPhoto]:
    on_card = photos_on_card(store, import_id)
    return [photo for photo in on_card if photo.kind == "photo" and photo.station == station]


def imports_at(store: Store, station: str, other_than: int | None) -> list[int]:
    """Those that have, or are about to have, photos at the station. The latest comes first."""
    query = """SELECT import_id FROM photos WHERE station = ?1 AND import_id IS NOT ?2
        UNION SELECT id FROM imports WHERE station = ?1 AND id IS NOT ?2 AND copied_at IS NULL
        ORDER BY 1 DESC"""
    return store.column(query, [station, other_than])


def file_photos(
    store: Store, photo_ids: Iterable[int], station: str | None, scene: int | None = None
) -> None:
    """Without a `scene`, each keeps its own."""
    listed = json.dumps(list(photo_ids))
    query = f"UPDATE photos SET station = ?, scene = coalesce(?, scene) WHERE id IN {LISTED}"
    store.change(query, [station, scene, listed])
    store.change(f"UPDATE photos SET run = {RUN} WHERE id IN {LISTED}", [listed])


def file_import(store: Store, import_id: int, station: str | None, declared: bool) -> None:
    """For the photos that it has yet to bring."""
    query = "UPDATE imports SET station = ?, station_declared = ?, question = NULL WHERE id = ?"
    store.change(query, [station, declared, import_id])


def set_kind(store: Store, import_id: int, kind: str) -> None:
    store.change("UPDATE imports SET kind = ? WHERE id = ?", [kind, import_id])
    query = f"UPDATE photos SET run = {RUN} WHERE import_id = ?"
    store.change(
        "UPDATE photos SET scene = 0 WHERE import_id = ? AND ? = 'survey'", [import_id, kind]
    )
    store.change(query, [import_id])


def set_question(store: Store, import_id: int, question: str | None) -> None:
    query = "UPDATE imports SET question = ?1 WHERE id = ?2 AND question IS NOT ?1"
    store.change(query, [question, import_id])


def settle_scenes(store: Store, import_id: int) -> None:
    """A person has said which photos belong where, and is not asked again."""
    store.change("UPDATE imports SET scenes_settled = 1 WHERE id = ?", [import_id])


def scenes_in_doubt(store: Store, import_id: int) -> list[SceneOnCard]:
    query = """SELECT scene, count(*) AS photos, min(source_path) AS first,
        max(source_path) AS last, min(id) AS first_photo
        FROM photos INDEXED BY photos_kept_apart WHERE import_id = ? AND scene > 0 GROUP BY 1"""
    return store.records(SceneOnCard, query, [import_id])


def stations_of(store: Store, import_id: int) -> dict[str, int]:
    """How many of its photos each station has, other than the import's own station."""
    query = """SELECT coalesce(photos.station, 'no station'), count(*)
        FROM photos JOIN imports ON imports.id = import_id
        WHERE import_id = ? AND photos.station IS NOT imports.station GROUP BY 1"""
    return dict(store.db.execute(query, [import_id]).fetchall())


def other_holders(store: Store, import_id: int) -> dict[int, int]:
    """By photo: the latest other import that holds it in any version, and is not withdrawn."""
    query = """SELECT held.id, max(import_id) FROM (
            SELECT id, sha256 FROM photos WHERE import_id = ?1
            UNION ALL SELECT id, photo_versions.sha256 FROM photo_versions
            CROSS JOIN photos ON photos.sha256 = photo_sha256 WHERE +import_id = ?1
        ) AS held CROSS JOIN files USING (sha256) JOIN imports ON imports.id = import_id
        WHERE import_id != ?1 AND files.kind != 'other' AND NOT withdrawn GROUP BY 1"""
    return dict(store.db.execute(query, [import_id]).fetchall())


def hand_over(store: Store, photo_id: int, import_id: int) -> None:
    query = """UPDATE photos SET import_id = ?1, scene = 0,
        station = (SELECT station FROM imports WHERE id = ?1) WHERE id = ?2"""
    store.change(query, [import_id, photo_id])
    set_run(store, photo_id)


def withdraw_photos(store: Store, import_id: int) -> None:
    """Their rows are kept aside, for the times and stations that people gave them."""
    for row in store.rows("SELECT * FROM photos WHERE import_id = ?", [import_id]):
        query = "INSERT OR IGNORE INTO withdrawn_photos VALUES (?, ?, ?)"
        store.change(query, [import_id, row["sha256"], json.dumps(row)])
    store.change("DELETE FROM photos WHERE import_id = ?", [import_id])
    store.change("UPDATE imports SET withdrawn = 1 WHERE id = ?", [import_id])


def restore_photos(store: Store, import_id: int) -> None:
    """They wait to be analysed again."""
    columns = store.column("SELECT name FROM pragma_table_info('photos')")
    query = "SELECT row FROM withdrawn_photos WHERE import_id = ?"
    for row in map(json.loads, store.column(query, [import_id])):
        if versions.photo_of(store, row["sha256"]):
            continue
        if rated := versions.photo_like(store, versions.likeness_in(row)):
            versions.add_version(store, row["sha256"], rated)
        else:
            row.update(status="waiting", seal_count=None, model_count=None, reason=None, crashes=0)
            store.insert("photos", {name: row[name] for name in columns if name in row})
    versions.move_decisions_to_photos(store)
    store.change("DELETE FROM withdrawn_photos WHERE import_id = ?", [import_id])
    store.change("UPDATE imports SET withdrawn = 0 WHERE id = ?", [import_id])


def sightings_of(store: Store, import_id: int) -> list[int]:
    query = """SELECT DISTINCT sighting_id FROM photos JOIN detections ON photo_id = photos.id
        JOIN poses ON poses.id = pose_id WHERE import_id = ?"""
    return store.column(query, [import_id])
