"""The same jobs on a Dask cluster. Its workers need the photos and models at the same paths."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from edge.analysis.worker import CrashError, Result, timed, use_one_thread
from edge.analysis.workers import Pool
from edge.errors import EdgeError

_CONNECT_SECONDS = 15


class Cluster(Pool):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ModuleNotFoundError:
            raise EdgeError(
                "--scheduler needs Dask. In a clone of seal-edge, run: pip install '.[cluster]'"
            ) from None
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EdgeError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self.count = max(1, sum(self._client.nthreads().values()))

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()

    def submit(self, job: Callable[..., Result], *arguments: Any) -> Future[tuple[Result, float]]:
        future: Future[tuple[Result, float]] = self._executor.submit(_remotely, job, *arguments)
        return future

    def outcome(self, future: Future[tuple[Result, float]]) -> tuple[Result, float]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise CrashError("set aside, as it crashed several workers") from None


def _remotely(job: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    _prepare()
    return timed(job, *arguments)


_prepare = cache(use_one_thread)
