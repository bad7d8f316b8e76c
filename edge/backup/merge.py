"""Fold another machine's data folder into this one. It is only read, and twice is as once."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from edge.errors import EdgeError
from edge.intake.archive import Archive
from edge.intake.filing import refiling
from edge.intake.workspace import Workspace
from edge.store import corrections, imports, individuals, poses, results, rulings
from edge.store.database import Store
from edge.store.imports import Import
from edge.store.merging import Merging
from edge.store.originals import damaged_checksums, find_original, mark_damaged, save_original
from edge.store.stations import Stations, save_deployments, spelling_of
from edge.text import folder_name, name_key

_BATCH = 64


@dataclass
class Merge:
    workspace: Workspace
    theirs: Store
    their_archive: Path
    same: Collection[str] = ()  # names that mean one seal on both machines
    different: Collection[str] = ()  # names that mean two
    taken: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    damaged: set[str] = field(default_factory=set)

    def run(self) -> Iterator[int]:
        """Yields the number of files in each batch."""
        store = self.workspace.store
        if self.theirs.meta("has_archive"):
            Archive(self.their_archive, self.theirs.meta("folder_id"), 0).require()
        self._rows = Merging(store, self.theirs)
        with store.writing():
            self._check_clashes()
            numbers = self._take_individuals()
            self._take_stations()
        for source in imports.all_imports(self.theirs):
            yield from self._take_import(source)
        for row in self._rows.enrolled_photos():
            if self._take_files({row["sha256"]: None}):
                self.taken["catalogue photos"] += self._rows.take_enrolled(
                    row, numbers[row["enrolled_as"]]
                )
        with store.writing():
            results.adopt_orphans(store)
            files = self._rows.decided_files()
            rulings.apply_decisions(store, files)
            poses.regroup(store, files, only_grouped=True)
        if twice := rulings.named_twice(store, files):
            self.notes.append(
                f"{twice['name']} is now confirmed for two seals in {twice['source_path']}."
                " Review it"
            )

    def _check_clashes(self) -> None:
        """Sharing an enrolled photo shows that two of one name are one. Nothing else does."""
        settled = {*map(name_key, self.same), *map(name_key, self.different)}
        clashes = [
            row["name"]
            for row in self._rows.individuals()
            if row["namesake"]
            and not row["ours"]
            and row["name_key"] not in settled
            and not self._rows.share_a_photo(row["id"], row["namesake"])
        ]
        if clashes:
            raise EdgeError(
                f"nothing was merged, since both machines have a seal called {', '.join(clashes)},"
                " and no photo shows that it is the same. Give --same NAME or --different NAME for"
                " each"
            )

    def _take_individuals(self) -> dict[int, int]:
        numbers, renames = {}, {}
        apart = set(map(name_key, self.different))
        for row in self._rows.individuals():
            ours = row["ours"] or (None if row["name_key"] in apart else row["namesake"])
            self.taken["individuals"] += ours is None and row["name_key"] is not None
            numbers[row["id"]] = self._rows.take_individual(row, ours)
            if ours is None and row["namesake"]:
                renames[numbers[row["id"]]] = row
        self.taken["decisions"] += self._rows.take_decisions(numbers)
        for number, row in renames.items():
            self._rows.rename(number, row["name"], f"{row['name']} ({row['uid'][:4]})")
        rulings.apply_decisions(
            self.workspace.store, individuals.settle_names(self.workspace.store)
        )
        return numbers

    def _take_stations(self) -> None:
        store = self.workspace.store
        ours = Stations(store).deployments
        for name, deployments in Stations(self.theirs).deployments.items():
            own = ours.get(spelling_of(store, name))
            if not own:
                save_deployments(store, deployments)
            elif any(
                one.model_copy(update={"station": own[0].station}) not in own for one in deployments
            ):
                self.notes.append(f"{name} has other deployments there. Ours are kept")

    def _take_import(self, theirs: Import) -> Iterator[int]:
        store = self.workspace.store
        station = theirs.station and spelling_of(store, theirs.station)
        ours = imports.get_import(store, self._rows.take_import(theirs.id, station))
        self._take_corrections(theirs.id, ours.id)
        ours = imports.get_import(store, ours.id)
        known = imports.files_of(store, ours.id)
        records = list(imports.files_of(self.theirs, theirs.id).values())
        damaged = damaged_checksums(store)
        have = {
            (one.path, one.sha256)
            for one in known.values()
            if one.accounted_for and one.sha256 not in damaged
        }
        new = [
            one
            for one in sorted(records, key=lambda one: one.reason == imports.REPLACED)
            if one.path not in known or (one.accounted_for and (one.path, one.sha256) not in have)
        ]
        if new:
            imports.reopen(store, ours.id)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            here = self._take_files({one.sha256: ours for one in batch if one.sha256})
            here |= damaged  # the ledger names these, and they keep it unsafe
            with store.writing():
                for one in batch:
                    if one.sha256 and one.sha256 not in here:
                        one = replace(
                            one,
                            state="failed",
                            reason="its copy in the other archive is damaged",
                            sha256=None,
                        )
                    elif one.sha256 and one.accounted_for:
                        one = replace(
                            one,
                            state=(
                                "duplicate"
                                if imports.is_duplicate(store, ours.id, one)
                                else "stored"
                            ),
                        )
                        self.taken["photos"] += self._rows.take_photo(one.sha256 or "", ours.id)
                    imports.save_files(store, ours.id, [one])
            yield len(batch)
        with store.writing():
            for record in records if results.has_orphans(store) else ():
                self._rows.join_poses(record.sha256 or "")
            if theirs.copied_at and (new or not ours.copied_at):
                imports.mark_copied_if_whole(store, ours.id)

    def _take_corrections(self, their_number: int, number: int) -> None:
        store = self.workspace.store
        sides = (store, number), (self.theirs, their_number)
        our_marks, their_marks = (corrections.marks_of(*side) for side in sides)
        if their_marks <= our_marks:
            return
        ours, theirs = (corrections.filing_of(*side) for side in sides)
        if not ours.agrees_with(theirs) and our_marks <= their_marks:
            with refiling(self.workspace, number):
                corrections.adopt(store, number, theirs)
            self.taken["corrected imports"] += 1
        elif not ours.agrees_with(theirs):
            self.notes.append(
                f"Import {number} was corrected on both machines, and has another station or clock"
                " there. Ours is kept; see `edge assign` and `edge shift-clock`"
            )
        corrections.take_marks(store, number, their_marks)

    def _take_files(self, wanted: dict[str, Import | None]) -> set[str]:
        """Each goes onto the shelf of its import here. Returns those that are here now."""
        store = self.workspace.store
        here, copies, originals = set(), {}, {}
        for sha256, source in wanted.items():
            ours, theirs = find_original(store, sha256), find_original(self.theirs, sha256)
            if theirs and ours and ours.damaged:
                copies[sha256] = theirs.location(self.their_archive), ours.path
            elif theirs and theirs.archived and not (ours and ours.archived):
                place = (
                    PurePosixPath(*map(folder_name, source.shelf), *theirs.path.parts[-2:])
                    if source
                    else theirs.path
                )
                copies[sha256], originals[sha256] = (
                    (theirs.location(self.their_archive), place),
                    replace(theirs, path=place, moving_to=None, damaged=False),
                )
            elif theirs:
                here.add(sha256)
                originals |= {} if ours else {sha256: theirs}
        if copies:
            with self.workspace.archiving() as archive:
                here |= archive.take_in(copies)
        with store.writing():
            for sha256 in here & originals.keys():
                save_original(store, originals[sha256])
            for sha256 in here & copies.keys():
                mark_damaged(store, sha256, False)
        self.damaged |= wanted.keys() - here
        return here
