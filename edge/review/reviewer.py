"""Record a decision and put it in force, all or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeAlias, TypeVar
from uuid import uuid4

from edge.analysis.linking import link
from edge.analysis.refitted import Refits
from edge.analysis.verdicts import restate_verdicts
from edge.catalogue.placing import place_named_photos
from edge.errors import EdgeError
from edge.intake.dating import settle_times
from edge.review.effective import apply_decisions
from edge.review.names import settle_names
from edge.store import decisions, detections, poses, refits, sightings, times
from edge.store.calibrations import CALIBRATION
from edge.store.database import Store
from edge.store.decisions import Anchor, Decision, Statement
from edge.store.records import Outlined

Record = TypeVar("Record")
Made: TypeAlias = tuple[Statement, Sequence[Anchor]]


class ConflictError(EdgeError):
    """What the reviewer saw is no longer so."""


@dataclass(frozen=True)
class Reviewer:
    store: Store
    name: str
    batch: str | None = None  # shared by the decisions that one action makes

    def in_one_batch(self) -> "Reviewer":
        return replace(self, batch=self.batch or uuid4().hex)

    def decide(self, statement: Statement, anchors: Sequence[Anchor] = ()) -> int:
        return self.decide_all([(statement, anchors)])[0]

    def decide_all(self, made: Sequence[Made]) -> list[int]:
        batch = self.in_one_batch().batch
        with self.store.writing():
            decision_ids = [
                decisions.add_decision(self.store, statement, self.name, anchors, batch)
                for statement, anchors in made
            ]
            checksums = [anchor.sha256 for _, anchors in made for anchor in anchors]
            self._put_in_force({statement.kind for statement, _ in made}, checksums)
        return decision_ids

    def undo(self, decision_id: int) -> str:
        """Returns its summary."""
        with self.store.writing():
            decision = found(decisions.get_decision(self.store, decision_id), "decision")
            if decision.undone_at:
                raise ConflictError(f"{decision.undone_by} has already undone that")
            self.undo_all([decision])
        return decision.summary

    def undo_all(self, made: Sequence[Decision]) -> None:
        """Those that are undone already stay as they are."""
        made = [decision for decision in made if not decision.undone_at]
        with self.store.writing():
            checksums = []
            for decision in made:
                checksums += decisions.checksums_touched_by(self.store, decision.id)
                decisions.mark_undone(self.store, decision.id, self.name)
            self._put_in_force({decision.kind for decision in made}, checksums)
            for decision in made:
                self.redate(decision.id)

    def redate(self, decision_id: int) -> None:
        """Put in force what a decision, or its undoing, means for the times of photos."""
        for import_id in times.imports_corrected_by(self.store, decision_id):
            apply_decisions(self.store, settle_times(self.store, import_id))

    def _put_in_force(self, kinds: set[str], checksums: list[str]) -> None:
        checksums = list(dict.fromkeys([*checksums, *settle_names(self.store)]))
        place_named_photos(self.store, checksums)
        doubted = Refits(self.store).checksums_dismissed(refits.poses_in(self.store, checksums))
        apply_decisions(self.store, dict.fromkeys(checksums + doubted))
        if twice := detections.named_twice(self.store, checksums):
            photo = PurePath(twice.source_path).name
            raise EdgeError(f"{twice.individual} would be two seals at once in {photo}")
        if "grouping" in kinds:
            regroup(self.store, checksums, unlink_others=True)
        if CALIBRATION in kinds:
            restate_verdicts(self.store)


def regroup(store: Store, checksums: Iterable[str], unlink_others: bool) -> None:
    """Put the poses in these photos where people have grouped them."""
    in_photos = (seal for sha256 in checksums for seal in detections.in_photo(store, sha256))
    for pose in (seal for seal in in_photos if seal.id == seal.pose_id):
        if pose.grouping:
            link(store, pose, sightings.sighting_from(store, pose.grouping))
        elif unlink_others:
            poses.set_sighting(store, pose.id, None)


def anchor_on(seal: Outlined, part: int = 0, exemplar: bool = False) -> Anchor:
    return Anchor(seal.sha256, seal.frame, seal.outline, part, exemplar)


def found(record: Record | None, what: str) -> Record:
    if record is None:
        raise ConflictError(f"that {what} is no longer there. Someone may have changed it just now")
    return record
