"""Find cards under the watched folders, and copy them a batch at a time, taking turns."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edge.errors import EdgeError
from edge.intake.archive import on_progress
from edge.intake.cards import Card
from edge.intake.importer import CardImport
from edge.intake.inventory import Inventory
from edge.intake.plan import card_finder
from edge.intake.wipe_status import wipe_status
from edge.intake.workspace import Workspace
from edge.service.changes import Changes
from edge.store import imports
from edge.store.imports import FileRecord
from edge.store.originals import damaged_checksums
from edge.text import printable
from edge.web.health import Health, log

_IDLE_SHARE = 0.01  # of a core, for timed rescans; a large tree is rescanned less often
_MOUNT_POLL = 1.0  # seconds


@dataclass
class _Tracked:
    done_with: int | None = None  # a hash of the last listing that left nothing to do
    young: dict[FileRecord, float] = field(default_factory=dict)  # when each was first seen so
    copying: Iterator[int] | None = None
    look_again: bool = False
    noted: bool = False


class Scanner:
    def __init__(
        self, workspace: Workspace, folders: Sequence[Path], in_place: bool, health: Health
    ) -> None:
        self._workspace = workspace
        self._folders = folders
        self._in_place = in_place
        self._health = health
        self._settle = workspace.config.settle_seconds
        self.changes = Changes(folders, card_finder(workspace).leave_out, self._settle)
        self._cards: dict[Path, _Tracked] = {}
        self._rescan_at = self._poll_at = 0.0
        self._troubles: dict[Path, str] = {}

    @property
    def copying(self) -> bool:
        return any(card.copying for card in list(self._cards.values()))

    def step(self) -> bool:
        """Returns False when there is nothing to copy."""
        on_progress.set(lambda: self._health.beat("Copying"))
        now = time.monotonic()
        if now >= self._poll_at:
            self._poll_at = now + _MOUNT_POLL
            self._rescan_at = 0 if self.changes.remounted() else self._rescan_at
        changed = self.changes.take_settled()
        if now >= self._rescan_at:
            started = time.thread_time()
            self._scan(None)
            cost = 0 if self.copying else time.thread_time() - started
            self._rescan_at = now + max(self._workspace.config.rescan_seconds, cost / _IDLE_SHARE)
        elif changed:
            self._scan(changed)
        for root, card in self._cards.items():
            if card.copying:
                self._copy_a_batch(root, card, card.copying)
        self._health.report("Copying", next(iter(self._troubles.values()), None))
        return self.copying

    def _find_cards(self) -> dict[Path, Card]:
        finder = card_finder(self._workspace)
        present = (folder for folder in self._folders if folder.is_dir())
        return {card.root: card for folder in present for card in finder.find(folder, watched=True)}

    def _scan(self, changed: list[Path] | None) -> None:
        cards = self._find_cards()
        for source in imports.present_imports(self._workspace.store):
            if source.source not in cards and any(map(source.source.is_relative_to, self._folders)):
                imports.mark_absent(self._workspace.store, source.source)
        self._troubles = {root: why for root, why in self._troubles.items() if root in cards}
        known = self._cards
        self._cards = {root: known.get(root, _Tracked()) for root in cards}
        for root, card in cards.items():
            touched = changed is None or any(_touches(path, card) for path in changed)
            if touched or root not in known:
                self._look_at(card, self._cards[root])
                self._health.beat("Copying")

    def _look_at(self, card: Card, tracked: _Tracked) -> None:
        if tracked.copying:
            tracked.look_again = True
            return
        try:
            inventory = card.take_inventory()
        except EdgeError as error:
            imports.mark_absent(self._workspace.store, card.root)
            self._troubles[card.root], tracked.done_with = str(error), None
            return
        # A copy that is found damaged is made again while its card is still there.
        damaged = damaged_checksums(self._workspace.store)
        content = hash((*inventory.files.values(), *inventory.errors, damaged))
        if content == tracked.done_with:
            return
        tracked.done_with = None
        # A card that arrived just now was listed as a part of the folder that it arrived in.
        holds_cards = card.root in (*self._folders, *(path.parent for path in card.inner))
        occupied = inventory.files or inventory.errors
        if occupied and holds_cards and self._find_cards().get(card.root) != card:
            self.changes.note(str(card.root))
            return
        unsettled = self._unsettled(inventory, tracked)
        if unsettled:
            self.changes.note(str(card.root))
        job = CardImport(self._workspace, card, self._in_place, watched=True)
        job.note(inventory, unsettled, recheck=bool(damaged) or not tracked.noted)
        tracked.noted = True
        tracked.copying = self._copy(job, tracked, None if unsettled else content)

    def _unsettled(self, inventory: Inventory, tracked: _Tracked) -> frozenset[str]:
        """A camera's clock may be ahead of ours, so a file that looks new is also timed by us."""
        now, recent = time.monotonic(), (time.time() - self._settle) * 1e9
        tracked.young = {
            file: tracked.young.get(file, now)
            for file in inventory.files.values()
            if inventory.changed_ns[file.path] > recent
        }
        young = tracked.young.items()
        return frozenset(file.path for file, seen in young if now - seen < self._settle)

    def _copy(self, job: CardImport, tracked: _Tracked, content: int | None) -> Iterator[int]:
        yield from job.copy()
        source = job.import_id and imports.get_import(self._workspace.store, job.import_id)
        if not source or source.copied_at or source.closed_at:
            tracked.done_with = content
        if source and job.to_copy and content:
            said = "copied" if source.copied_at else wipe_status(self._workspace, source).reason
            log.info("Import %d, %s: %s", source.id, printable(str(source.source)), printable(said))

    def _copy_a_batch(self, root: Path, card: _Tracked, batches: Iterator[int]) -> None:
        card.copying = None  # so that it starts afresh after any error
        try:
            if next(batches, None):
                card.copying = batches
                return
            self._troubles.pop(root, None)
        except EdgeError as error:
            self._troubles[root] = str(error)
        if card.look_again:
            card.look_again = False
            self.changes.note(str(root))


def _touches(folder: Path, card: Card) -> bool:
    inside = folder.is_relative_to(card.root) and not any(map(folder.is_relative_to, card.inner))
    return inside or card.root.is_relative_to(folder)
