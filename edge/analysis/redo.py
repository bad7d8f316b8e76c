"""Do work again: for files that failed, or with another model or setting."""

from dataclasses import dataclass
from pathlib import Path

from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.analysis.once import import_cards, open_workers, work_off_queue
from edge.analysis.workers import Workers
from edge.intake.cards import Card
from edge.intake.plan import card_finder
from edge.intake.shelving import framing_for
from edge.intake.summary import CardSummary, card_summary
from edge.intake.wipe_status import wipe_status
from edge.intake.workspace import Workspace
from edge.store import descriptions, imports, photos, tallies
from edge.store.imports import Import
from edge.store.stations import Stations, spelling_of


@dataclass(frozen=True)
class Reanalysis:
    considered: int
    analysed: int
    failed: int
    absent: list[Path]  # these keep their earlier results


def retry_failed(workspace: Workspace, import_id: int | None) -> list[CardSummary]:
    """Returns the imports that were in trouble, as they are now."""
    store = workspace.store
    troubled = [
        source
        for source in (
            [imports.get_import(store, import_id)] if import_id else imports.all_imports(store)
        )
        if wipe_status(workspace, source).needs_attention
        or not (source.copied_at or source.closed_at)
        or tallies.troubles(store, source.id)
    ]
    photos.requeue_failed(store, import_id)
    descriptions.requeue_unreadable(store)
    with Workers.of(workspace.config) as workers:
        for source in troubled:
            if card := _unfinished_card(workspace, source):
                import_cards(workspace, workers, [card], source.in_place)
        work_off_queue(workspace, workers)
    return [card_summary(workspace, imports.get_import(store, source.id)) for source in troubled]


def reanalyse_photos(
    workspace: Workspace,
    import_id: int | None,
    station: str | None,
    everything: bool,
    scheduler: str | None = None,
) -> Reanalysis:
    """Unless `everything`, only what another segmenter, threshold, region or tiling analysed."""
    store, models = workspace.store, Models.of(workspace.config)
    models.require()
    if import_id:
        imports.get_import(store, import_id)
    if store.meta("has_archive"):
        workspace.archive.require()
    methods, stations = Methods(store, models), Stations(store)
    methods.adopt(insist=True)
    analysed = photos.analysed_photos(store, import_id, station and spelling_of(store, station))
    paths = {
        photo.id: workspace.location_of(photo.sha256)
        for photo in analysed
        if everything or photo.method_id != methods.segment(framing_for(stations, photo))
    }
    absent = {photo_id: path for photo_id, path in paths.items() if not path.exists()}
    with open_workers(workspace.config, scheduler) as workers:
        photos.requeue(store, list(paths.keys() - absent.keys()))
        failed_before = tallies.photos_by_status(store)["failed"]
        work_off_queue(workspace, workers)
    failed = tallies.photos_by_status(store)["failed"] - failed_before
    return Reanalysis(len(analysed), len(paths) - len(absent), failed, list(absent.values()))


def _unfinished_card(workspace: Workspace, source: Import) -> Card | None:
    """If it is still at its path, and some of its files are not safely in the archive."""
    status = wipe_status(workspace, source)
    if not status.present or status.safe or (source.in_place and source.copied_at):
        return None
    others = (
        other.source for other in imports.present_imports(workspace.store) if other.id != source.id
    )
    return Card(
        source.source, question=source.question, inner=(*others, *card_finder(workspace).leave_out)
    )
