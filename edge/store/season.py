"""What reports read. Records are streamed, since a season has a million photos."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from edge.store.database import Store
from edge.store.photos import BriefPhoto, Photo
from edge.store.records import Outlined, select

_DETECTED = "EXISTS (SELECT 1 FROM detections AS other WHERE other.photo_id = photos.id {})"
_HAS_PERSON = _DETECTED.format("AND other.label = 'person'")


@dataclass(frozen=True)
class Selection:
    stations: tuple[str, ...] = ()
    first: date | None = None
    last: date | None = None
    people: bool = False  # whether photos of people are in it

    def where(self, time: str = "trusted_at") -> str:
        """Any limit on the dates leaves out what is undated, or dated doubtfully."""
        conditions = {
            "station IN (SELECT value FROM json_each(:stations))": self.stations,
            f"{time} >= :first": self.first,
            f"{time} < :last || 'U' AND {time} != ''": self.last,
        }
        return " AND ".join(condition for condition, given in conditions.items() if given) or "1"

    @property
    def values(self) -> dict[str, str]:
        days = {"first": str(self.first), "last": str(self.last)}
        return days | {"stations": json.dumps(self.stations)}


@dataclass
class SealPhoto(BriefPhoto):
    clock_time: str | None  # even if doubtful. It tells how far apart two frames are


@dataclass
class ReportedPhoto(Photo):
    """Here, as in every report, `taken_at` is None for a doubtful time."""

    path: bytes
    has_person: bool
    boat_survey: bool
    has_typed_position: bool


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


@dataclass
class ReportedSighting(Identity):
    id: int
    station: str | None
    first_at: str | None
    last_at: str | None
    frames: int
    needs_decision: bool
    provisional_group: str | None


@dataclass
class Capture:
    """A day on which a person has confirmed an individual."""

    name: str
    day: str | None
    view: str | None
    quality: str | None  # of its sighting
    doubtful: bool  # its clock


@dataclass
class Totals:
    station: str  # empty for the unassigned
    period: str  # empty for the undated
    photos: int = 0
    usable: int = 0
    unusable: int = 0
    failed: int = 0
    waiting: int = 0
    usable_hours: int = 0
    with_seals: int = 0
    most_seals: int | None = None


_PHOTOS = select(
    ReportedPhoto,
    taken_at="trusted_at",
    has_typed_position="latitude IS NOT raw_latitude",
    has_person=_HAS_PERSON,
    boat_survey="(SELECT kind = 'survey' FROM imports WHERE id = import_id)",
)
_BEST_MATCH = """LEFT JOIN matches ON matches.sighting_id = sightings.id AND rank = 1 AND {}
        AND verdict != 'likely new'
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
    **_IDENTITY,
)
_SIGHTINGS = select(
    ReportedSighting,
    "sightings.id",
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
    timed = select(SealPhoto, clock_time="taken_at", taken_at="trusted_at")
    query = f"""{timed} FROM photos INDEXED BY photos_with_seals
        WHERE seal_count > 0 AND {selection.where()} ORDER BY station, photos.taken_at, id"""
    return store.each(SealPhoto, query, selection.values)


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


def sightings_in(store: Store, selection: Selection) -> Iterator[ReportedSighting]:
    """Those that start in it."""
    query = f"""{_SIGHTINGS} FROM sightings LEFT JOIN individuals AS confirmed
        ON confirmed.id = sightings.individual_id
        {_BEST_MATCH.format("review = 'pending'")}
        WHERE review != 'not a seal' AND {selection.where("first_at")}
        ORDER BY station, first_at, sightings.uid"""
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


def captures(store: Store, selection: Selection) -> list[Capture]:
    query = f"""SELECT DISTINCT name, substr(trusted_at, 1, 10) AS day, effective_decisions.view,
            (SELECT quality FROM poses JOIN sightings ON sightings.id = sighting_id
                WHERE poses.id = pose_id) AS quality,
            taken_at IS NOT trusted_at AS doubtful
        FROM effective_decisions JOIN individuals ON individuals.id = individual_id
        JOIN detections ON detections.id = detection_id JOIN photos ON photos.id = photo_id
        WHERE individual_id IS NOT NULL AND {selection.where()} ORDER BY name_key"""
    return store.records(Capture, query, selection.values)


def totals_by(store: Store, selection: Selection, period: str) -> list[Totals]:
    """For each station and 'day', or each station and 'hour' of the day."""
    part = {"day": "substr(hour, 1, 10)", "hour": "substr(hour, 12, 2)"}[period]
    query = f"""SELECT station, {part} AS period, sum(photos) AS photos,
            sum(photos * (status = 'done')) AS usable,
            sum(photos * (status = 'unusable')) AS unusable,
            sum(photos * (status = 'failed')) AS failed,
            sum(photos * (status = 'waiting')) AS waiting,
            count(DISTINCT iif(status = 'done', nullif(hour, ''), NULL)) AS usable_hours,
            sum(photos * (seal_count > 0)) AS with_seals,
            max(iif(status = 'done', seal_count, NULL)) AS most_seals
        FROM hourly_totals WHERE {selection.where("hour")} GROUP BY 1, 2 ORDER BY 1, 2"""
    return store.records(Totals, query, selection.values)


def photo_decisions(store: Store) -> dict[str, set[str]]:
    """The kinds of decision in force on each photo that has any."""
    query = """SELECT sha256, group_concat(DISTINCT kind) FROM decisions
        JOIN anchors ON decision_id = id
        WHERE undone_at IS NULL AND kind NOT IN ('view', 'grouping') GROUP BY sha256"""
    return {sha256: set(kinds.split(",")) for sha256, kinds in store.db.execute(query)}


def roi_searched(store: Store, sha256: str) -> list[float] | None:
    query = "SELECT settings FROM photos JOIN methods ON methods.id = method_id WHERE sha256 = ?"
    roi: list[float] | None = json.loads(store.value(query, [sha256]) or "{}").get("region")
    return roi


def last_trusted_day(store: Store, station: str) -> date:
    query = """SELECT substr(taken_at, 1, 10) FROM photos INDEXED BY photos_by_time
        WHERE station = ? AND trusted_at IS NOT NULL ORDER BY taken_at DESC LIMIT 1"""
    return date.fromisoformat(store.value(query, [station]) or str(date.min))
