"""One worker process. It shares no pipe and no lock, so it may die at any moment."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from edge.errors import EdgeError, OutOfMemoryError, UnreadableError, noticing_lack_of_memory

Result = TypeVar("Result")
# By default glibc hands each large array back, and faults the next one in anew.
_ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_patience = 0
_starting = threading.Lock()


class CrashError(UnreadableError):
    """The worker died on this job."""


class Worker:
    def __init__(self, photo_seconds: int) -> None:
        self._photo_seconds = photo_seconds
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = SpawnProcess(target=_serve, args=(far_end, photo_seconds), daemon=True)
        with far_end, _starting, _script_hidden():
            os.environ.update(_ENVIRONMENT | os.environ)
            self._process.start()

    def is_alive(self) -> bool:
        return not self._pipe.poll()  # an idle worker's pipe stirs only when it is closed

    def run(self, job: Callable[..., Result], arguments: tuple[Any, ...]) -> tuple[Result, float]:
        try:
            self._pipe.send((job, arguments))
            answer: tuple[Result, float] | EdgeError = self._pipe.recv()
        except (EOFError, OSError):
            raise self._cause_of_death() from None
        if isinstance(answer, EdgeError):
            raise answer
        return answer

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._end()
        self._pipe.close()

    def _end(self) -> int | None:
        self.kill()
        with _starting:  # starting a process also collects the exit codes of the others
            self._process.join()
            return self._process.exitcode

    def _cause_of_death(self) -> EdgeError:
        code = self._end()
        # For lack of memory the kernel kills, and OpenBLAS exits. No decoder's crash does.
        if code in (-signal.SIGKILL, 1):
            return OutOfMemoryError()
        if code == -signal.SIGALRM:
            return CrashError(f"set aside after {self._photo_seconds} s without a result")
        return CrashError(f"set aside, as it crashed its worker (code {code})")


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


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A new process would first run the user's script again. No job needs that script, and hidden
    it needs no `__main__` guard."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _serve(pipe: Connection, photo_seconds: int) -> None:
    global _patience
    _patience = photo_seconds
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before it loads, and starts threads that spin
    use_one_thread()
    os.nice(10)  # copying, matching and the pages go first
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_answer(*pipe.recv()))


def _answer(
    job: Callable[..., Result], arguments: tuple[Any, ...]
) -> tuple[Result, float] | EdgeError:
    try:
        return timed(job, *arguments)
    except EdgeError as error:
        return error
    except Exception as error:  # one file must never stall the queue
        return CrashError(f"set aside, as its analysis failed with {error!r}")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
