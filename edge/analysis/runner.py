"""Work through the queue: hand runs and poses to the workers, store what they return, and match."""

import errno
import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge.analysis import jobs, results, times
from edge.analysis.identities import Identities
from edge.analysis.linking import link_some
from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.analysis.times import TimeJob
from edge.analysis.worker import CrashError
from edge.analysis.workers import Pool, Workers
from edge.describe.features import Description
from edge.errors import EdgeError, OutOfMemoryError, UnreadableError
from edge.intake.shelving import framing_for
from edge.intake.workspace import Workspace
from edge.segment.runs import Segmented, Shot
from edge.store import descriptions, queue
from edge.store.descriptions import Undescribed
from edge.store.photos import Photo, requeue_cleared_suspects
from edge.store.stations import Stations

ANALYSIS_LOCK = "analysis.lock"  # held by the one process that works through a data folder's queue
Observer = Callable[[str, float, int], None]  # a stage, the seconds spent, and on how many items
_MATCH_EVERY = 1.0  # seconds
_PATIENCE = 0.2  # seconds to wait for a worker before looking at the queue again


@dataclass(frozen=True)
class _Run:
    photos: list[Photo]
    shots: list[Shot]

    @property
    def path(self) -> Path:
        return self.shots[0].path


@dataclass(frozen=True)
class _Describing:
    job: Undescribed
    path: Path


_Job = _Run | _Describing | TimeJob


class Analysis:
    def __init__(
        self, workspace: Workspace, workers: Pool, observe: Observer = lambda *_: None
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._workers = workers
        self._observe = observe
        self._models = Models.of(workspace.config)
        self._reader = self._models.feature_reader()
        self.methods = Methods(self._store, self._models)
        self.methods.adopt()
        self._identities = Identities(workspace, self.methods)
        self._running: dict[Future[Any], _Job] = {}
        self._matched_at = 0.0
        self._crashed: set[str] = set()
        self._rejoined: set[str] = set()  # runs
        self._starved: set[Path] = set()  # first files of the jobs that ran out of memory
        self._put_off: list[_Job] = []

    def step(self, copying: bool = False) -> bool:
        """Do a moment's work. Returns False when there was none to do."""
        settled = times.settle_next(self._workspace)
        while len(self._running) < self._workers.capacity and (
            self._describe() or self._segment(copying) or self._read_times()
        ):
            pass
        now, started = time.monotonic(), time.thread_time()
        busy = settled or bool(self._running)
        # A sighting may still grow while photos are being analysed, so it is matched now and then.
        due = not busy or now - self._matched_at > _MATCH_EVERY
        linked = link_some(self._store, self.methods.describe, self._identities.same_fur)
        matched = linked or (due and self._identities.match())
        if matched:
            self._observe("match", time.thread_time() - started, 1)
        elif due:
            self._matched_at = now
        for future in wait(self._running, 0 if matched else _PATIENCE, FIRST_COMPLETED).done:
            job = self._running.pop(future)
            try:
                if isinstance(job, _Run):
                    self._store_run(job, future)
                    self._rejoin(job.photos[0])
                elif isinstance(job, TimeJob):
                    self._store_times(job, future)
                else:
                    self._store_descriptions(job, future)
            except OutOfMemoryError:
                # Tried once more. Then its photos stay waiting, and the others go first.
                self._put_off += [job] if job.path in self._starved else []
                self._starved.add(job.path)
        if self._put_off and not (matched or busy or copying):
            raise OutOfMemoryError(
                f"{OutOfMemoryError()}. {self._put_off[0].path} still waits to be analysed"
            )
        # Linking may have sent poses back to be described.
        busy = busy or self._describe()
        if not (matched or busy or copying):
            self._identities.tidy()
        return matched or busy

    def _taken(self) -> list[_Job]:
        return [*self._running.values(), *self._put_off]

    def _segment(self, copying: bool) -> bool:
        busy = [photo for job in self._taken() if isinstance(job, _Run) for photo in job.photos]
        if photos := queue.next_run(self._store, busy, copying, times.awaited_work()):
            stations, location_of = Stations(self._store), self._workspace.location_of
            shots = [
                Shot(location_of(photo.sha256), framing_for(stations, photo)) for photo in photos
            ]
            future = self._workers.submit(jobs.segment, self._models, shots)
            self._running[future] = _Run(photos, shots)
        return bool(photos)

    def _describe(self) -> bool:
        busy = [task.job.sha256 for task in self._taken() if isinstance(task, _Describing)]
        if job := descriptions.next_undescribed(self._store, self.methods.describe, busy):
            path = self._workspace.location_of(job.sha256)
            future = self._workers.submit(jobs.describe, self._models, path, job.wanted)
            self._running[future] = _Describing(job, path)
        return job is not None

    def _read_times(self) -> bool:
        busy = [job for job in self._taken() if isinstance(job, TimeJob)]
        if job := times.next_job(self._workspace, busy):
            self._running[self._workers.submit(times.read_times, job.paths, job.banners)] = job
        return job is not None

    def _store_times(
        self, job: TimeJob, future: Future[tuple[list[times.Reading | None], float]]
    ) -> None:
        try:
            readings = self._workers.outcome(future)[0]
        except CrashError:  # segmenting finds the file that is to blame
            readings = [None] * len(job.photos)
        times.save_readings(self._workspace, job, readings)

    def _store_run(self, run: _Run, future: Future[tuple[list[Segmented], float]]) -> None:
        try:
            segmented, seconds = self._workers.outcome(future)
        except CrashError as error:
            results.note_crash(self._store, run.photos, str(error))
            return
        for photo, shot, result in zip(run.photos, run.shots, segmented, strict=True):
            if result.error and self._should_retry(photo.sha256, shot.path, result.error):
                return
        methods = [self.methods.segment(shot.framing) for shot in run.shots]
        features = self._reader.of_poses(segmented)
        results.save_run(self._workspace, run.photos, segmented, methods, features)
        self._observe("segment", seconds, len(run.photos))

    def _rejoin(self, photo: Photo) -> None:
        """Seals are followed only within a run, so photos that were tried alone make a run again.
        Only once, since the run itself may be what crashes."""
        if photo.is_suspect and photo.run and photo.run not in self._rejoined:
            with self._store.writing():
                if requeue_cleared_suspects(self._store, photo.run):
                    self._rejoined.add(photo.run)

    def _store_descriptions(
        self, task: _Describing, future: Future[tuple[list[Description], float]]
    ) -> None:
        try:
            described, seconds = self._workers.outcome(future)
            self._observe("describe", seconds, len(described))
        except UnreadableError as error:
            first_crash = isinstance(error, CrashError) and task.job.sha256 not in self._crashed
            self._crashed.add(task.job.sha256)
            if first_crash or self._should_retry(task.job.sha256, task.path, str(error)):
                return
            described = descriptions.unreadable(task.job, error)
        descriptions.save(self._store, task.job, self.methods.describe, described)

    def _should_retry(self, sha256: str, path: Path, error: str) -> bool:
        """Whether the file was moved or completed meanwhile. Raises if the archive has gone."""
        if path.exists():
            if error.startswith(os.strerror(errno.ENOENT)) and not isinstance(
                self._workers, Workers
            ):
                raise EdgeError(
                    f"the cluster's workers cannot see {path}. They need it at that very path"
                )
            return False
        return self._workspace.settled_location(sha256) != path
