"""What reports read. Records are streamed, since a season has a million photos."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from edge.match.ranking import NEW_SCORE
from edge.store.database import Store
from edge.store.decisions import CLEARED, MARKED_PERSON
from edge.store.photos import BriefPhoto, Photo
from edge.store.records import Camera, Outlined, select
from edge.store.sources import CAMERA, OWN_POSITION, SOURCE

_DETECTED = "EXISTS (SELECT 1 FROM detections AS other WHERE other.photo_id = photos.id {})"
_FOUND_PERSON = _DETECTED.format("AND other.label = 'person'")
_HAS_PERSON = f"({MARKED_PERSON} OR {_FOUND_PERSON} AND NOT {CLEARED})"


@dataclass(frozen=True)
class Selection:
    stations: tuple[str, ...] = ()
    first: date | None = None
    last: date | None = None
    people: bool = False  # whether photos of people are in it

    def where(self, time: str = "trusted_at", station: str = "station") -> str:
        """Any limit on the dates leaves out what is undated, or dated doubtfully."""
        conditions = {
            f"{station} IN (SELECT value FROM json_each(:stations))": self.stations,
            f"{time} >= :first": self.first,
            f"{time} < :last || 'U' AND {time} != ''": self.last,
        }
        return " AND ".join(condition for condition, given in conditions.items() if given) or "1"

    @property
    def dates(self) -> tuple[date | None, date | None]:
        return self.first, self.last

    def has_station(self, station: str | None) -> bool:
        return not self.stations or (station or "") in self.stations

    def has_date(self, time: str | None) -> bool:
        day = (time or "")[:10]
        return day >= str(self.first or "") and (not self.last or "" < day <= str(self.last))

    @property
    def values(self) -> dict[str, str]:
        days = {"first": str(self.first), "last": str(self.last)}
        return days | {"stations": json.dumps(self.stations)}


@dataclass
class SealPhoto(BriefPhoto):
    clock_time: str | None  # even if doubtful. It tells how far apart two frames are
    sighting_ids: str  # JSON


@dataclass
class ReportedPhoto(Photo):
    """Here, as in every report, `taken_at` is None for a doubtful time, and the position is None
    unless it can be believed."""

    path: bytes
    has_person: bool
    source: str


@dataclass
class Identity:
    """A proposal is given only where no person has decided, and never for a seal that is likely
    new."""

    sighting: str | None  # its uid
    review: str | None
    confirmed_individual: str | None
    sex: str | None
    view: str | None
    proposed_individual: str | None
    proposed_score: float | None
    verdict: str | None
    proposed_view: str | None
    grade: float | None
    quality: str | None


@dataclass
class ReportedDetection(Identity, Outlined):
    label: str
    score: float
    x: int
    y: int
    width: int
    height: int
    marked_by: int | None
    decided_by: str | None
    decided_at: str | None
    refit: str | None  # the version of the refit that has dismissed it


@dataclass
class ReportedSighting(Identity):
    id: int
    station: str | None
    first_at: str | None
    last_at: str | None
    frames: int
    needs_decision: bool
    provisional_group: str | None
    source: str
    place_name: str | None
    latitude: float | None  # of its own, and not its station's
    longitude: float | None

    @property
    def unreviewed(self) -> bool:
        """It waits for a first decision. Nobody is asked about an unidentifiable seal."""
        return bool(self.needs_decision) and self.review == "pending"

    @property
    def minutes(self) -> float | None:
        """From its first frame to its last. Only a fixed camera can tell."""
        if not (self.source == CAMERA and self.first_at and self.last_at and "T" in self.first_at):
            return None
        stay = datetime.fromisoformat(self.last_at) - datetime.fromisoformat(self.first_at)
        return round(stay.total_seconds() / 60, 1)


@dataclass
class Capture:
    """An individual that a person has confirmed, in one sighting, day and view. Or an encounter
    from the lab's earlier records."""

    name: str
    time: str | None
    station: str | None
    source: str
    view: str = "unknown"
    quality: str | None = None
    sighting_id: int | None = None
    doubtful: bool = False  # its clock
    enrolled: bool = False

    @property
    def day(self) -> str:
        return (self.time or "")[:10]


