"""Files that are one photo: an editor has changed their metadata, and not their picture."""

from pathlib import PurePosixPath
from typing import NamedTuple

from edge.media.capture import Capture
from edge.store.database import Row, Store
from edge.store.photos import Photo, find_photo

# A camera may repeat a blank frame exactly, so the time must agree too. Where an editor has
# dropped or added the time, the name must.
_HEADER_TIME = "iif(time_source LIKE 'banner%', NULL, raw_taken_at)"
_SAME_NAME = "substr(source_path, -length(:name)) = :name"


class Likeness(NamedTuple):
    picture_key: str
    time: str | None  # in its header
    path: str

    @property
    def values(self) -> dict[str, str | None]:
        name = f"/{PurePosixPath(self.path).name}"
        return {"key": self.picture_key, "time": self.time, "name": name}


def likeness_of(store: Store, photo_sha256: str) -> Likeness:
    return likeness_in(store.rows("SELECT * FROM photos WHERE sha256 = ?", [photo_sha256])[0])


def likeness_in(photo: Row) -> Likeness:
    time = None if (photo["time_source"] or "").startswith("banner") else photo["raw_taken_at"]
    return Likeness(photo["picture_key"] or "", time, photo["source_path"])


def photo_like(store: Store, file: Likeness) -> str | None:
    """The checksum of the photo that this file is another version of."""
    same = "SELECT id, sha256 FROM photos WHERE picture_key = :key AND picture_key != ''"
    one_undated = f"{_HEADER_TIME} IS NULL" if file.time else "true"
    query = f"""SELECT sha256 FROM ({same} AND {_HEADER_TIME} IS :time
        UNION ALL {same} AND {one_undated} AND {_SAME_NAME}) ORDER BY id LIMIT 1"""
    sha256: str | None = store.value(query, file.values)
    return sha256


def unkeyed_like(store: Store, file: Likeness) -> list[str]:
    """Photos of schema 1 that it may be a version of. They get their keys only when needed."""
    query = f"""SELECT sha256 FROM photos INDEXED BY photos_unkeyed WHERE picture_key IS NULL
        AND {"raw_taken_at = :time" if file.time else _SAME_NAME}"""
    return store.column(query, file.values)


def set_picture_key(store: Store, sha256: str, key: str) -> None:
    store.change("UPDATE photos SET picture_key = ? WHERE sha256 = ?", [key, sha256])


def take_time(store: Store, photo_sha256: str, capture: Capture) -> None:
    """An editor has written a time into the header of a photo that had none."""
    query = f"""UPDATE photos SET raw_taken_at = ?1, time_source = ?2, time_work = 'settle'
        WHERE sha256 = ?3 AND ?1 IS NOT NULL AND {_HEADER_TIME} IS NULL"""
    store.change(query, [capture.taken_at, capture.time_source, photo_sha256])


def add_version(store: Store, sha256: str, photo_sha256: str) -> None:
    store.change("INSERT OR REPLACE INTO photo_versions VALUES (?, ?)", [sha256, photo_sha256])


def photo_of(store: Store, sha256: str) -> str | None:
    """The checksum under which a file's photo is stored, if it has one."""
    query = """SELECT sha256 FROM photos WHERE sha256 = ?1
        UNION ALL SELECT photo_sha256 FROM photo_versions AS version
        CROSS JOIN photos ON photos.sha256 = photo_sha256 WHERE version.sha256 = ?1"""
    photo_sha256: str | None = store.value(query, [sha256])
    return photo_sha256


def move_decisions_to_photos(store: Store) -> None:
    """Another machine may have made its decisions on another version."""
    for table in ("anchors", "corrected_photos"):
        store.change(
            f"""UPDATE OR REPLACE {table} SET sha256 = photo_sha256 FROM photo_versions AS version
            WHERE version.sha256 = {table}.sha256
            AND NOT EXISTS (SELECT 1 FROM photos WHERE photos.sha256 = version.sha256)"""
        )


def count_versions(store: Store, import_id: int) -> int:
    query = (
        "SELECT count(*) FROM photo_versions CROSS JOIN files USING (sha256) WHERE +import_id = ?"
    )
    return int(store.value(query, [import_id]))


def photos_by_version(store: Store, import_id: int) -> dict[str, Photo]:
    """For the versions that the import holds."""
    query = """SELECT photo_versions.sha256, photo_sha256 FROM photo_versions
        CROSS JOIN files USING (sha256) WHERE +import_id = ?"""
    pairs = store.db.execute(query, [import_id]).fetchall()
    return {version: photo for version, sha256 in pairs if (photo := find_photo(store, sha256))}
