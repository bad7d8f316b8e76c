"""Take in a card: note every file in the ledger, then copy and queue what is new."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from edge.errors import EdgeError
from edge.intake.assignment import check_cameras, follow_card, withdraw_import
from edge.intake.cards import STATION_FILES, Card
from edge.intake.copier import copy_files
from edge.intake.dating import settle_times
from edge.intake.inventory import Files, Inventory, is_same_size_and_date, is_temporary
from edge.intake.medium import StaleMountError
from edge.intake.naming import Naming
from edge.intake.recognise import earlier_import, fingerprints
from edge.intake.workspace import Workspace
from edge.media.listing import is_discarded
from edge.store import cameras, imports
from edge.store.imports import VANISHED, FileRecord, Import
from edge.store.stations import Stations, spelling_of
from edge.text import storable

_BATCH_FILES = 32
_BATCH_BYTES = 128_000_000


class CardImport:
    def __init__(
        self,
        workspace: Workspace,
        card: Card,
        in_place: bool = False,
        watched: bool = False,
        naming: Naming | None = None,
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._card = card
        self._in_place = in_place
        self._watched = watched
        self._naming = naming or Naming(workspace)
        self.import_id: int | None = None  # stays None for a folder that holds nothing
        self.to_copy: list[FileRecord] = []

    def note(
        self, inventory: Inventory, unsettled: frozenset[str] = frozenset(), recheck: bool = True
    ) -> None:
        """Bring the ledger up to date with what is on the card. `unsettled` files are left for
        later. With `recheck`, a file whose archived copy is lost is to be copied again."""
        root, store = self._card.root, self._store
        settled = {path: file for path, file in inventory.files.items() if path not in unsettled}
        problem = storable(f"cannot list {inventory.errors[0]}") if inventory.errors else None
        # Commands and the service may see one card at once, and must agree on its import.
        with self._workspace.noting():
            earlier, ledger = earlier_import(store, root, inventory.files, self._in_place)
            if not (ledger or problem or any(file.kind != "litter" for file in settled.values())):
                imports.mark_absent(store, root)
                return
            to_do = self._to_do(inventory, settled, earlier if recheck else None, ledger)
            if earlier and not earlier.station_declared and _has_photos(to_do):
                earlier = earlier if _has_photos(ledger.values()) else self._unnamed(earlier)
            if not (earlier and earlier.station) and (to_do or not self._watched):
                self._card = self._naming.checked(
                    self._card, inventory, earlier.id if earlier else None
                )
            elif not self._card.declared:  # a name never overrules where an import is now
                self._card = replace(
                    self._card, station=None, question=earlier.question if earlier else None
                )
            with store.writing():
                self.import_id = earlier.id if earlier else self._add_import()
                unchanged = (
                    earlier and earlier.present and earlier.copied_at and not earlier.unsettled
                )
                if to_do or problem or unsettled or not unchanged:
                    imports.mark_present(store, self.import_id, root, len(unsettled), problem)
                    imports.save_files(store, self.import_id, to_do)
                if to_do or unsettled:
                    imports.mark_growing(store, self.import_id, self._quiet_at(inventory))
                if not problem:
                    self._note_vanished(self.import_id, ledger, inventory.files)
        # What the archive lacks goes first, in case the card is pulled again.
        self.to_copy = sorted(
            (file for file in to_do if file.state == "waiting"),
            key=lambda file: (file.sha256 is not None, is_discarded(file.path)),
        )
        if earlier:
            # The marker is often the last file of a folder to arrive. Reading it again is no news.
            markers = (file for file in to_do if file.path.lower() in STATION_FILES)
            marked = not all(is_same_size_and_date(ledger.get(file.path), file) for file in markers)
            self._refile(earlier, marked or not ledger)

    def copy(self) -> Iterator[int]:
        """Yields the number of files in each batch, once that batch is safely recorded."""
        if self.import_id is None:
            return
        store = self._store
        try:
            if self.to_copy and not self._in_place:
                self._require_room()
            for batch in _batches(self.to_copy):
                if not os.path.exists(self._card.root):  # noqa: PTH110 - a pulled card can raise
                    raise StaleMountError(self._card.root)
                copy_files(self._workspace, self.import_id, batch)
                yield len(batch)
        except StaleMountError:
            imports.mark_absent(store, self._card.root)
            return
        except EdgeError as error:
            imports.set_problem(store, self.import_id, storable(str(error)))
            raise
        source = imports.get_import(store, self.import_id)
        if source.copied_at is None:
            check_cameras(self._workspace, source.id)
            with store.writing():
                self._workspace.apply_decisions(store, settle_times(store, source.id))
            self._workspace.move_files()
            imports.mark_copied_if_whole(store, source.id)

    def _unnamed(self, earlier: Import) -> Import:
        """Its folder's name was taken before there were any photos to check the name by."""
        cameras.file_import(self._store, earlier.id, None, declared=False)
        return replace(earlier, station=None)

    def _to_do(
        self, inventory: Inventory, settled: Files, rechecked: Import | None, ledger: Files
    ) -> list[FileRecord]:
        """The ledger's new rows."""
        unread = {file.path for file in inventory.unread(ledger)}
        if rechecked and not self._in_place:
            lost = self._workspace.lost_copies(rechecked.id)
            unread |= {file.path for file in ledger.values() if file.sha256 in lost}
        to_do = {
            path: _to_do(file, ledger.get(path)) for path, file in settled.items() if path in unread
        }
        for path, fingerprint in fingerprints(self._card.root, inventory.files, to_do).items():
            to_do[path] = replace(to_do[path], fingerprint=fingerprint)
        return list(to_do.values())

    def _note_vanished(self, import_id: int, ledger: Files, listed: Files) -> None:
        """A file that went before it was copied stays in the ledger as not copied, unless it was
        a copying program's own, or now belongs to a card inside this one."""
        for file in ledger.values():
            if file.accounted_for or file.path in listed:
                continue
            path = self._card.root / file.path
            moved_inside = any(map(path.is_relative_to, self._card.inner)) and path.exists()
            if moved_inside or is_temporary(file):
                imports.remove_file(self._store, import_id, file.path)
            elif file.reason != VANISHED:
                imports.save_files(self._store, import_id, [replace(file, reason=VANISHED)])

    def _quiet_at(self, inventory: Inventory) -> float | None:
        """Nothing tells a copy into a watched folder that has ended from one that has paused."""
        may_grow = self._watched and not inventory.insertion
        return time.time() + self._workspace.config.quiet_seconds if may_grow else None

    def _refile(self, earlier: Import, afresh: bool) -> None:
        card, store = self._card, self._store
        if earlier.withdrawn and card.asked_for:
            withdraw_import(self._workspace, earlier.id, withdrawn=False)
        station = card.station and spelling_of(store, card.station)
        overrules = afresh or not earlier.station or card.overrules(earlier)
        differs = station != earlier.station or card.declared > earlier.station_declared
        moved = station and overrules and differs
        boat_survey = card.boat_survey and earlier.kind != "survey" and (afresh or card.told_survey)
        if moved or boat_survey:
            card = replace(card, station=station if moved else None, boat_survey=boat_survey)
            follow_card(self._workspace, earlier, card)
            check_cameras(self._workspace, earlier.id)
        elif not earlier.station:
            cameras.set_question(store, earlier.id, card.question)

    def _add_import(self) -> int:
        card, store = self._card, self._store
        station = card.station and spelling_of(store, card.station)
        deployments = Stations(store).deployments.get(station or "", [])
        boat_survey = card.boat_survey or "survey" in (period.trigger for period in deployments)
        import_id = imports.add_import(store, card.root, boat_survey, self._in_place)
        cameras.file_import(store, import_id, station, card.declared)
        cameras.set_question(store, import_id, card.question)
        return import_id

    def _require_room(self) -> None:
        with self._workspace.archiving() as archive:
            # A file of the same name and size as an archived one is most likely a duplicate.
            if needed := sum(file.size for file in imports.unfamiliar(self._store, self.to_copy)):
                archive.require_room(needed)


def _to_do(listed: FileRecord, recorded: FileRecord | None) -> FileRecord:
    if listed.kind == "litter":
        return replace(listed, state="skipped", reason="a file of the operating system")
    return replace(listed, sha256=recorded.sha256) if recorded else listed


def _has_photos(files: Iterable[FileRecord]) -> bool:
    return any(file.kind in ("photo", "video") for file in files)


def _batches(files: list[FileRecord]) -> Iterator[list[FileRecord]]:
    batch: list[FileRecord] = []
    for file in files:
        batch.append(file)
        if len(batch) == _BATCH_FILES or sum(file.size for file in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
