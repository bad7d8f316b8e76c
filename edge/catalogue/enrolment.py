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
from edge.errors import UnreadableError
from edge.intake.archive import checksum, unique_name
from edge.intake.workspace import Workspace
from edge.match.ranking import LIKELY_KNOWN, Candidate, verdict_of
from edge.media.capture import read_capture
from edge.media.video import read_frames
from edge.segment.detection import box_of, box_overlap
from edge.store import catalogue, individuals
from edge.store.database import Store
from edge.store.originals import Original, find_original, save_original
from edge.store.shapes import box_in
from edge.text import folder_name, storable
from edge.vocabulary import SEAL

_CLEARLY_LARGER = 2  # times the area of the next seal


@dataclass(frozen=True)
class Enrolled:
    entry: Entry
    outcome: Literal["added", "known", "failed"]
    note: str | None = None
    number: int | None = None  # of its catalogue photo, if it was added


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
    for entry in (one for one in entries if one.file is None):
        number = _individual(store, entry)
        if entry.date:
            individuals.add_encounter(store, number, entry.date.isoformat(), entry.place)


def likely_duplicates(
    store: Store, known: KnownSeals, photos: Sequence[int]
) -> Iterator[tuple[int, Candidate | None]]:
    """For each catalogue photo, any other individual that it surely matches."""
    known.refresh()
    owners = known.matcher.individuals
    for number in photos:
        features = catalogue.features_of(store, number) if number in owners else None
        own = {photo for photo, one in owners.items() if one == owners.get(number)}
        candidates = known.matcher([features] if features else [], 2, own)
        yield number, candidates[0] if verdict_of(candidates) == LIKELY_KNOWN else None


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
    seals = sorted(
        (one for one in findings if one.detection.label == SEAL),
        key=lambda one: -one.detection.area,
    )
    if not seals:
        raise UnreadableError(
            "found no seal. If the photo is cropped to the animal, use --cut-outs"
        )
    largest, *others = (one.detection for one in seals if one.frame == seals[0].frame)
    if others and largest.area < _CLEARLY_LARGER * others[0].area:
        raise UnreadableError(
            f"took none of its {len(others) + 1} seals, since none is clearly the largest. Crop it"
            " to one"
        )
    x, y, width, height = largest.bbox
    choice = f"took the largest of {len(others) + 1} seals, {width} x {height} px at {x}, {y}"
    return seals[0].frame, largest.outline, choice if others else None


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
    for other in catalogue.enrolled_from(store, sha256):
        if box_overlap(box_of(outline), box_in(other)) > 0.8:
            raise UnreadableError(f"this very photo is already enrolled as {other['name']}")
    _archive(workspace, entry, path, sha256)
    row = {
        "sha256": sha256,
        "source_path": storable(str(path.absolute())),
        "frame": frame,
        "view": entry.view,
        "taken_at": entry.date.isoformat() if entry.date else read_capture(path).taken_at,
        "place": entry.place,
    }
    with store.writing():
        number = catalogue.add_catalogue_photo(store, _individual(store, entry), outline, row)
    return Enrolled(entry, "added", note, number)


def _individual(store: Store, entry: Entry) -> int:
    number = individuals.enrolled_id(store, entry.individual)
    sex = None if entry.sex == "unknown" else entry.sex
    if entry.aliases or sex or entry.birth_year:
        individuals.describe_individual(store, number, entry.aliases, sex, entry.birth_year)
    return number


def _update_if_enrolled(store: Store, entry: Entry, sha256: str) -> bool:
    individual = individuals.find_individual(store, entry.individual)
    for photo in catalogue.enrolled_from(store, sha256):
        if individual and individual["id"] in (photo["individual_id"], photo["enrolled_as"]):
            _individual(store, entry)
            date = entry.date.isoformat() if entry.date else None
            catalogue.annotate_catalogue_photo(store, photo["id"], entry.view, date, entry.place)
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
