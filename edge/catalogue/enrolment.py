"""Add known seals to the catalogue. Their photos are archived, and queued to be described."""

import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from edge.analysis.known import KnownSeals
from edge.analysis.models import Models
from edge.analysis.once import work_off_queue
from edge.analysis.workers import Workers
from edge.catalogue.details import in_words
from edge.catalogue.entries import Entry, read_entries
from edge.catalogue.names import add_individual, find_individual
from edge.catalogue.subject import find_the_seal
from edge.errors import UnreadableError
from edge.intake.archive import checksum, unique_name
from edge.intake.workspace import Workspace
from edge.match.ranking import MatchVerdict, verdict_of
from edge.media.capture import read_capture
from edge.progress import tracked
from edge.segment.detection import box_overlap
from edge.store import catalogue, individuals
from edge.store.catalogue import NewCataloguePhoto
from edge.store.database import Store
from edge.store.decisions import Statement, add_decision
from edge.store.individuals import Encounter
from edge.store.originals import Original, find_original, save_original
from edge.store.records import Outlined, outline_json
from edge.text import folder_name, storable


@dataclass
class Enrolment:
    added: int = 0
    already_there: int = 0
    failed: int = 0
    warnings: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)  # two names that are likely one seal

    def refuse(self, path: Path, cause: object) -> None:
        self.failed += 1
        self.warnings.append(f"{path}: not enrolled: {cause}")


def enroll_from(workspace: Workspace, source: Path, cut_outs: bool) -> Enrolment:
    """Also brings the candidates of earlier sightings up to date."""
    models, outcome = Models.of(workspace.config), Enrolment()
    models.require()
    entries, loose = read_entries(source)
    for path in loose:
        outcome.refuse(path, "it is in no individual's folder")
    with Workers.of(workspace.config) as workers:
        photo_ids = _enrol(workspace, workers, entries, cut_outs, outcome)
        work_off_queue(workspace, workers)
    _check_added(KnownSeals(workspace, models), photo_ids, outcome)
    return outcome


def _enrol(
    workspace: Workspace, workers: Workers, entries: list[Entry], cut_outs: bool, outcome: Enrolment
) -> list[int]:
    """Returns the new catalogue photos."""
    store, new, photo_ids = workspace.store, [], []
    for entry, path in ((entry, entry.file) for entry in entries if entry.file):
        try:
            sha256 = checksum(path)
        except OSError as error:
            outcome.refuse(path, error.strerror)
            continue
        if _update_if_enrolled(store, entry, sha256):
            _archive(workspace, entry, path, sha256)
            outcome.already_there += 1
        else:
            new.append((entry, path, sha256))
    job = partial(find_the_seal, Models.of(workspace.config), cut_outs)
    for (entry, path, sha256), found in tracked(workers.each(job, new), "Enrolling", len(new)):
        try:
            if isinstance(found, UnreadableError):
                raise found
            frame, outline, choice = found
            if _update_if_enrolled(store, entry, sha256):  # it was listed twice
                outcome.already_there += 1
                continue
            seal = Outlined(sha256, frame, outline_json(outline))
            photo_ids.append(_add(workspace, entry, path, seal))
            outcome.warnings += [f"{path}: {choice}"] if choice else []
        except UnreadableError as error:
            outcome.refuse(path, error)
    for entry in (entry for entry in entries if entry.file is None):
        individual_id = _enrol_individual(store, entry)
        if entry.date:
            encounter = Encounter(entry.date.isoformat(), entry.place or "")
            individuals.add_encounter(store, individual_id, encounter)
    outcome.added = len(photo_ids)
    return photo_ids


def _check_added(known: KnownSeals, photo_ids: list[int], outcome: Enrolment) -> None:
    """Tell of each photo that is of no use, or that surely matches another individual."""
    known.refresh()
    owners, pairs = known.matcher.individuals, set()
    for photo in map(known.photo, tracked(photo_ids, "Checking")):
        if not (features := known.features_of(photo.id)):
            outcome.warnings.append(
                f"{photo.source_path}: kept, but of no use for matching: {photo.declined}"
            )
            continue
        same_seal = {other for other, owner in owners.items() if owner == photo.individual_id}
        candidates = known.matcher([features], 2, same_seal)
        if verdict_of(candidates) == MatchVerdict.LIKELY_KNOWN:
            other = known.photo(candidates[0].photo)
            if (pair := frozenset((photo.individual, other.individual))) not in pairs:
                pairs.add(pair)
                outcome.duplicates.append(
                    f"{photo.individual} and {other.individual}. {photo.source_path} matches"
                    f" {other.source_path} in {candidates[0].keypoints} keypoints"
                )


def _add(workspace: Workspace, entry: Entry, path: Path, seal: Outlined) -> int:
    store = workspace.store
    for other in catalogue.from_file(store, seal.sha256):
        if box_overlap(seal.box, other.box) > 0.8:
            raise UnreadableError(f"this very photo is already enrolled as {other.individual}")
    _archive(workspace, entry, path, seal.sha256)
    taken_at = entry.date.isoformat() if entry.date else read_capture(path).taken_at
    facts = storable(str(path.absolute())), entry.view, taken_at, entry.place
    photo = NewCataloguePhoto(seal.sha256, seal.frame, seal.outline, *facts)
    with store.writing():
        return catalogue.add_enrolled(store, _enrol_individual(store, entry), photo)


def _enrol_individual(store: Store, entry: Entry) -> int:
    """The individual is added if it is new. What the entry does not give stays as it was."""
    with store.writing():
        known = find_individual(store, entry.individual) or add_individual(store, entry.individual)
        known.enrolled = True
        individuals.save_enrolment(
            store, known, list(dict.fromkeys([*known.aliases, *entry.aliases]))
        )
        details = {"sex": entry.sex.replace("unknown", ""), "birth_year": entry.birth_year}
        if given := {name: str(value) for name, value in details.items() if value}:
            summary = f"{known.name}: {in_words(given)}"
            statement = Statement("record", summary, known.id, value=json.dumps(given))
            add_decision(store, statement, "edge enroll")
    return known.id


def _update_if_enrolled(store: Store, entry: Entry, sha256: str) -> bool:
    with store.writing():
        known = find_individual(store, entry.individual)
        for photo in catalogue.from_file(store, sha256):
            if known and known.id in (photo.individual_id, photo.enrolled_as):
                _enrol_individual(store, entry)
                photo.view = photo.view if entry.view == "unknown" else entry.view
                photo.taken_at = entry.date.isoformat() if entry.date else photo.taken_at
                photo.place = entry.place or photo.place
                catalogue.update_photo(store, photo)
                return True
    return False


def _archive(workspace: Workspace, entry: Entry, path: Path, sha256: str) -> None:
    """A new model describes the catalogue anew, and the user's folder may be gone by then."""
    with workspace.archiving() as archive:
        known = find_original(workspace.store, sha256)
        place = PurePosixPath(
            "catalogue", folder_name(entry.individual), unique_name(path.name, sha256)
        )
        if known and known.archived:
            place = known.path
            if archive.holds(place, sha256):
                return
        size = path.stat().st_size
        archive.require_room(size)
        archive.stage(path, sha256)
        if not archive.commit({sha256: place}):
            raise UnreadableError("its copy in the archive did not read back the same")
        save_original(workspace.store, Original(sha256, size, True, place))
