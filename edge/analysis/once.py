"""The main job, once: copy cards in one thread while another works through the queue."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from edge.analysis.jobs import warm_up
from edge.analysis.models import Models
from edge.analysis.runner import ANALYSIS_LOCK, Analysis, Observer
from edge.analysis.workers import Pool
from edge.errors import EdgeError
from edge.intake.cards import Card, CardFinder
from edge.intake.importer import CardImport
from edge.intake.wipe_status import wipe_status
from edge.intake.workspace import Workspace
from edge.store import queue
from edge.store.imports import Import, present_imports
from edge.store.locks import locked
from edge.store.stations import Stations

_PAUSE = 0.05  # seconds


def card_finder(workspace: Workspace) -> CardFinder:
    own = (workspace.config.data.resolve(), workspace.archive.root.resolve())
    return CardFinder(Stations(workspace.store).names, own)


def cards_in(
    workspace: Workspace, paths: Sequence[Path], station: str | None, survey: bool
) -> list[Card]:
    finder = card_finder(workspace)
    cards = {}
    for path in map(Path.resolve, paths):
        if any(path.is_relative_to(own) for own in finder.leave_out):
            raise EdgeError(
                f"{path} is seal-edge's own data. To analyse it again, use `edge reanalyse`"
            )
        for card in finder.find(path):
            cards[card.root] = replace(
                card,
                station=station or card.station,
                survey=survey or card.survey,
                told_station=bool(station),
                told_survey=survey,
            )
    return list(cards.values())


def unfinished_card(workspace: Workspace, source: Import) -> Card | None:
    """If it is still at its path, and some of its files are not safely in the archive."""
    status = wipe_status(workspace, source)
    if not status.present or status.safe or (source.in_place and source.copied_at):
        return None
    others = (other.source for other in present_imports(workspace.store) if other.id != source.id)
    return Card(source.source, source.station, inner=(*others, *card_finder(workspace).leave_out))


@dataclass
class Copying:
    """What the copying thread has done so far."""

    imports: list[int] = field(default_factory=list)
    files: int = 0
    copied: int = 0
    stop: threading.Event = field(default_factory=threading.Event)


def import_cards(
    workspace: Workspace,
    workers: Pool,
    cards: Sequence[Card],
    in_place: bool,
    observe: Observer = lambda *_: None,
) -> Iterator[Copying]:
    """Yields now and then, until all is copied and analysed."""
    progress = Copying()
    for _ in range(workers.count if cards else 0):  # they start up while the first files are copied
        workers.submit(warm_up, Models.of(workspace.config))
    with ThreadPoolExecutor(1) as thread:
        copying = thread.submit(_copy, workspace, cards, in_place, progress)
        try:
            for _ in work_off_queue(workspace, workers, lambda: not copying.done(), observe):
                yield progress
        finally:
            progress.stop.set()
    copying.result()
    yield progress


def work_off_queue(
    workspace: Workspace,
    workers: Pool,
    copying: Callable[[], bool] = lambda: False,
    observe: Observer = lambda *_: None,
) -> Iterator[None]:
    """Yields now and then. If the service or another command is at the queue, this waits for it."""
    while True:
        with locked(workspace.config.data / ANALYSIS_LOCK, wait=False) as ours:
            if ours:
                analysis = Analysis(workspace, workers, observe)
                while (busy := analysis.step(more := copying())) or more:
                    time.sleep(0 if busy else _PAUSE)
                    yield
                return
        if not copying() and not any(queue.depths(workspace.store).values()):
            return
        time.sleep(4 * _PAUSE)
        yield


def _copy(opened: Workspace, cards: Sequence[Card], in_place: bool, progress: Copying) -> None:
    with Workspace(opened.config, opened.apply_decisions) as workspace:
        jobs = [CardImport(workspace, card, in_place) for card in cards]
        for card, job in zip(cards, jobs, strict=True):
            job.note(card.take_inventory())
            progress.files += len(job.to_copy)
            progress.imports += [job.import_id] if job.import_id else []
        for job in jobs:
            for count in job.copy():
                progress.copied += count
                if progress.stop.is_set():
                    return
