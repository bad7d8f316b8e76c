"""Add known seals to the catalogue. Their photos are archived, and queued to be described."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from edge.analysis import jobs
from edge.analysis.known import KnownSeals
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.arrays import Floats
from edge.catalogue.entries import Entry
from edge.catalogue.names import add_individual, find_individual
from edge.catalogue.subject import seals_by_size
from edge.errors import UnreadableError
from edge.intake.archive import checksum, unique_name
from edge.intake.workspace import Workspace
from edge.match.ranking import Candidate, MatchVerdict, verdict_of
from edge.media.capture import read_capture
from edge.media.video import read_frames
from edge.segment.detection import box_of, box_overlap
from edge.store import catalogue, individuals
from edge.store.catalogue import NewCataloguePhoto
from edge.store.database import Store
from edge.store.individuals import Encounter
from edge.store.originals import Original, find_original, save_original
from edge.store.records import outline_json
from edge.text import folder_name, storable

_CLEARLY_LARGER = 2  # times the area of the next seal


@dataclass(frozen=True)
class Enrolled:
    entry: Entry
    outcome: Literal["added", "known", "failed"]
    note: str | None = None
    photo_id: int | None = None  # of its catalogue photo, if it was added


def enrol(
    workspace: Workspace, workers: Workers, entries: Sequence[Entry], cut_outs: bool
) -> Iterator[Enrolled]:
    """Yields what became of each entry that has a photo."""
    store = workspace.store
    new: list[tuple[Entry, Path, str]] = []
    for entry in entries:
        if entry.file is None:
            continue
        try:
            sha256 = checksum(entry.file)
        except OSError as error:
            yield Enrolled(entry, "failed", error.strerror)
            continue
        if _update_if_enrolled(store, entry, sha256):
            _archive(workspace, entry, entry.file, sha256)
            yield Enrolled(entry, "known")
        else:
            new.append((entry, entry.file, sha256))
    job = partial(_find_the_seal, Models.of(workspace.config), cut_outs)
    for (entry, path, sha256), found in workers.each(job, new):
        try:
            if isinstance(found, UnreadableError):
                raise found
            yield _add(workspace, entry, path, sha256, *found)
        except UnreadableError as error:
            yield Enrolled(entry, "failed", str(error))
    for entry in (entry for entry in entries if entry.file is None):
        individual_id = _enrol_individual(store, entry)
        if entry.date:
            encounter = Encounter(entry.date.isoformat(), entry.place or "")
            individuals.add_encounter(store, individual_id, encounter)


def likely_duplicates(
    store: Store, known: KnownSeals, photos: Sequence[int]
) -> Iterator[tuple[int, Candidate | None]]:
    """For each catalogue photo, any other individual that it surely matches."""
    known.refresh()
    owners = known.matcher.individuals
    for photo_id in photos:
        features = catalogue.features_of(store, photo_id) if photo_id in owners else None
        same_seal = {photo for photo, owner in owners.items() if owner == owners.get(photo_id)}
        candidates = known.matcher([features] if features else [], 2, same_seal)
        yield (
            photo_id,
            candidates[0] if verdict_of(candidates) == MatchVerdict.LIKELY_KNOWN else None,
        )


def _find_the_seal(
    models: Models, cut_out: bool, item: tuple[Entry, Path, str]
) -> tuple[int, Floats, str | None]:
    """Its frame and outline, and a note if there was a choice."""
    entry, path, _ = item
    if entry.outline:
        for _ in read_frames(path, scale=0, only={entry.frame}):
            return entry.frame, np.array(entry.outline), None
        raise UnreadableError(f"it has no frame {entry.frame}")
    findings = jobs.examine(models, path, cut_out, described=False).segmented.findings
    frames = {finding.detection: finding.frame for finding in findings}
    seals = seals_by_size(frames)
    if not seals:
        raise UnreadableError(
            "found no seal. If the photo is cropped to the animal, use --cut-outs"
        )
    largest, *others = (seal for seal in seals if frames[seal] == frames[seals[0]])
    if others and largest.area < _CLEARLY_LARGER * others[0].area:
        raise UnreadableError(
            f"took none of its {len(others) + 1} seals, since none is clearly the largest. Crop it"
            " to one"
        )
    x, y, width, height = largest.bbox
    choice = f"took the largest of {len(others) + 1} seals, {width} x {height} px at {x}, {y}"
    return frames[largest], largest.outline, choice if others else None


def _add(
    workspace: Workspace,
    entry: Entry,
    path: Path,
    sha256: str,
    frame: int,
    outline: Floats,
    note: str | None,
) -> Enrolled:
    store = workspace.store
    if _update_if_enrolled(store, entry, sha256):
        return Enrolled(entry, "known")
    for other in catalogue.from_file(store, sha256):
        if box_overlap(box_of(outline), other.box) > 0.8:
            raise UnreadableError(f"this very photo is already enrolled as {other.individual}")
    _archive(workspace, entry, path, sha256)
    taken_at = entry.date.isoformat() if entry.date else read_capture(path).taken_at
    facts = storable(str(path.absolute())), entry.view, taken_at, entry.place
    photo = NewCataloguePhoto(sha256, frame, outline_json(outline), *facts)
    with store.writing():
        photo_id = catalogue.add_enrolled(store, _enrol_individual(store, entry), photo)
    return Enrolled(entry, "added", note, photo_id)


def _enrol_individual(store: Store, entry: Entry) -> int:
    """The individual is added if it is new. What the entry does not give stays as it was."""
    with store.writing():
        known = find_individual(store, entry.individual) or add_individual(store, entry.individual)
        known.enrolled, known.birth_year = True, entry.birth_year or known.birth_year
        known.sex = known.sex if entry.sex == "unknown" else entry.sex
        individuals.save_biography(
            store, known, list(dict.fromkeys([*known.aliases, *entry.aliases]))
        )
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
