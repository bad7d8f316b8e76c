"""A pool of workers. A file that hangs or crashes a decoder costs one worker, which is replaced."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from edge.analysis.worker import Result, Worker
from edge.config import Config
from edge.errors import EdgeError, OutOfMemoryError, UnreadableError, noticing_lack_of_memory

Item = TypeVar("Item")
_Task = tuple[Future[Any], Callable[..., Any], tuple[Any, ...]]


class Pool(ABC):
    count: int

    @property
    def capacity(self) -> int:
        """One job running and one ready, for each worker."""
        return 2 * self.count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def submit(
        self, job: Callable[..., Result], *arguments: Any
    ) -> Future[tuple[Result, float]]: ...

    @abstractmethod
    def outcome(self, future: Future[tuple[Result, float]]) -> tuple[Result, float]:
        """A job's result, and the processor seconds that it took."""

    def each(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | UnreadableError]]:
        """In order, and reading only a little ahead."""
        running: deque[tuple[Item, Future[tuple[Result, float]]]] = deque()

        def oldest() -> tuple[Item, Result | UnreadableError]:
            item, future = running.popleft()
            try:
                return item, self.outcome(future)[0]
            except UnreadableError as error:
                return item, error
            except OutOfMemoryError as error:
                return item, UnreadableError(str(error))

        for item in items:
            running.append((item, self.submit(job, item)))
            if len(running) > 2 * self.capacity:
                yield oldest()
        while running:
            yield oldest()


class Workers(Pool):
    """Each worker is fed by a thread of its own. Pebble and `concurrent.futures` feed all workers
    through one pipe, so there one worker's death can hang or break the whole pool."""

    def __init__(self, count: int, photo_seconds: int) -> None:
        self.count = count
        self._photo_seconds = photo_seconds
        self._tasks: SimpleQueue[_Task | None] = SimpleQueue()
        self._feeders: list[threading.Thread] = []
        self._workers: dict[int, Worker] = {}  # by feeder
        self._changing = threading.Lock()
        self._closed = False

    @staticmethod
    def of(config: Config, jobs: int | None = None) -> "Workers":
        return Workers(min(config.workers, jobs or config.workers), config.photo_seconds)

    def close(self) -> None:
        with self._changing:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
        for _ in self._feeders:
            self._tasks.put(None)
        for feeder in self._feeders:
            feeder.join()
        while self._workers:
            self._workers.popitem()[1].close()

    def submit(self, job: Callable[..., Result], *arguments: Any) -> Future[tuple[Result, float]]:
        future: Future[tuple[Result, float]] = Future()
        self._tasks.put((future, job, arguments))
        if len(self._feeders) < self.count:
            feeder = threading.Thread(target=self._feed, daemon=True)
            feeder.start()
            self._feeders.append(feeder)
        return future

    def outcome(self, future: Future[tuple[Result, float]]) -> tuple[Result, float]:
        with noticing_lack_of_memory():
            return future.result()

    def _feed(self) -> None:
        while task := self._tasks.get():
            future, job, arguments = task
            try:
                future.set_result(self._living_worker().run(job, arguments))
            except Exception as error:
                future.set_exception(error)

    def _living_worker(self) -> Worker:
        feeder = threading.get_ident()
        with self._changing:
            if self._closed:
                raise EdgeError("the workers have been stopped")
            if feeder in self._workers and not self._workers[feeder].is_alive():
                self._workers.pop(feeder).close()
            if feeder not in self._workers:
                self._workers[feeder] = Worker(self._photo_seconds)
            return self._workers[feeder]
