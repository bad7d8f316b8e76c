"""Worker processes. A file that hangs or crashes a decoder costs one worker, which is replaced."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, Self, TypeVar

from pebble import ProcessExpired, ProcessPool

from edge.config import Config
from edge.errors import (
    EdgeError,
    OutOfMemoryError,
    UnreadableError,
    is_out_of_memory,
    noticing_lack_of_memory,
)

Item = TypeVar("Item")
Result = TypeVar("Result")
# For the workers. By default glibc hands each large array back, and faults the next one in anew.
_ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_patience = 0
_starting = threading.Lock()


class CrashError(UnreadableError):
    """The worker died on this job."""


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


class _Worker(SpawnProcess):
    def start(self) -> None:
        """A new process would first run the user's script again. No job needs that script, so it
        is hidden meanwhile, and needs no `__main__` guard."""
        with _starting:
            script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class _Context(SpawnContext):
    Process = _Worker


class Workers(Pool):
    def __init__(self, count: int, photo_seconds: int) -> None:
        self.count = count
        self._photo_seconds = photo_seconds
        os.environ.update(_ENVIRONMENT | os.environ)
        context: Any = _Context()
        self._pool = ProcessPool(
            count, initializer=_start, initargs=[photo_seconds], context=context
        )

    @staticmethod
    def of(config: Config, jobs: int | None = None) -> "Workers":
        return Workers(min(config.workers, jobs or config.workers), config.photo_seconds)

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def submit(self, job: Callable[..., Result], *arguments: Any) -> Future[tuple[Result, float]]:
        future: Future[tuple[Result, float]] = self._pool.submit(timed, None, job, *arguments)
        return future

    def outcome(self, future: Future[tuple[Result, float]]) -> tuple[Result, float]:
        try:
            return future.result()
        except ProcessExpired as error:
            # For lack of memory the kernel kills, and OpenBLAS exits. No decoder's crash does.
            if error.exitcode in (-signal.SIGKILL, 1):
                raise OutOfMemoryError from None
            if error.exitcode == -signal.SIGALRM:
                raise CrashError(
                    f"set aside after {self._photo_seconds} s without a result"
                ) from None
            raise CrashError(
                f"set aside, as it crashed its worker (code {error.exitcode})"
            ) from None
        except (EdgeError, CancelledError):
            raise
        except Exception as error:  # one file must never stall the queue
            if is_out_of_memory(error):
                raise OutOfMemoryError from None
            raise CrashError(f"set aside, as its analysis failed with {error!r}") from None


def still_working() -> None:
    """In a worker: restart the time limit. An alarm ends a process even inside a C library."""
    signal.alarm(_patience)


def timed(job: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    started = time.thread_time()
    still_working()
    try:
        with noticing_lack_of_memory():
            return job(*arguments), time.thread_time() - started
    finally:
        signal.alarm(0)


def use_one_thread() -> None:
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


@contextmanager
def restoring_threads() -> Iterator[None]:
    """So that `use_one_thread` does not slow down the rest of a user's script."""
    import cv2
    from threadpoolctl import threadpool_limits

    before = cv2.getNumThreads()
    try:
        with threadpool_limits(None):
            yield
    finally:
        cv2.setNumThreads(before)


def _start(photo_seconds: int) -> None:
    global _patience
    _patience = photo_seconds
    use_one_thread()
    os.nice(10)  # copying, matching and the pages go first
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
