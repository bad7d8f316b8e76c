"""The main job, once: copy cards in one thread while another works through the queue."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from edge.analysis.cluster import Cluster
from edge.analysis.jobs import warm_up
from edge.analysis.models import Models
from edge.analysis.runner import ANALYSIS_LOCK, Analysis, Observer
from edge.analysis.workers import Pool, Workers
from edge.config import Config
from edge.errors import EdgeError
from edge.intake.cards import Card
from edge.intake.importer import CardImport
from edge.intake.naming import Naming
from edge.intake.plan import cards_in
from edge.intake.summary import CardSummary, card_summary
from edge.intake.workspace import Workspace
from edge.progress import follow_stages
from edge.store import queue
from edge.store.imports import get_import
from edge.store.locks import locked

_PAUSE = 0.05  # seconds
_STAGES = {"copy": "Copying", "segment": "Counting", "describe": "Describing", "match": "Matching"}


def open_workers(config: Config, scheduler: str | None) -> Pool:
    return Cluster(scheduler) if scheduler else Workers.of(config)


def run_cards(
    workspace: Workspace,
    paths: Sequence[Path],
    station: str | None = None,
    boat_survey: bool = False,
    in_place: bool = False,
    scheduler: str | None = None,
) -> list[CardSummary]:
    Models.of(workspace.config).require()
    cards = cards_in(workspace, paths, station, boat_survey)
    with open_workers(workspace.config, scheduler) as workers:
        import_ids = sorted(set(import_cards(workspace, workers, cards, in_place)))
    if not import_ids:
        raise EdgeError(f"found no files in {', '.join(map(str, paths))}")
    return [card_summary(workspace, get_import(workspace.store, known)) for known in import_ids]


@dataclass
class _Copying:
    """What the copying thread has done so far."""

    imports: list[int] = field(default_factory=list)
    files_left: int = 0
    stop: threading.Event = field(default_factory=threading.Event)


def import_cards(
    workspace: Workspace,
    workers: Pool,
    cards: Sequence[Card],
    in_place: bool,
    observe: Observer = lambda *_: None,
) -> list[int]:
    """Returns the imports' ids, once all is copied and analysed."""
    progress = _Copying()
    for _ in range(workers.count if cards else 0):  # they start up while the first files are copied
        workers.submit(warm_up, Models.of(workspace.config))
    with ThreadPoolExecutor(1) as thread:
        copying = thread.submit(_copy, workspace, cards, in_place, progress)
        steps = _steps(workspace, workers, lambda: not copying.done(), observe)
        try:
            follow_stages(
                steps,
                _STAGES,
                lambda: queue.depths(workspace.store) | {"copy": progress.files_left},
            )
        finally:
            progress.stop.set()
    copying.result()
    return progress.imports


def work_off_queue(workspace: Workspace, workers: Pool) -> None:
    import_cards(workspace, workers, [], in_place=False)


def catch_up(workspace: Workspace) -> None:
    with Workers.of(workspace.config) as workers:
        work_off_queue(workspace, workers)


def _steps(
    workspace: Workspace, workers: Pool, copying: Callable[[], bool], observe: Observer
) -> Iterator[None]:
    """If the service or another command is at the queue, this waits for it."""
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


def _copy(opened: Workspace, cards: Sequence[Card], in_place: bool, progress: _Copying) -> None:
    with opened.reopened() as workspace:
        naming = Naming(workspace)
        jobs = [CardImport(workspace, card, in_place, naming=naming) for card in cards]
        for card, job in zip(cards, jobs, strict=True):
            job.note(card.take_inventory())
            progress.files_left += len(job.to_copy)
            progress.imports += [job.import_id] if job.import_id else []
        for job in jobs:
            for count in job.copy():
                progress.files_left -= count
                if progress.stop.is_set():
                    return
