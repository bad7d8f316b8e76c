"""Camtrap DP's observations: of events, which GBIF and camtraptor read, and of single photos."""

from collections import defaultdict
from collections.abc import Iterator

from edge.reports.camtrap_deployments import Stretch
from edge.reports.request import SEXES, Request, relative_box
from edge.reports.sheets import Row
from edge.season.events import Event
from edge.store import season
from edge.store.notes import Note
from edge.store.season import ReportedDetection, ReportedPhoto, ReportedSighting
from edge.vocabulary import NOT_A_SEAL, SEAL

_TYPES = {SEAL: "animal", "other_animal": "animal", "person": "human", "boat": "vehicle"}
_BY_HAND: Row = {"classificationMethod": "human"}
_BY_MACHINE: Row = {"classificationMethod": "machine", "classifiedBy": "seal-edge"}


def event_rows(
    request: Request,
    event: Event,
    sightings: list[ReportedSighting],
    noted: dict[int, Note],
    stretch: Stretch,
) -> Iterator[Row]:
    """A row for each confirmed individual, and one for the rest of the event's largest count. So
    the counts can be added up."""
    by_name = defaultdict(list)
    for sighting in sightings:
        by_name[sighting.confirmed_individual].append(sighting)
    unnamed = by_name.pop(None, [])
    rows = [
        {"count": 1, "individualID": name, "sex": _sex(seen[0].sex)}
        | _BY_HAND
        | _remarks(seen, noted)
        for name, seen in by_name.items()
    ]
    if (rest := event.max_count - len(by_name)) > 0:
        unchecked = any(sighting.review == "pending" for sighting in unnamed) or not sightings
        method = _BY_MACHINE if unchecked else _BY_HAND
        rows.append({"count": rest} | method | _remarks(unnamed, noted))
    for index, row in enumerate(rows, 1):
        yield row | {
            "observationID": f"{event.id}-event-{index}",
            "deploymentID": stretch.id,
            "eventID": event.id,
            "eventStart": stretch.stamp(event.start),
            "eventEnd": stretch.stamp(event.end),
            "observationLevel": "event",
            "observationType": "animal",
            "scientificName": request.workspace.config.species,
        }


def _remarks(sightings: list[ReportedSighting], noted: dict[int, Note]) -> Row:
    notes = [noted[sighting.id] for sighting in sightings if sighting.id in noted]
    tags = dict.fromkeys(tag.replace("|", "/") for note in notes for tag in note.tags)
    comments = "\n".join(note.notes for note in notes if note.notes)
    return {"observationTags": "|".join(tags), "observationComments": comments}


def _sex(given: str | None) -> str | None:
    return given if given in SEXES else None


def media_rows(request: Request, photo: ReportedPhoto, media: Row) -> Iterator[Row]:
    species = request.workspace.config.species
    found = season.detections_of(request.store, photo)
    detections = [detection for detection in found if detection.review != NOT_A_SEAL]
    rows = [_observation(detection, photo, species) for detection in detections]
    outlined = sum(detection.label == SEAL for detection in detections)
    if photo.seal_count is not None and photo.seal_count != outlined:
        named = {row["individualID"]: row for row in rows if row["individualID"]}
        rest = max(0, photo.seal_count - len(named))
        counted = {
            "observationType": "animal",
            "scientificName": species,
            "count": rest,
            "classificationMethod": "human",
        }
        rows = (
            [row for row in rows if not row["scientificName"]]
            + [*named.values()]
            + [counted] * bool(rest)
        )
    nothing = {"done": "blank", "unusable": "unknown"}.get(photo.status, "unclassified")
    for index, row in enumerate(rows or [{"observationType": nothing} | _emptied_by(found)], 1):
        yield (
            row
            | {name: media[name] for name in ("deploymentID", "mediaID")}
            | {
                "observationID": f"{photo.sha256[:24]}-{index}",
                "eventStart": media["timestamp"],
                "eventEnd": media["timestamp"],
                "observationLevel": "media",
            }
        )


def _observation(detection: ReportedDetection, photo: ReportedPhoto, species: str) -> Row:
    row = {
        "observationType": _TYPES.get(detection.label, "unknown"),
        "scientificName": species if detection.label == SEAL else None,
        "count": 1,
        "individualID": detection.confirmed_individual,
        "sex": _sex(detection.sex),
    } | dict(
        zip(
            ("bboxX", "bboxY", "bboxWidth", "bboxHeight"),
            relative_box(detection, photo),
            strict=True,
        )
    )
    if detection.decided_by or detection.marked_by:
        return row | _by_person(detection)
    return row | _BY_MACHINE | {"classificationProbability": detection.score}


def _emptied_by(dismissed: list[ReportedDetection]) -> Row:
    """A blank is a person's word only if people have dismissed all of its outlines."""
    if refit := next((outline.refit for outline in dismissed if outline.refit), None):
        return _BY_MACHINE | {"classifiedBy": f"seal-edge, refit {refit}"}
    last = max(dismissed, key=lambda outline: outline.decided_at or "", default=None)
    return _by_person(last) if last else {}


def _by_person(detection: ReportedDetection) -> Row:
    when = detection.decided_at and f"{detection.decided_at[:19]}Z"
    return _BY_HAND | {"classifiedBy": detection.decided_by, "classificationTimestamp": when}
