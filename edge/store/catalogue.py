"""The photos that known individuals are recognised by."""

from dataclasses import asdict, dataclass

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


@dataclass
class Exemplar(Outlined):
    """One of the best frames of a confirmed sighting."""

    decision_id: int
    taken_at: str | None
    view: str
    grade: float
    photo_id: int | None  # while it is in the catalogue
    removed: bool = False  # by a person


_DECLINED = """(SELECT declined FROM catalogue_descriptions WHERE photo_id = catalogue_photos.id
    AND method_id = (SELECT value FROM meta WHERE key = 'describe_method'))"""
_PHOTOS = f"""{
    select(
        CataloguePhoto,
        "catalogue_photos.id",
        individual="shown.name",
        declined=_DECLINED,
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


def frames_of_sighting(store: Store, sighting_id: int) -> set[int]:
    """The photos that joined the catalogue when it, or a seal beside it, was confirmed."""
    query = """SELECT catalogue_photos.id FROM poses JOIN detections ON pose_id = poses.id
        JOIN photos ON photos.id = photo_id CROSS JOIN catalogue_photos USING (sha256)
        WHERE sighting_id = ? AND enrolled_as IS NULL"""
    return set(store.column(query, [sighting_id]))


def exemplars_of(store: Store, individual_id: int) -> list[Exemplar]:
    """In order of time. Frames that are enrolled as well are left out."""
    query = """SELECT anchors.sha256, anchors.frame, anchors.outline, anchors.decision_id,
            photos.taken_at, coalesce(effective.view, 'unknown') AS view,
            coalesce(grade, 0.5) AS grade, held.id AS photo_id, EXISTS (
                SELECT 1 FROM anchors AS place
                CROSS JOIN decisions ON decisions.id = place.decision_id
                JOIN individuals ON individuals.id = decisions.individual_id
                WHERE (place.sha256, place.frame) = (anchors.sha256, anchors.frame)
                AND decisions.kind = 'removal' AND undone_at IS NULL
                AND ?1 IN (individuals.id, same_as)) AS removed
        FROM effective_decisions AS effective JOIN detections ON detections.id = detection_id
        JOIN photos ON photos.id = detections.photo_id
        JOIN anchors ON anchors.decision_id = effective.decision_id AND exemplar = 1
            AND (anchors.sha256, anchors.frame) = (photos.sha256, detections.frame)
        LEFT JOIN poses ON poses.id = pose_id
        LEFT JOIN catalogue_photos AS held ON +held.individual_id = ?1
            AND (held.sha256, held.frame) = (anchors.sha256, anchors.frame)
        WHERE effective.individual_id = ?1 AND enrolled_as IS NULL
        ORDER BY photos.taken_at, anchors.sha256, anchors.frame"""
    return store.records(Exemplar, query, [individual_id])


def views_shown(store: Store) -> list[tuple[int, str]]:
    """Each individual, with each view that it has a photo of."""
    return store.db.execute("SELECT DISTINCT individual_id, view FROM catalogue_photos").fetchall()


def add_enrolled(store: Store, individual_id: int, photo: NewCataloguePhoto) -> int:
    owner = {"individual_id": individual_id, "enrolled_as": individual_id}
    return store.insert("catalogue_photos", asdict(photo) | owner)


def add_exemplar(store: Store, individual_id: int, seal: Outlined, view: str) -> None:
    """It takes over its pose's descriptors, or else waits in the queue to be described."""
    values = [seal.sha256, seal.frame, seal.outline]
    query = """INSERT INTO catalogue_photos
            (sha256, frame, outline, individual_id, view, source_path, taken_at, place)
        SELECT ?1, ?2, ?3, ?4, ?5, source_path, trusted_at, coalesce(place_name, station)
        FROM photos WHERE sha256 = ?1"""
    inherit = """INSERT INTO catalogue_descriptions
        SELECT last_insert_rowid(), poses.method_id, 0, declined, fingerprint, features
        FROM photos JOIN detections ON photo_id = photos.id JOIN poses ON poses.id = detections.id
        WHERE (sha256, frame, outline) = (?, ?, ?) AND +fingerprint IS NOT NULL LIMIT 1"""
    if store.change(query, [*values, individual_id, view]):
        store.change(inherit, values)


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
