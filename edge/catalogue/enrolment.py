"""Add a lab's known seals to the catalogue, and account for each of its files, rows and columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from edge.analysis.models import Models
from edge.analysis.once import work_off_queue
from edge.analysis.workers import Workers
from edge.catalogue.choosing import choose_for_waiting, hold_back_if_strange
from edge.catalogue.doubts import Doubt, check_catalogue, standing_doubts
from edge.catalogue.entries import (
    ALREADY_THERE,
    ENROLLED,
    NOT_TAKEN,
    PASSED_OVER,
    WAITING,
    Hints,
    LedgerLine,
    Reading,
)
from edge.catalogue.records import Register, save_records
from edge.catalogue.shelving import Shelved, Shelving
from edge.catalogue.sources import read_source
from edge.config import Config
from edge.intake.workspace import ApplyDecisions, Workspace
from edge.store import catalogue, named_photos, queue, tallies
from edge.store.catalogue_copies import copy_catalogue
from edge.store.database import DATABASE_FILE, Store
from edge.store.tallies import CatalogueSize


@dataclass
class Enrolment:
    added: int  # photos
    already_there: int
    waiting: int  # for a person to pick the seal
    failed: int  # files, rows and cells that were not taken
    encounters: int
    size: CatalogueSize
    new_individuals: list[str] = field(repr=False)
    doubts: list[Doubt] = field(repr=False)  # on the photos that were added
    ledger: list[LedgerLine] = field(repr=False)

    @property
    def warnings(self) -> list[str]:
        return [f"{line.what}: {line.outcome}: {line.note}" for line in self.ledger if line.is_news]

    @property
    def duplicates(self) -> list[str]:
        """Two names that are likely one seal."""
        doubts = (doubt for doubt in self.doubts if doubt.kind == "duplicate")
        return [str(doubt).partition(": ")[2] for doubt in doubts]

    @property
    def is_complete(self) -> bool:
        return not any(line.needs_a_person for line in self.ledger)


def enroll_from(
    workspace: Workspace,
    source: Path,
    cut_outs: bool,
    hints: Hints | None = None,
    in_place: bool = False,
    checked: bool = True,
) -> Enrolment:
    """Also brings the candidates of earlier sightings up to date."""
    store = workspace.store
    Models.of(workspace.config).require()
    register, batch = Register(store), named_photos.open_batch(store)
    reading = read_source(source, hints or Hints(), register.ids)
    encounters = save_records(store, register, reading)
    with Workers.of(workspace.config) as workers:
        shelved = Shelving(workspace, register, reading, batch, in_place).run(workers, cut_outs)
        work_off_queue(workspace, workers)
        named = (register.find(entry.individual) for entry in reading.entries if entry.file)
        choose_for_waiting(workspace, workers, {known.id for known in named if known})
        _catch_up(workspace, workers)
        for _ in range(2 * checked):  # a photo that is held back voids the checks that it is in
            for check in check_catalogue(workspace):
                hold_back_if_strange(workspace, check, batch)
        _catch_up(workspace, workers)
    named_photos.close_batch(store, batch)
    added = {_account_for(store, photo, reading, batch) for photo in shelved}
    files = [line.outcome for line in reading.ledger if line.kind == "file"]
    return Enrolment(
        added=files.count(ENROLLED),
        already_there=files.count(ALREADY_THERE),
        waiting=files.count(WAITING),
        failed=sum(line.outcome == NOT_TAKEN for line in reading.ledger),
        encounters=encounters,
        size=tallies.catalogue_size(store),
        new_individuals=register.added,
        doubts=[
            doubt for doubt in standing_doubts(store) if {doubt.photo.id, doubt.other.id} & added
        ],
        ledger=reading.ledger,
    )


def rehearse(
    config: Config, apply_decisions: ApplyDecisions, source: Path, cut_outs: bool, hints: Hints
) -> Enrolment:
    """The same enrolment on a copy of the catalogue, which is then thrown away."""
    with scratch_workspace(config, apply_decisions) as scratch:
        if (config.data / DATABASE_FILE).exists():
            with Store(config.data) as store:
                copy_catalogue(store, scratch.store)
        with scratch.reopened() as copy:  # which now knows the archive as its own
            return enroll_from(copy, source, cut_outs, hints, in_place=True)


@contextmanager
def scratch_workspace(config: Config, apply_decisions: ApplyDecisions) -> Iterator[Workspace]:
    """An empty data folder with the same models, which may read the same archive."""
    with TemporaryDirectory(prefix="seal-edge-") as folder:
        places = {"data": Path(folder), "archive": config.archive_folder}
        with Workspace(config.model_copy(update=places), apply_decisions) as workspace:
            yield workspace


def _catch_up(workspace: Workspace, workers: Workers) -> None:
    if any(queue.depths(workspace.store).values()):
        work_off_queue(workspace, workers)


def _account_for(store: Store, shelved: Shelved, reading: Reading, batch: int) -> int | None:
    """Returns its catalogue photo, if this enrolment added it, even before an interruption."""
    if not (named := named_photos.get_named(store, shelved.named_id)):
        return None
    photo = catalogue.get_photo(store, named_photos.catalogue_photo_of(store, named))
    outcome, note = WAITING, named.reason or ""
    if named.state == named_photos.REMOVED:
        outcome, note = PASSED_OVER, "a person has removed it from the catalogue"
    elif photo and shelved.state_before == named_photos.ENROLLED:
        outcome, note = ALREADY_THERE, ""
    elif photo:
        outcome = ENROLLED
        note = f"it is of no use for matching: {photo.declined}" if photo.declined else note
    reading.note(
        "file", shelved.path, outcome, note, photo.individual if photo else named.individual
    )
    return photo.id if photo and (outcome == ENROLLED or named.batch == batch) else None
