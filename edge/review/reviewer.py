"""Record a decision and put it in force, all or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from edge.errors import EdgeError
from edge.store import decisions, individuals, poses, rulings
from edge.store.database import Row, Store


class ConflictError(EdgeError):
    """What the reviewer saw is no longer so."""


@dataclass(frozen=True)
class Reviewer:
    store: Store
    name: str

    def decide(self, kind: str, summary: str, regions: Sequence[Row] = (), **more: Any) -> int:
        with self.store.writing():
            number = decisions.add_decision(self.store, kind, self.name, summary, regions, **more)
            put_in_force(self.store, [one["sha256"] for one in regions], kind == "grouping")
        return number

    def undo(self, number: int) -> str:
        """Returns its summary."""
        with self.store.writing():
            decision = found(decisions.get_decision(self.store, number), "decision")
            if decision["undone_at"]:
                raise ConflictError(f"{decision['undone_by']} has already undone that")
            files = decisions.files_touched_by(self.store, number)
            decisions.mark_undone(self.store, number, self.name)
            put_in_force(self.store, files, decision["kind"] == "grouping")
        return str(decision["summary"])


def put_in_force(store: Store, files: Sequence[str], regroup: bool) -> None:
    files = list(dict.fromkeys([*files, *individuals.settle_names(store)]))
    rulings.apply_decisions(store, files)
    if twice := rulings.named_twice(store, files):
        raise EdgeError(
            f"{twice['name']} would be two seals at once in {PurePath(twice['source_path']).name}"
        )
    if regroup:
        poses.regroup(store, files)


def found(row: Row | None, what: str) -> Row:
    if row is None:
        raise ConflictError(f"that {what} is no longer there. Someone may have changed it just now")
    return row
