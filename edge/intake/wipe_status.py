"""May this card be wiped? The ledger is never taken on trust: card and archive are looked at
again."""

import os
from dataclasses import dataclass
from typing import Literal

from edge.intake.recognise import is_same_folder
from edge.intake.stamps import medium_of, records_of
from edge.intake.workspace import Workspace
from edge.media.listing import list_files
from edge.store import imports, tallies
from edge.store.imports import Import
from edge.text import counted

CardState = Literal["safe", "copying", "pulled_early", "failed", "in_place"]
CARD_STATES: tuple[CardState, ...] = ("safe", "copying", "pulled_early", "failed", "in_place")


@dataclass(frozen=True)
class Verdict:
    state: CardState
    reason: str = ""
    present: bool = True  # whether its source still holds this card

    @property
    def safe(self) -> bool:
        return self.state == "safe"

    @property
    def replaced(self) -> bool:
        """Whether other files have since taken its place, which it says nothing of."""
        return self is _REPLACED

    def __str__(self) -> str:
        if not self.safe:
            return f"Do not wipe: {self.reason}"
        return self.reason or ("Safe to wipe" if self.present else "Safe to wipe (removed since)")


_REPLACED = Verdict(
    "safe", "Was wholly copied. The files at this path now are not part of it", False
)


def recorded_state(workspace: Workspace, source: Import) -> Verdict:
    """By the ledger alone, which is enough for a chart but not for wiping."""
    if source.in_place:
        return Verdict("in_place", "it was indexed in place, so these are the only copies")
    if source.copied_at:
        return Verdict("safe", present=source.present)
    if source.problem:
        return Verdict("failed", source.problem, source.present)
    waiting = counted(
        tallies.files_by_state(workspace.store, source.id)["waiting"] + source.unsettled, "file"
    )
    if not source.present:
        return Verdict("pulled_early", f"it went with {waiting} not copied. Put it back", False)
    if failed := tallies.uncopied_files(workspace.store, source.id):
        return Verdict("failed", f"{counted(failed, 'file')} could not be copied")
    return Verdict("copying", f"{waiting} not copied yet")


def verdict_on(workspace: Workspace, source: Import) -> Verdict:
    verdict = recorded_state(workspace, source)
    if not verdict.safe:
        return verdict
    if doubt := _archive_doubt(workspace, source):
        return Verdict("failed", doubt, source.present)
    if not os.path.exists(source.source):  # noqa: PTH110 - Path.exists raises for a pulled card
        return Verdict("safe", present=False)
    return _look_again(workspace, source)


def _archive_doubt(workspace: Workspace, source: Import) -> str | None:
    root = workspace.archive.root
    if not workspace.archive.is_present():
        return f"the archive is not at {root}"
    for own in (root, workspace.config.data):
        same_disk = source.present and medium_of(own) and medium_of(own) == medium_of(source.source)
        if own.resolve().is_relative_to(source.source) or (
            same_disk and os.path.ismount(source.source)
        ):
            return f"{own} lies inside it"
    missing = len(workspace.missing_copies(source.id))
    return (
        f"{counted(missing, 'file')} missing from the archive. Import it again" if missing else None
    )


def _look_again(workspace: Workspace, source: Import) -> Verdict:
    """Wiping a folder also wipes the cards inside it, so those must be safe too."""
    others = imports.present_imports(workspace.store)
    inner = [one for one in others if source.source in one.source.parents]
    listing = list_files(source.source, [one.source for one in inner])
    if listing.errors:
        return Verdict("failed", f"cannot list {listing.errors[0]}")
    known, found = imports.files_of(workspace.store, source.id), records_of(source.source, listing)
    own = [one for one in found.values() if one.kind != "litter"]
    if not own and not inner:
        return Verdict("safe", present=False)
    if own and not (source.present and is_same_folder(known, found)):
        return _REPLACED
    if new := sum(one.path not in known or known[one.path].stamp != one.stamp for one in own):
        return Verdict("copying", f"{counted(new, 'file')} new or changed since the import")
    for one in inner:
        verdict = verdict_on(workspace, one)
        if not verdict.safe or verdict.replaced:
            return Verdict("copying", f"{one.source} inside it is not wholly copied")
    return Verdict("safe")
