"""May this card be wiped?

A card is safe only if every file now on it was read from that card since it was inserted, and its
bytes are in the archive and not known to be damaged. The ledger is never taken on trust for this:
the card and the archive are looked at again.
"""

import os
import time
from dataclasses import dataclass, replace
from typing import Literal, get_args

from edge.errors import EdgeError, UnreadableError
from edge.intake.inventory import Files, Inventory, is_unfinished_photo, take_inventory
from edge.intake.medium import StaleMountError, insertion_of
from edge.intake.recognise import is_same_folder
from edge.intake.workspace import Workspace
from edge.media.pixels import read_picture
from edge.store import imports, tallies
from edge.store.imports import Import
from edge.store.tallies import Shortfall
from edge.text import counted, storable

CardState = Literal[
    "safe", "copying", "pulled_early", "failed", "damaged", "replaced", "closed", "in_place"
]
CARD_STATES: tuple[CardState, ...] = get_args(CardState)
_SETTLED = ("safe", "replaced", "closed", "in_place")


@dataclass(frozen=True)
class WipeStatus:
    state: CardState
    reason: str = ""  # why it is not safe, and what to do next
    present: bool = True  # whether the import's path still holds this card
    not_copied: int = 0
    can_close: bool = False  # whether only a person's word can end it

    @property
    def safe(self) -> bool:
        return self.state == "safe"

    @property
    def needs_attention(self) -> bool:
        return self.state not in _SETTLED

    def __str__(self) -> str:
        if not self.safe:
            return f"Do not wipe: {self.reason}"
        removed = ", unless it has been in a camera since it was removed"
        return f"Safe to wipe{'' if self.present else removed}"


def recorded_statuses(workspace: Workspace) -> dict[Import, WipeStatus]:
    """Of every import, by the ledger alone. That is enough for a chart, but not for wiping."""
    store = workspace.store
    damaged = tallies.damaged_copies(store)
    return {
        source: _judge(source, tallies.shortfall(store, source), damaged[source.id], source.present)
        for source in imports.all_imports(store)
    }


def wipe_status(workspace: Workspace, source: Import) -> WipeStatus:
    if not os.path.lexists(source.source):
        return _of_removed_card(workspace, source)
    if source.in_place and source.copied_at:  # never safe, and it may hold a million photos
        return _judge(source, Shortfall(), 0, source.present)
    # Wiping a folder also wipes the cards inside it, so those must be safe too.
    inner = {
        other.source: status
        for other in imports.present_inside(workspace.store, source.source)
        if (status := wipe_status(workspace, other)).present
    }
    try:
        inventory = take_inventory(source.source, inner)
    except StaleMountError as error:
        return _of_removed_card(workspace, source, storable(str(error)))
    occupied = bool(inventory.to_archive or inventory.errors)
    ledger = imports.files_of(workspace.store, source.id) if source.present else {}
    same = source.present and is_same_folder(source, ledger, inventory.files)
    if not (same or (source.present and inner and not occupied)):
        taken = "other files are at its path now. This import was wholly copied, but says nothing"
        taken += " about them. Go by their own import, or make one with `edge run`"
        return _of_removed_card(workspace, source, taken if occupied or inner else None)
    status = _of_present_card(workspace, source, ledger, inventory)
    if status.safe and (unsafe := [path for path, inside in inner.items() if not inside.safe]):
        where = storable(str(unsafe[0]))
        return WipeStatus("copying", f"{where} inside it is not safe to wipe. See its own import")
    return status


def close_import(workspace: Workspace, import_id: int, closed: bool = True) -> None:
    """Stop waiting for what will never come. A card that does return opens its import again."""
    status = wipe_status(workspace, imports.get_import(workspace.store, import_id))
    if closed and not (status.can_close or status.state == "closed"):
        raise EdgeError(f"import {import_id} is not waiting for a card or a file. {status}")
    imports.set_closed(workspace.store, import_id, closed)


def _of_removed_card(
    workspace: Workspace, source: Import, replaced: str | None = None
) -> WipeStatus:
    """`replaced` says what is at its path instead."""
    shortfall = tallies.shortfall(workspace.store, source)
    status = _with_archive(workspace, source, shortfall, present=False)
    return WipeStatus("replaced", replaced, False) if replaced and status.safe else status


def _of_present_card(
    workspace: Workspace, source: Import, ledger: Files, inventory: Inventory
) -> WipeStatus:
    unread = [file for file in inventory.unread(ledger) if file.kind != "litter"]
    if source.copied_at and len(unread) != source.unsettled:
        # So that pulling the card cannot turn it safe again.
        imports.note_unread(workspace.store, source, len(unread))
    recorded = [ledger[file.path] for file in unread if file.path in ledger]
    to_confirm = sum(not file.accounted_for and file.sha256 is not None for file in recorded)
    gone = sum(not (file.accounted_for or path in inventory.files) for path, file in ledger.items())
    shortfall = Shortfall(
        not_copied=len(unread) - to_confirm + gone,
        to_confirm=to_confirm,
        failed=sum(file.state == "failed" for file in recorded),
        gone=gone,
    )
    if inventory.errors:
        source = replace(source, problem=storable(f"cannot list {inventory.errors[0]}"))
    status = _with_archive(workspace, source, shortfall, present=True)
    if not status.safe:
        return status
    for folder in (workspace.archive.root, workspace.config.data):
        whole_card = inventory.insertion and os.path.ismount(source.source)
        if folder.resolve().is_relative_to(source.source) or (
            whole_card and insertion_of(folder) == inventory.insertion
        ):
            return WipeStatus("failed", f"{folder} lies inside it. Keep that on another disk")
    if source.quiet_at and not source.closed_at:
        return _of_last_arrival(workspace, source, ledger, inventory)
    return status