_PHOTOS = select(
    ReportedPhoto, taken_at="trusted_at", has_person=_HAS_PERSON, source=SOURCE, **OWN_POSITION
)
_BEST_MATCH = f"""LEFT JOIN matches ON matches.sighting_id = sightings.id AND rank = 1 AND {{}}
        AND verdict != 'likely new' AND matches.score >= {NEW_SCORE}
    LEFT JOIN individuals AS proposed ON proposed.id = matches.individual_id"""
_IDENTITY = {
    "sighting": "sightings.uid",
    "confirmed_individual": "confirmed.name",
    "sex": "confirmed.sex",
    "proposed_individual": "proposed.name",
    "proposed_score": "matches.score",
    "grade": "sightings.grade",
}
_DETECTIONS = select(
    ReportedDetection,
    *("detections.score", "effective.view"),
    sha256="?2",
    review="iif(label = 'seal', coalesce(effective.review, 'pending'), NULL)",
    verdict="iif(effective.review IS NULL, verdict, NULL)",
    decided_by="made_by",
    decided_at="made_at",
    refit="(SELECT substr(sha256, 1, 12) FROM refits WHERE id = refit_id)",
    **_IDENTITY,
)
_SIGHTINGS = select(
    ReportedSighting,
    *("sightings.id", "sightings.station"),
    source=SOURCE,
    **OWN_POSITION,
    verdict="iif(review = 'pending', verdict, NULL)",
    provisional_group="(SELECT name FROM individuals WHERE id = provisional_id)",
    **_IDENTITY,
)


def photos_in(store: Store, selection: Selection, detected: bool) -> Iterator[ReportedPhoto]:
    """By station and time, with or without people. With `detected`, only those with a detection."""
    query = f"""{_PHOTOS} FROM photos INDEXED BY photos_by_time CROSS JOIN originals USING (sha256)
        WHERE {selection.where()} AND {_DETECTED.format("") if detected else 1}
        ORDER BY station, photos.taken_at, id"""
    return store.each(ReportedPhoto, query, selection.values)


def photos_with_seals(store: Store, selection: Selection) -> Iterator[SealPhoto]:
    seen = """(SELECT json_group_array(sighting_id) FROM detections
        JOIN poses ON poses.id = pose_id JOIN sightings ON sightings.id = sighting_id
        WHERE photo_id = photos.id AND review != 'not a seal')"""
    timed = select(SealPhoto, clock_time="taken_at", taken_at="trusted_at", sighting_ids=seen)
    query = f"""{timed} FROM photos INDEXED BY photos_with_seals
        WHERE seal_count > 0 AND {selection.where()} ORDER BY station, photos.taken_at, id"""
    return store.each(SealPhoto, query, selection.values)


def last_frames(store: Store) -> dict[int, str]:
    """The camera's time, even if doubtful, of each sighting's last frame."""
    query = """SELECT id, coalesce(last_at, (SELECT max(taken_at) FROM poses
            JOIN detections ON pose_id = poses.id JOIN photos ON photos.id = photo_id
            WHERE sighting_id = sightings.id), '') FROM sightings"""
    return dict(store.db.execute(query).fetchall())


def times_near(store: Store, camera: Camera, time: str, each_way: int) -> list[str]:
    """Of a camera's photos, with seals or without."""
    side = """SELECT * FROM (SELECT taken_at FROM photos INDEXED BY photos_by_time
        WHERE station IS ?1 AND taken_at {} ?4 AND (?2 IS NULL OR import_id = ?2) AND scene = ?3
        AND run IS NOT NULL ORDER BY taken_at {} LIMIT ?5)"""
    query = f"{side.format('<', 'DESC')} UNION {side.format('>=', 'ASC')} ORDER BY 1"
    return store.column(query, [*camera, time, each_way])


def detections_of(store: Store, photo: Photo) -> list[ReportedDetection]:
    query = f"""{_DETECTIONS} FROM detections
        LEFT JOIN effective_decisions AS effective ON detection_id = detections.id
        LEFT JOIN decisions ON decisions.id = decision_id
        LEFT JOIN individuals AS confirmed ON confirmed.id = effective.individual_id
        LEFT JOIN poses ON poses.id = detections.pose_id
        LEFT JOIN sightings ON sightings.id = poses.sighting_id
        {_BEST_MATCH.format("effective.review IS NULL")}
        WHERE photo_id = ?1 ORDER BY frame, detections.id"""
    return store.records(ReportedDetection, query, [photo.id, photo.sha256])


