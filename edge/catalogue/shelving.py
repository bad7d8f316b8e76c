"""Store a lab's named photos: a copy in the archive, and the seals that each one shows."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.arrays import Floats
from edge.catalogue.choosing import holder_of, save_and_place
from edge.catalogue.entries import CONTRADICTED, NOT_TAKEN, Entry, Reading
from edge.catalogue.placing import place_named_photos
from edge.catalogue.records import Register
from edge.catalogue.subject import find_seals
from edge.errors import UnreadableError
from edge.intake.archive import checksum, unique_name
from edge.intake.workspace import Workspace
from edge.media.capture import read_capture
from edge.progress import tracked
from edge.segment.detection import box_of
from edge.store import named_photos
from edge.store.named_photos import NamedPhoto, NewNamedPhoto
from edge.store.originals import Original, find_original, save_original
from edge.store.records import outline_json
from edge.text import folder_name, name_key, storable


@dataclass(frozen=True)
class Shelved:
    path: Path
    named_id: int
    state_before: str | None  # None if it is new


@dataclass
class Shelving:
    """Each photo is committed by itself, so a second run goes on where the first was stopped."""

    workspace: Workspace
    register: Register
    reading: Reading
    batch: int
    in_place: bool  # for a data folder that is thrown away

    def run(self, workers: Workers, cut_outs: bool) -> list[Shelved]:
        shelved, new = [], []
        self._names: dict[str, dict[int | str, Entry]] = defaultdict(dict)  # by checksum
        photos = [(entry, entry.file) for entry in self.reading.entries if entry.file]
        for entry, path in tracked(photos, "Checking files"):
            try:
                sha256 = checksum(path)
                self._compare_with_earlier_row(entry, sha256)
                if named := self._update(entry, sha256):
                    self._archive(entry, path, sha256)
                    shelved.append(Shelved(path, named.id, named.state))
                else:
                    new.append((entry, path, sha256))
            except (OSError, UnreadableError) as error:
                self._refuse(entry, getattr(error, "strerror", error))
        job = partial(find_seals, Models.of(self.workspace.config), cut_outs)
        outcomes = tracked(workers.each(job, new), "Enrolling", len(new))
        for (entry, path, sha256), outcome in outcomes:
            try:
                if isinstance(outcome, UnreadableError):
                    raise outcome
                if named := self._update(entry, sha256):  # it was listed twice
                    shelved.append(Shelved(path, named.id, named_photos.ENROLLED))
                else:
                    shelved.append(Shelved(path, self._add(entry, path, sha256, *outcome), None))
            except UnreadableError as error:
                self._refuse(entry, error)
        return shelved

    def _refuse(self, entry: Entry, cause: object) -> None:
        note = f"{cause} ({entry.origin})" if entry.origin else cause
        self.reading.note("file", entry.file, NOT_TAKEN, note, entry.individual)

    def _compare_with_earlier_row(self, entry: Entry, sha256: str) -> None:
        key = name_key(entry.individual)
        first = self._names[sha256].setdefault(self.register.ids.get(key, key), entry)
        for field in ("view", "date", "place") if entry.origin and first.origin else ():
            said = getattr(entry, field), getattr(first, field)
            if len(set(said) - {None, "unknown"}) > 1:
                note = f"the photo's {field} is {said[0]}, but {said[1]} in {first.origin}"
                self.reading.note("cell", entry.origin, CONTRADICTED, note, entry.individual)

    def _update(self, entry: Entry, sha256: str) -> NamedPhoto | None:
        """If the photo is there under this name. What the entry does not give stays as it was."""
        store, known = self.workspace.store, self.register.find(entry.individual)
        for named in named_photos.from_file(store, sha256) if known else ():
            if known and named.known_id == known.id:
                before = vars(named).copy()
                named.view = named.view if entry.view == "unknown" else entry.view
                named.taken_at = self._date(entry, named.taken_at)
                named.year, named.place = entry.year or named.year, entry.place or named.place
                if entry.outline and len(named.outlines) != 1 and not named.chosen:
                    named.chosen, named.reason = outline_json(np.array(entry.outline)), None
                if vars(named) != before:
                    save_and_place(self.workspace, named)
                return named
        return None

    def _add(self, entry: Entry, path: Path, sha256: str, frame: int, seals: list[Floats]) -> int:
        store = self.workspace.store
        holder = holder_of(store, sha256, box_of(seals[0])) if len(seals) == 1 else None
        if holder and holder.individual_id != self.register.ids.get(name_key(entry.individual)):
            raise UnreadableError(f"this very photo is already enrolled as {holder.individual}")
        names = [other.individual for other in self._names[sha256].values()]
        reason = None
        if not seals:
            reason = "found no seal. If the photo is cropped to the animal, use --cut-outs"
        elif len(names) > 1 and not entry.outline:
            reason = f"this very photo is given as {' and '.join(names)}"
        elif len(seals) > 1:
            reason = f"it is not clear which of its {len(seals)} seals is meant"
        self._archive(entry, path, sha256)
        outlines = list(map(outline_json, seals))
        with store.writing():
            photo = NewNamedPhoto(
                sha256,
                self.register.enrol(entry.individual).id,
                storable(str(path.absolute())),
                frame,
                entry.view,
                self._date(entry, read_capture(path).taken_at),
                entry.year,
                entry.place,
                self.batch,
                reason,
                chosen=None if reason else outlines[0],
                seals=f"[{','.join(outlines)}]",
            )
            named_id = named_photos.add_named(store, photo)
            place_named_photos(store, [sha256])
            self.workspace.apply_decisions(store, [sha256])
        return named_id

    @staticmethod
    def _date(entry: Entry, otherwise: str | None) -> str | None:
        """A row's date outranks the camera's, and the camera's outranks one in a file's name."""
        given = entry.date.isoformat() if entry.date else None
        return given or otherwise if entry.origin else otherwise or given

    def _archive(self, entry: Entry, path: Path, sha256: str) -> None:
        """A new model describes the catalogue anew, and the user's folder may be gone by then."""
        store, size = self.workspace.store, path.stat().st_size
        known = find_original(store, sha256)
        if self.in_place:
            save_original(store, Original(sha256, size, False, PurePosixPath(path.absolute())))
            return
        place = PurePosixPath(
            "catalogue", folder_name(entry.individual), unique_name(path.name, sha256)
        )
        with self.workspace.archiving() as archive:
            if known and known.archived:
                place = known.path
                if archive.holds(place, sha256):
                    return
            archive.require_room(size)
            archive.stage(path, sha256)
            if not archive.commit({sha256: place}):
                raise UnreadableError("its copy in the archive did not read back the same")
            save_original(store, Original(sha256, size, True, place))
