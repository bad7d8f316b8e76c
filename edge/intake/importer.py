"""Take in a card: note every file in the ledger, then copy and queue what is new."""

import os
from collections.abc import Iterator
from dataclasses import replace

from edge.errors import EdgeError
from edge.intake.cards import STATION_FILES, Card
from edge.intake.copier import copy_files
from edge.intake.filing import assign_import, check_clock
from edge.intake.recognise import Files, earlier_import
from edge.intake.stamps import records_of
from edge.intake.workspace import Workspace
from edge.media.listing import Listing
from edge.store import imports
from edge.store.imports import FileRecord, Import
from edge.store.stations import Stations, spelling_of
from edge.text import storable

_BATCH_FILES = 32
_BATCH_BYTES = 128_000_000


class CardImport:
    def __init__(self, workspace: Workspace, card: Card, in_place: bool = False) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._card = card
        self._in_place = in_place
        self.number: int | None = None  # stays None for a folder that holds nothing
        self.to_copy: list[FileRecord] = []

    def note(
        self, listing: Listing, unsettled: frozenset[str] = frozenset(), recheck: bool = True
    ) -> None:
        """Bring the ledger up to date with a listing. `unsettled` files are left for later.
        With `recheck`, a file whose copy has gone from the archive is to be copied again."""
        root, store = self._card.root, self._store
        found = records_of(root, listing)
        problem = storable(f"cannot list {listing.errors[0]}") if listing.errors else None
        with store.writing():
            earlier = earlier_import(store, root, found, self._in_place)
            if (
                not (earlier and earlier[1])
                and not problem
                and all(one.kind == "litter" or one.path in unsettled for one in found.values())
            ):
                for gone in imports.imports_from(store, root):
                    imports.mark_absent(store, gone.id)
                return
            known = earlier[1] if earlier else {}
            self.number = earlier[0].id if earlier else self._add_import()
            lost = (
                self._workspace.missing_copies(self.number)
                if recheck and not self._in_place
                else set()
            )
            known = {
                path: replace(one, state="waiting") if one.sha256 in lost else one
                for path, one in known.items()
            }
            changed = [
                _to_do(one, known.get(one.path))
                for one in found.values()
                if one.path not in unsettled and not _is_done(one, known.get(one.path))
            ]
            vanished = [] if problem or not earlier else _vanished(earlier[1], found)
            self.to_copy = [one for one in changed if one.state == "waiting"]
            settled_before = earlier and earlier[0].copied_at and earlier[0].present
            if changed or problem or unsettled or not settled_before:
                imports.mark_present(store, self.number, root, len(unsettled), problem)
                imports.save_files(store, self.number, changed + vanished)
        if earlier:
            # The marker is often the last file of a folder to arrive.
            marked = any(one.path.lower() in STATION_FILES for one in changed)
            self._refile(earlier[0], marked or not known)

    def copy(self) -> Iterator[int]:
        """Yields the number of files in each batch, once that batch is safely recorded."""
        if self.number is None:
            return
        try:
            if self.to_copy and not self._in_place:
                self._require_room()
            for batch in _batches(self.to_copy):
                if not os.path.exists(self._card.root):  # noqa: PTH110 - a pulled card can raise
                    imports.mark_absent(self._store, self.number)
                    return
                copy_files(self._workspace, self.number, batch)
                yield len(batch)
        except EdgeError as error:
            imports.set_problem(self._store, self.number, storable(str(error)))
            raise
        source = imports.get_import(self._store, self.number)
        if source.copied_at is None:
            for same in imports.unassigned_within(self._store, source.id) if source.station else ():
                assign_import(self._workspace, same, source.station, None)
            check_clock(self._store, self.number)
            imports.mark_copied_if_whole(self._store, self.number)

    def _refile(self, earlier: Import, afresh: bool) -> None:
        """A folder's name never overrules where a person has moved an import."""
        card = self._card
        station = card.station and spelling_of(self._store, card.station)
        moved = station != earlier.station and (afresh or card.told_station or not earlier.station)
        survey = card.survey and earlier.kind != "survey" and (afresh or card.told_survey)
        if (station and moved) or survey:
            assign_import(self._workspace, earlier.id, station if moved else None, survey or None)

    def _add_import(self) -> int:
        card = self._card
        station = card.station and spelling_of(self._store, card.station)
        deployments = Stations(self._store).deployments.get(station or "", [])
        survey = card.survey or any(one.trigger == "survey" for one in deployments)
        return imports.add_import(self._store, card.root, station, survey, self._in_place)

    def _require_room(self) -> None:
        with self._workspace.archiving() as archive:
            # A file of the same name and size as an archived one is most likely a duplicate.
            new = imports.unfamiliar(self._store, self.to_copy)
            if needed := sum(one.size for one in new):
                archive.require_room(needed)


def _is_done(found: FileRecord, known: FileRecord | None) -> bool:
    return known is not None and known.stamp == found.stamp and known.accounted_for


def _to_do(found: FileRecord, known: FileRecord | None) -> FileRecord:
    if found.kind == "litter":
        return replace(found, state="skipped", reason="a file of the operating system")
    return replace(found, sha256=known.sha256 if known else None)


def _vanished(known: Files, found: Files) -> list[FileRecord]:
    """A copying program's temporary file is given up. A photo is waited for, unless renamed."""
    arrivals = {one.size for one in found.values() if one.path not in known}
    return [
        replace(
            one,
            state="skipped" if one.kind == "other" or one.size in arrivals else "waiting",
            reason="it went before it was copied",
        )
        for one in known.values()
        if one.path not in found and one.state == "waiting"
    ]


def _batches(records: list[FileRecord]) -> Iterator[list[FileRecord]]:
    batch: list[FileRecord] = []
    for record in records:
        batch.append(record)
        if len(batch) == _BATCH_FILES or sum(one.size for one in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