def _of_last_arrival(
    workspace: Workspace, source: Import, ledger: Files, inventory: Inventory
) -> WipeStatus:
    """A copy into a watched folder that broke off ends in half a photo, and lacks the rest."""
    arrivals = [
        (inventory.changed_ns[file.path], unfinished, file.path)
        for file in inventory.to_archive
        if (unfinished := is_unfinished_photo(file)) or file.kind != "other"
    ]
    if not arrivals:
        return WipeStatus("safe")
    _, unfinished, last = max(arrivals)
    sha256, name = ledger[last].sha256 or "", storable(last)
    outcome = "failed" if unfinished else tallies.outcome_of(workspace.store, sha256)
    if outcome == "waiting" and ledger[last].kind == "video":
        return WipeStatus("copying", f"its last file, {name}, may be cut short. Wait for analysis")
    try:
        if outcome == "waiting":
            read_picture(workspace.location_of(sha256), scale=0)
    except UnreadableError:
        outcome = "failed"
    if outcome != "failed":
        return WipeStatus("safe")
    reason = (
        f"its last file, {name}, cannot be read whole, so the copy into this folder seems to have"
        " broken off. Copy the card here again. If that file is damaged on the card too,"
        f" {_close(source)}"
    )
    return WipeStatus("failed", reason, can_close=True)


def _with_archive(
    workspace: Workspace, source: Import, shortfall: Shortfall, present: bool
) -> WipeStatus:
    if workspace.archive.is_present() and not source.in_place:
        return _judge(source, shortfall, len(workspace.lost_copies(source.id)), present)
    if (status := _judge(source, shortfall, 0, present)).safe:
        reason = f"the archive is not at {workspace.archive.root}. Mount its disk"
        return WipeStatus("failed", reason, present)
    return status


def _judge(source: Import, shortfall: Shortfall, lost: int, present: bool) -> WipeStatus:
    """`lost` counts the archived copies that are damaged or missing."""
    if source.in_place:
        advice = "Import it without --in-place to make a copy"
        reason = f"it was indexed in place, so these are the only copies. {advice}"
        return WipeStatus("in_place", reason, present)
    state: CardState = "failed" if source.problem or (present and shortfall.failed) else "copying"
    facts = [source.problem, *_in_words(shortfall, lost)]
    only_gone = shortfall.not_copied == shortfall.gone and not shortfall.to_confirm
    can_close = False
    if not any(facts):
        state, advice = "safe", ""
    elif not present and source.closed_at:
        state, advice = "closed", f"It was closed on {source.closed_at[:10]}"
    elif not present and (source.problem or shortfall != Shortfall()):
        state, can_close = "failed" if source.problem else "pulled_early", True
        facts[0:0] = ["it was removed too early"]
        advice = f"Put it back. If it will never return, {_close(source)}"
    elif state == "failed":
        advice = "Mend the cause or try another card reader, then run `edge retry`"
    elif not only_gone:
        advice = "Leave it in. If nothing is copying it, run `edge retry`"
    elif lost:
        state, can_close = "damaged", not present
        advice = "Import it again, or run `edge verify --repair-from BACKUP`"
    elif source.closed_at:
        state, advice = "safe", ""
    else:
        state, can_close = "failed", True
        advice = f"Put back what has gone from it. If that will never return, {_close(source)}"
    if state == "safe" and present and _may_still_grow(source):
        reason = "files were still arriving a moment ago. Wait until the copy into it has ended"
        return WipeStatus("copying", reason)
    reason = f"{'; '.join(filter(None, facts))}. {advice}" if advice else ""
    return WipeStatus(state, reason, present, shortfall.not_copied, can_close)


def _in_words(shortfall: Shortfall, lost: int) -> list[str]:
    counts = {
        "not copied": shortfall.not_copied,
        "copied earlier, but still to be read again": shortfall.to_confirm,
        "damaged in the archive or missing from the archive": lost,
    }
    return [
        f"{counted(count, 'file')} {'is' if count == 1 else 'are'} {words}"
        for words, count in counts.items()
        if count
    ]


def _may_still_grow(source: Import) -> bool:
    # The upper bound is for a clock that was set back.
    return source.quiet_at is not None and 0 < source.quiet_at - time.time() <= 3600


def _close(source: Import) -> str:
    return f"close the import (`edge close {source.id}`)"
