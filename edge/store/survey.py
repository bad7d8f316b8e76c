"""What reports read. Rows are streamed, since a season has a million photos."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from edge.store.database import Row, Store
from edge.vocabulary import AHEAD

_CLOCK_IN_DOUBT = f"coalesce(clock_flag != '{AHEAD}', 0)"
HAS_PERSON = (
    "EXISTS (SELECT 1 FROM detections AS other WHERE other.photo_id = photos.id AND other.label ="
    " 'person')"
)


@dataclass(frozen=True)
class Selection:
    stations: tuple[str, ...] = ()
    first: date | None = None
    last: date | None = None
    people: bool = False  # whether photos of people are in it

    def where(self, time: str = "taken_at") -> str:
        """Any limit on the dates leaves out what is undated."""
        conditions = {
            "station IN (SELECT value FROM json_each(:stations))": self.stations,
            f"{time} >= :first": self.first,
            f"{time} < :last || 'U' AND {time} != ''": self.last,
        }
        return " AND ".join(condition for condition, given in conditions.items() if given) or "1"

    @property
    def values(self) -> dict[str, Any]:
        return {
            "stations": json.dumps(self.stations),
            "first": str(self.first),
            "last": str(self.last),
        }


def photos_in(store: Store, selection: Selection, only: str = "1") -> Iterator[Row]:
    """By station and time, with or without people, whom `has_person` tells of."""
    return store.stream(
        f"""SELECT photos.id, sha256, originals.path, source_path, station, import_id, photos.kind,
            taken_at, raw_taken_at, time_source, clock_flag, latitude, longitude, run, status,
            reason,
            width, height, seal_count, model_count, {HAS_PERSON} AS has_person,
            (SELECT kind = 'survey' FROM imports WHERE id = import_id) AS survey
        FROM photos INDEXED BY photos_by_time CROSS JOIN originals USING (sha256)
        WHERE {selection.where()} AND {only} ORDER BY station, taken_at, photos.id""",
        selection.values,
    )


def photos_with_seals(store: Store, selection: Selection) -> Iterator[Row]:
    return store.stream(
        f"""SELECT id, station, import_id, taken_at, run, seal_count
        FROM photos INDEXED BY photos_with_seals
        WHERE seal_count > 0 AND {selection.where()} ORDER BY station, taken_at, id""",
        selection.values,
    )


def detections_of(store: Store, photo: int, outlines: bool = False) -> list[Row]:
    """A proposal is given only where no person has decided."""
    return store.rows(
        f"""SELECT frame, label, detections.score, x, y, width, height, {"outline," * outlines}
            marked_by IS NOT NULL AS marked, sightings.uid AS sighting,
            iif(label = 'seal', coalesce(rulings.review, 'pending'), NULL) AS review,
            confirmed.name AS confirmed_individual, confirmed.sex, made_by AS decided_by,
            made_at AS decided_at,
            rulings.view, iif(rulings.review IS NULL, proposed.name, NULL) AS proposed_individual,
            iif(rulings.review IS NULL, matches.score, NULL) AS proposed_score,
            iif(rulings.review IS NULL, verdict, NULL) AS verdict
        FROM detections LEFT JOIN rulings ON detection_id = detections.id
        LEFT JOIN decisions ON decisions.id = decision_id
        LEFT JOIN individuals AS confirmed ON confirmed.id = rulings.individual_id
        LEFT JOIN poses ON poses.id = detections.pose_id LEFT JOIN sightings
        ON sightings.id = poses.sighting_id
        LEFT JOIN matches ON matches.sighting_id = sightings.id AND rank = 1
        LEFT JOIN individuals AS proposed ON proposed.id = matches.individual_id
        WHERE photo_id = ? ORDER BY frame, detections.id""",
        [photo],
    )


def sightings_in(store: Store, selection: Selection) -> Iterator[Row]:
    """Those that start in it."""
    return store.stream(
        f"""SELECT sightings.id, sightings.uid AS sighting, station, first_at, last_at, frames,
        view, review,
            confirmed.name AS confirmed_individual, confirmed.sex,
            iif(confirmed.id IS NULL AND review = 'pending', proposed.name,
            NULL) AS proposed_individual,
            iif(confirmed.id IS NULL AND review = 'pending', score, NULL) AS proposed_score,
            iif(review = 'pending', verdict, NULL) AS verdict, stranger.name AS provisional_group
        FROM sightings LEFT JOIN individuals AS confirmed ON confirmed.id = sightings.individual_id
        AND review = 'confirmed'
        LEFT JOIN individuals AS stranger ON stranger.id = provisional_id
        LEFT JOIN matches ON sighting_id = sightings.id AND rank = 1
        LEFT JOIN individuals AS proposed ON proposed.id = matches.individual_id
        WHERE review != 'not a seal' AND {selection.where("first_at")}
        ORDER BY station, first_at, sightings.uid""",
        selection.values,
    )


def best_frames(store: Store, sighting: int, people: bool) -> list[Row]:
    return store.rows(
        f"""SELECT sha256, frame, x, y, detections.width, detections.height, station, taken_at,
        latitude, longitude,
            (SELECT kind = 'survey' FROM imports WHERE id = import_id) AS survey
        FROM poses JOIN detections USING (id) JOIN photos ON photos.id = photo_id
        LEFT JOIN rulings ON detection_id = poses.id
        WHERE sighting_id = ?1 AND (?2 OR NOT {HAS_PERSON}) AND review IS NOT 'not a seal'
        AND rulings.individual_id IS (SELECT individual_id FROM sightings WHERE id = ?1)
        ORDER BY chosen DESC, taken_at LIMIT 3""",
        [sighting, people],
    )


def captures(store: Store, selection: Selection) -> list[Row]:
    """Each day on which a person has confirmed an individual, with the view and any doubt of the
    clock."""
    return store.rows(
        f"""SELECT DISTINCT name, substr(taken_at, 1, 10) AS day, view,
        {_CLOCK_IN_DOUBT} AS doubtful
        FROM rulings JOIN individuals ON individuals.id = individual_id
        JOIN detections ON detections.id = detection_id JOIN photos ON photos.id = photo_id
        WHERE individual_id IS NOT NULL AND {selection.where()} ORDER BY name_key""",
        selection.values,
    )


def trusted_days(store: Store, selection: Selection) -> set[tuple[str, str]]:
    """Each station and day that has a photo whose clock is not in doubt."""
    query = f"""SELECT DISTINCT coalesce(station, ''), substr(taken_at, 1, 10) FROM photos
        WHERE taken_at IS NOT NULL AND NOT {_CLOCK_IN_DOUBT} AND {selection.where()}"""
    return set(store.db.execute(query, selection.values))


def totals_by(store: Store, selection: Selection, period: str) -> list[Row]:
    """For each station and 'day', or each station and 'hour' of the day. Undated photos have ''."""
    part = {"day": "substr(hour, 1, 10)", "hour": "substr(hour, 12, 2)"}[period]
    return store.rows(
        f"""SELECT station, {part} AS period, sum(photos) AS photos,
            sum(photos * (status = 'done')) AS usable,
            sum(photos * (status = 'unusable')) AS unusable,
            sum(photos * (status = 'failed')) AS failed,
            sum(photos * (status = 'waiting')) AS waiting,
            count(DISTINCT iif(status = 'done', nullif(hour, ''), NULL)) AS usable_hours,
            sum(photos * (seal_count > 0)) AS with_seals, max(iif(status = 'done', seal_count,
            NULL)) AS most_seals
        FROM hourly_totals WHERE {selection.where("hour")} GROUP BY 1, 2 ORDER BY 1, 2""",
        selection.values,
    )


def photo_decisions(store: Store) -> dict[str, set[str]]:
    """The kinds of decision in force on each photo that has any."""
    rows = store.db.execute(
        """SELECT sha256, group_concat(DISTINCT kind) FROM decisions JOIN regions
        ON decision_id = id
        WHERE undone_at IS NULL AND kind NOT IN ('view', 'grouping') GROUP BY sha256"""
    )
    return {sha256: set(kinds.split(",")) for sha256, kinds in rows}


def region_searched(store: Store, sha256: str) -> list[float] | None:
    query = "SELECT settings FROM photos JOIN methods ON methods.id = method_id WHERE sha256 = ?"
    region: list[float] | None = json.loads(store.value(query, [sha256]) or "{}").get("region")
    return region


def last_trusted_day(store: Store, station: str) -> date:
    query = f"""SELECT substr(taken_at, 1, 10) FROM photos INDEXED BY photos_by_time
        WHERE station = ? AND NOT {_CLOCK_IN_DOUBT} ORDER BY taken_at DESC LIMIT 1"""
    return date.fromisoformat(store.value(query, [station]) or str(date.min))
