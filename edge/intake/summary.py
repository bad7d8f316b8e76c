"""All that there is to say of one import, for commands and pages alike."""

from typing import Any

from edge.intake.wipe_status import Verdict, verdict_on
from edge.intake.workspace import Workspace
from edge.store import tallies
from edge.store.imports import STATES, Import
from edge.text import storable


def card_summary(
    workspace: Workspace, source: Import, verdict: Verdict | None = None
) -> dict[str, Any]:
    """Without a `verdict`, the card and the archive are looked at again to reach one."""
    store = workspace.store
    verdict = verdict or verdict_on(workspace, source)
    files = tallies.files_by_state(store, source.id)
    files["waiting"] += source.unsettled
    return {
        "import": source.id,
        "source": storable(str(source.source)),
        "station": source.station,
        "kind": source.kind,
        "started_at": source.started_at,
        "state": verdict.state,
        "present": verdict.present,
        "safe_to_wipe": verdict.safe and not verdict.replaced,
        "verdict": str(verdict),
        "copies": 0 if source.in_place or not verdict.safe else 2 if source.second_copy else 1,
        "second_copy": source.second_copy,
        "files": {"found": files.total()} | {state: files[state] for state in STATES},
        "photos": tallies.photos_of_import(store, source.id),
        "troubles": [
            {"file": storable(path), "reason": why}
            for path, why in tallies.troubles(store, source.id)
        ],
        "not_analysed": [storable(path) for path in tallies.not_analysed(store, source.id)],
        "elsewhere": tallies.filed_elsewhere(store, source.id),
        "clock": tallies.clock_flags(store, source.id),
    }
