"""Fold another machine's data folder into this folder. The other folder is only read."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from edge.analysis.verdicts import restate_verdicts
from edge.catalogue.names import find_individual
from edge.catalogue.placing import place_named_photos
from edge.config import CONFIG_FILE, settings_in
from edge.errors import EdgeError
from edge.intake.archive import Archive
from edge.intake.assignment import set_withdrawn
from edge.intake.dating import settle_times
from edge.intake.filing import refiling
from edge.intake.naming import doubt_about, stored_sample
from edge.intake.shelving import plan_moves
from edge.intake.versions import earlier_version, key_of_stored
from edge.intake.workspace import Workspace
from edge.progress import tracked
from edge.review.effective import apply_decisions
from edge.review.learning import checksums_to_refit
from edge.review.names import settle_names
from edge.review.reviewer import regroup
from edge.store import (
    cameras,
    corrections,
    decisions,
    detections,
    disagreements,
    imports,
    individuals,
    photos,
    poses,
    refits,
    versions,
)
from edge.store.catalogue_copies import named_checksums, take_named
from edge.store.copies import snapshot_of
from edge.store.database import Store
from edge.store.decisions import Statement
from edge.store.imports import Import
from edge.store.individuals import Individual
from edge.store.merging import Merging
from edge.store.originals import damaged_checksums, find_original, mark_damaged, save_original
from edge.store.stations import Stations, save_deployments, spelling_of
from edge.text import folder_name, name_key

_BATCH = 64


def merge_folder(
    workspace: Workspace,
    folder: Path,
    archive: Path | None,
    same: Collection[str],
    different: Collection[str],
) -> "Merge":
    """Merging the same folder again changes nothing."""
    if folder.samefile(workspace.config.data):
        raise EdgeError(f"{folder} is this data folder itself")
    with snapshot_of(folder, workspace.config.data) as theirs:
        archive = archive or settings_in(folder / CONFIG_FILE).get("archive", folder / "archive")
        merge = Merge(workspace, theirs, archive, same, different)
        list(tracked(merge.run(), "Merging"))
    return merge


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
            our_ids = self._take_individuals()
            self._take_stations()
        for source in imports.all_imports(self.theirs):
            yield from self._take_import(source)
        for photo_id, sha256, enrolled_as in self._rows.enrolled_photos():
            if self._take_files({sha256: None}):
                self.taken["catalogue photos"] += self._rows.take_enrolled(
                    photo_id, our_ids[enrolled_as]
                )
        named = [key for key in named_checksums(self.theirs) if self._take_files({key: None})]
        with store.writing():
            for sha256 in named:
                take_named(store, self.theirs, sha256, our_ids)
            place_named_photos(store, named)
            apply_decisions(store, named)
            poses.adopt_orphans(store)
            for import_id in self._rows.take_corrected_photos():
                apply_decisions(store, settle_times(store, import_id))
            checksums = self._rows.decided_checksums()
            apply_decisions(store, dict.fromkeys(checksums + checksums_to_refit(store)))
            regroup(store, checksums, unlink_others=False)
            restate_verdicts(store)
            for disagreement in disagreements.unsettled(store, unreported=True):
                self.notes.append(f"Disagreement, to be reviewed again: {disagreement}")
            disagreements.mark_reported(store)
        self.workspace.move_files()
        if refits.in_use(self.theirs) and (self.taken["photos"] or self.taken["decisions"]):
            self.notes.append("The refit stays there. `edge learn` fits one to all the decisions")
        if twice := detections.named_twice(store, checksums):
            self.notes.append(
                f"{twice.individual} is now confirmed for two seals in {twice.source_path}."
                " Review it"
            )

    def _namesake(self, theirs: Individual) -> Individual | None:
        return find_individual(self.workspace.store, theirs.name) if theirs.name_key else None

    def _check_clashes(self) -> None:
        """Sharing an enrolled photo shows that two of one name are one seal. Nothing else does."""
        settled = {*map(name_key, self.same), *map(name_key, self.different)}
        clashes = [
            theirs.name
            for theirs in individuals.ever_named(self.theirs)
            if (namesake := self._namesake(theirs))
            and not self._rows.counterpart(theirs)
            and theirs.name_key not in settled
            and not self._rows.share_a_photo(theirs.id, namesake.id)
        ]
        if clashes:
            raise EdgeError(
                f"nothing was merged, since both machines have a seal called {', '.join(clashes)},"
                " and no photo shows that it is the same. Give --same NAME or --different NAME for"
                " each"
            )

    def _take_individuals(self) -> dict[int, int]:
        """With the decisions. Returns our id for each of theirs."""
        store, our_ids, renamed = self.workspace.store, {}, []
        for theirs in individuals.ever_named(self.theirs):
            our_id, namesake = self._rows.counterpart(theirs), self._namesake(theirs)
            if namesake and not our_id and name_key(theirs.name) in map(name_key, self.different):
                renamed.append(theirs)
            elif namesake and not our_id:
                our_id = namesake.id
            self.taken["individuals"] += our_id is None and theirs.name_key is not None
            our_ids[theirs.id] = self._rows.take_individual(theirs, our_id)
            if ours := individuals.get_individual(store, our_ids[theirs.id]):
                ours.enrolled |= theirs.enrolled
                aliases = {name_key(alias): alias for alias in (*theirs.aliases, *ours.aliases)}
                individuals.save_enrolment(store, ours, sorted(aliases.values()))
        self.taken["decisions"] += self._rows.take_decisions(our_ids)
        for theirs in renamed:
            name = f"{theirs.name} ({theirs.uid[:4]})"
            summary = f"{theirs.name} from another machine is renamed {name}"
            statement = Statement("rename", summary, our_ids[theirs.id], value=name)
            decisions.add_decision(store, statement, "edge merge")
        # At once, so that nobody decides again without having seen what the other machine said.
        apply_decisions(store, settle_names(store) + disagreements.checksums_at_stake(store))
        return our_ids

    def _take_stations(self) -> None:
        store = self.workspace.store
        here = Stations(store).deployments
        for name, deployments in Stations(self.theirs).deployments.items():
            spelt = {"station": spelling_of(store, name)}
            if not (ours := here.get(spelt["station"])):
                save_deployments(store, deployments)
            elif any(theirs.model_copy(update=spelt) not in ours for theirs in deployments):
                self.notes.append(f"{name} has other deployments there. Ours are kept")

    def _take_import(self, theirs: Import) -> Iterator[int]:
        store = self.workspace.store
        station = theirs.station and spelling_of(store, theirs.station)
        ours = imports.get_import(store, self._rows.take_import(theirs.id, station))
        self._check_name(theirs, ours)
        self._take_corrections(theirs.id, ours.id)
        ours = imports.get_import(store, ours.id)
        known = imports.files_of(store, ours.id)
        records = list(imports.files_of(self.theirs, theirs.id).values())
        damaged = damaged_checksums(store)
        have = {
            (file.path, file.sha256)
            for file in known.values()
            if file.accounted_for and file.sha256 not in damaged
        }
        new = [
            file
            for file in sorted(records, key=lambda file: file.reason == imports.REPLACED)
            if file.path not in known
            or (file.accounted_for and (file.path, file.sha256) not in have)
        ]
        if new:
            imports.reopen(store, ours.id)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            checksums = [file.sha256 for file in batch if file.sha256]
            # A photo that was indexed in place may have no file left but another version.
            checksums += filter(None, [versions.photo_of(self.theirs, key) for key in checksums])
            here = self._take_files(dict.fromkeys(checksums, ours))
            here |= damaged  # the ledger names these, and they keep it unsafe
            with store.writing():
                for file in batch:
                    if file.sha256 and file.sha256 not in here:
                        file = replace(
                            file,
                            state="failed",
                            reason="its copy in the other archive is damaged",
                            sha256=None,
                        )
                    elif file.sha256 and file.accounted_for:
                        file = replace(
                            file,
                            state=(
                                "duplicate"
                                if imports.is_duplicate(store, ours.id, file)
                                else "stored"
                            ),
                        )
                        self._take_photo(file.sha256 or "", theirs.id, ours)
                    imports.save_files(store, ours.id, [file])
            yield len(batch)
        with store.writing():
            if new and not ours.in_place:
                plan_moves(store, ours.id)  # the photos of a divided import have several shelves
            for record in records if poses.has_orphans(store) else ():
                self._rows.join_poses(record.sha256 or "")
            if theirs.copied_at and (new or not ours.copied_at):
                imports.mark_copied_if_whole(store, ours.id)

    def _check_name(self, theirs: Import, ours: Import) -> None:
        """A name that was only guessed there joins our own cards only if the photos agree."""
        store, station = self.workspace.store, ours.station
        if not station or ours.station_declared or ours.kind == "survey":
            return
        merged_before = imports.first_photo(store, ours.id)
        if merged_before or station in Stations(store).deployments:  # schema 1 declared none
            return
        at_station = cameras.imports_at(store, station, ours.id)
        if only_ours := imports.unknown_to(store, self.theirs, at_station):
            sample = stored_sample(self.theirs, self.their_archive, theirs.id, theirs.station or "")
            archive = self.workspace.archive.root
            if question := doubt_about(sample, store, archive, station, only_ours):
                with store.writing():
                    cameras.file_import(store, ours.id, None, declared=False)
                    cameras.set_question(store, ours.id, question)
                self.notes.append(f"Import {ours.id} has no station here, because {question}")

    def _take_photo(self, sha256: str, their_import: int, source: Import) -> None:
        """Either machine may know the file as another version of a photo."""
        store, theirs = self.workspace.store, versions.photo_of(self.theirs, sha256)
        if not theirs or versions.photo_of(store, sha256):
            return
        if (photo := photos.find_photo(self.theirs, theirs)) and photo.import_id > their_import:
            return  # a withdrawal gave it to a later import, which will bring it
        likeness = versions.likeness_of(self.theirs, theirs)
        if not likeness.picture_key and find_original(store, theirs):  # schema 1 kept no keys
            likeness = likeness._replace(picture_key=key_of_stored(self.workspace, theirs))
        ours = versions.photo_of(store, theirs) or earlier_version(self.workspace, likeness)
        if not ours and find_original(store, theirs):
            self.taken["photos"] += self._rows.take_photo(theirs, source.id, source.station)
            ours = theirs
        for version in {sha256, theirs}:
            if ours and version != ours and find_original(store, version):
                versions.add_version(store, version, ours)

    def _take_corrections(self, their_id: int, import_id: int) -> None:
        store = self.workspace.store
        sides = (store, import_id), (self.theirs, their_id)
        our_marks, their_marks = (corrections.marks_of(*side) for side in sides)
        if their_marks <= our_marks:
            return
        ours, theirs = (corrections.filing_of(*side) for side in sides)
        if not ours.agrees_with(theirs) and our_marks <= their_marks:
            with refiling(self.workspace, import_id):
                affected = set_withdrawn(self.workspace, import_id, theirs.withdrawn)
                if ours.withdrawn:  # it may have been so ever since it came here
                    source = imports.get_import(store, import_id)
                    for sha256 in theirs.cameras:
                        self._take_photo(sha256, their_id, source)
                corrections.adopt(store, import_id, theirs)
            for other in affected:
                with refiling(self.workspace, other):
                    pass
            self.taken["corrected imports"] += 1
        elif not ours.agrees_with(theirs):
            self.notes.append(
                f"Import {import_id} was corrected on both machines, and has another station"
                " there. Ours is kept; see `edge assign`"
            )
        corrections.take_marks(store, import_id, their_marks)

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
                    PurePosixPath(
                        *map(folder_name, source.shelf(source.station)), *theirs.path.parts[-2:]
                    )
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
