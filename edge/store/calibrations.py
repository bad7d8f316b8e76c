"""The limits of the verdicts that a lab has fitted, and the waiting sightings that they bear on."""

import json
from dataclasses import asdict, dataclass

from edge.match.ranking import SHIPPED_LIMITS, VerdictLimits
from edge.store.database import Store
from edge.store.proposals import BEST_MATCH
from edge.store.records import select

CALIBRATION = "calibration"  # the kind of decision
_METHOD = "model || ' ' || settings"  # the same on every machine, which its id is not


@dataclass
class WaitingVerdict:
    id: int
    method_id: int
    verdict: str
    score: float
    grade: float | None
    view: str
    flaw: str | None  # of its best pose


def value_for(store: Store, method_id: int, limits: VerdictLimits) -> str:
    """The value of a decision that sets these limits for this method of matching."""
    method = store.value(f"SELECT {_METHOD} FROM methods WHERE id = ?", [method_id])
    return json.dumps({"method": method} | asdict(limits))


def limits_for(store: Store, method_id: int) -> VerdictLimits:
    query = f"""SELECT json_extract(value, '$.known') AS known, json_extract(value, '$.new') AS new
        FROM decisions WHERE kind = '{CALIBRATION}' AND undone_at IS NULL
        AND json_extract(value, '$.method') = (SELECT {_METHOD} FROM methods WHERE id = ?)
        ORDER BY ordered_at DESC, uid LIMIT 1"""
    return store.record(VerdictLimits, query, [method_id]) or SHIPPED_LIMITS


def waiting_verdicts(store: Store) -> list[WaitingVerdict]:
    columns = select(
        WaitingVerdict,
        score="coalesce(score, 0)",
        view="iif(view = 'unknown', proposed_view, view)",
        flaw="""(SELECT flaw FROM poses WHERE sighting_id = sightings.id
            ORDER BY declined IS NULL DESC, grade DESC)""",
    )
    query = f"""{columns} FROM sightings LEFT JOIN {BEST_MATCH}
        WHERE needs_decision = 1 AND matched_revision >= 0"""
    return store.records(WaitingVerdict, query)


def set_verdict(store: Store, sighting_id: int, verdict: str, reason: str | None) -> None:
    query = "UPDATE sightings SET verdict = ?, reason = ? WHERE id = ?"
    store.change(query, [verdict, reason, sighting_id])
