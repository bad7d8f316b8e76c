"""The photos that known individuals are recognised by."""

from dataclasses import asdict, dataclass

from edge.describe.features import Features
from edge.store.database import Store
from edge.store.records import Outlined, select


@dataclass
class NewCataloguePhoto(Outlined):
    source_path: str
    view: str
    taken_at: str | None
    place: str | None


@dataclass
class CataloguePhoto(NewCataloguePhoto):
    id: int
    individual_id: int
    individual: str
    enrolled_as: int | None  # after any merge. None for a frame of a confirmed sighting
    declined: str | None


_PHOTOS = f"""{
    select(
        CataloguePhoto,
        "catalogue_photos.id",
        individual="shown.name",
        enrolled_as="coalesce(first.same_as, enrolled_as)",
    )
} FROM catalogue_photos JOIN individuals AS shown ON shown.id = individual_id
    LEFT JOIN individuals AS first ON first.id = enrolled_as"""


def get_photo(store: Store, photo_id: int) -> CataloguePhoto | None:
    return store.record(CataloguePhoto, f"{_PHOTOS} WHERE catalogue_photos.id = ?", [photo_id])


def from_file(store: Store, sha256: str) -> list[CataloguePhoto]:
    return store.records(CataloguePhoto, f"{_PHOTOS} WHERE sha256 = ?", [sha256])


def photos_of(store: Store, individual_id: int) -> list[CataloguePhoto]:
    query = f"{_PHOTOS} WHERE individual_id = ? ORDER BY view, taken_at"
    return store.records(CataloguePhoto, query, [individual_id])


def features_of(store: Store, photo_id: int) -> Features | None:
    stored = store.value("SELECT features FROM catalogue_photos WHERE id = ?", [photo_id])
    return Features.from_bytes(stored) if stored else None


def matchable(store: Store, method_id: int) -> dict[int, int]:
    """The individual of each catalogue photo that this method has described."""
    query = """SELECT id, individual_id FROM catalogue_photos
        WHERE method_id = ? AND declined IS NULL"""
    return dict(store.db.execute(query, [method_id]).fetchall())


def views_shown(store: Store) -> list[tuple[int, str]]:
    """Each individual, with each view that it has a photo of."""
    return store.db.execute("SELECT DISTINCT individual_id, view FROM catalogue_photos").fetchall()


def add_enrolled(store: Store, individual_id: int, photo: NewCataloguePhoto) -> int:
    owner = {"individual_id": individual_id, "enrolled_as": individual_id}
    return store.insert("catalogue_photos", asdict(photo) | owner)


def add_exemplar(store: Store, individual_id: int, seal: Outlined, view: str) -> None:
    """It takes over its pose's descriptors, or else waits in the queue to be described."""
    store.change(
        """INSERT INTO catalogue_photos (individual_id, view, sha256, frame, outline, source_path,
            taken_at, place, method_id, declined, features)
        SELECT ?1, ?2, ?3, ?4, ?5, source_path, trusted_at, coalesce(place_name, station),
            poses.method_id, declined, features FROM photos
        LEFT JOIN detections ON photo_id = photos.id AND (frame, outline) = (?4, ?5)
        LEFT JOIN poses ON poses.id = detections.id WHERE sha256 = ?3 LIMIT 1""",
        [individual_id, view, seal.sha256, seal.frame, seal.outline],
    )


def update_photo(store: Store, photo: CataloguePhoto) -> None:
    columns = "(individual_id, view, taken_at, place)"
    query = f"""UPDATE catalogue_photos SET {columns} = (?1, ?2, ?3, ?4)
        WHERE id = ?5 AND {columns} IS NOT (?1, ?2, ?3, ?4)"""
    store.change(query, [photo.individual_id, photo.view, photo.taken_at, photo.place, photo.id])


def delete_photo(store: Store, photo_id: int) -> None:
    store.change("DELETE FROM catalogue_photos WHERE id = ?", [photo_id])


def follow_photos(store: Store, import_id: int) -> None:
    """Confirmed frames of an import take its present station and times."""
    query = """UPDATE catalogue_photos SET (taken_at, place) = (trusted_at,
        coalesce(place_name, station)) FROM photos
        WHERE photos.sha256 = catalogue_photos.sha256 AND import_id = ? AND enrolled_as IS NULL
        AND (catalogue_photos.taken_at, place) IS NOT (trusted_at, coalesce(place_name, station))"""
    store.change(query, [import_id])