def count_refitted(store: Store, selection: Selection) -> int:
    """The outlines that the refit has dismissed."""
    query = f"""SELECT count(*) FROM effective_decisions
        CROSS JOIN detections ON detections.id = detection_id
        CROSS JOIN photos ON photos.id = photo_id
        WHERE refit_id IS NOT NULL AND {selection.where()}"""
    return int(store.value(query, selection.values))


def sightings_in(store: Store, selection: Selection) -> Iterator[ReportedSighting]:
    """Those that start in it."""
    query = f"""{_SIGHTINGS} FROM sightings
        LEFT JOIN photos ON photos.id = (SELECT photo_id FROM poses JOIN detections USING (id)
            WHERE sighting_id = sightings.id)
        LEFT JOIN individuals AS confirmed ON confirmed.id = sightings.individual_id
        {_BEST_MATCH.format("review = 'pending'")}
        WHERE review != 'not a seal' AND {selection.where("first_at", "sightings.station")}
        ORDER BY sightings.station, first_at, sightings.uid"""
    return store.each(ReportedSighting, query, selection.values)


def best_frames(store: Store, sighting_id: int, people: bool) -> list[Outlined]:
    query = f"""{select(Outlined)} FROM poses JOIN detections USING (id)
        JOIN photos ON photos.id = photo_id LEFT JOIN effective_decisions ON detection_id = poses.id
        WHERE sighting_id = ?1 AND (?2 OR NOT {_HAS_PERSON}) AND review IS NOT 'not a seal'
        AND individual_id IS (SELECT individual_id FROM sightings WHERE id = ?1)
        ORDER BY chosen DESC, taken_at LIMIT 3"""
    return store.records(Outlined, query, [sighting_id, people])


def photo_of(store: Store, seal: Outlined) -> ReportedPhoto:
    query = f"{_PHOTOS} FROM photos JOIN originals USING (sha256) WHERE sha256 = ?"
    return store.records(ReportedPhoto, query, [seal.sha256])[0]


def captures(store: Store) -> list[Capture]:
    columns = select(
        Capture,
        "photos.station",
        time="min(trusted_at)",
        source=SOURCE,
        view="coalesce(effective.view, 'unknown')",
        quality="(SELECT quality FROM sightings WHERE id = poses.sighting_id)",
        doubtful="taken_at IS NOT trusted_at",
        enrolled="0",
    )
    query = f"""{columns} FROM effective_decisions AS effective
        JOIN individuals ON individuals.id = individual_id
        JOIN detections ON detections.id = detection_id JOIN photos ON photos.id = photo_id
        LEFT JOIN poses ON poses.id = pose_id WHERE individual_id IS NOT NULL
        GROUP BY individual_id, sighting_id, photos.station, substr(trusted_at, 1, 10), 5"""
    return store.records(Capture, query)


def decided_checksums(store: Store) -> set[str]:
    """Of the photos with a decision in force on whether and where they show seals."""
    query = """SELECT sha256 FROM decisions JOIN anchors ON decision_id = id
        WHERE undone_at IS NULL AND kind NOT IN ('view', 'grouping', 'note', 'person')"""
    return set(store.column(query))


def is_cleared(store: Store, sha256: str) -> bool:
    """Whether a person has said that it shows nobody."""
    return bool(store.value(f"SELECT {CLEARED} FROM photos WHERE sha256 = ?", [sha256]))


def animals_in(store: Store, sha256: str, frame: int) -> list[Outlined]:
    query = """SELECT sha256, frame, outline FROM photos JOIN detections ON photo_id = photos.id
        LEFT JOIN effective_decisions ON detection_id = detections.id
        WHERE (sha256, frame) = (?1, ?2) AND label IN ('seal', 'other_animal')
        AND review IS NOT 'not a seal'
        UNION SELECT sha256, frame, outline FROM catalogue_photos
        WHERE (sha256, frame) = (?1, ?2)"""
    return store.records(Outlined, query, [sha256, frame])
