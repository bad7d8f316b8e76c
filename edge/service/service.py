"""Start the service's threads, keep them going, and stop them in time."""

import ctypes
import logging
import os
import platform
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread

from edge.analysis.models import Models
from edge.config import Config
from edge.errors import EdgeError, OutOfMemoryError, in_plain_words
from edge.review.workspace import open_workspace
from edge.service.analyst import Analyst
from edge.service.archive_check import check_archive
from edge.service.chores import guard_database, keep_summary
from edge.service.metrics import Metrics
from edge.service.scanner import Scanner
from edge.store.locks import locked
from edge.web.health import Health, log
from edge.web.server import listen
from edge.web.site import Site

SERVICE_LOCK = "service.lock"
_RETRY_SECONDS = 5
_STOP_SECONDS = 6
_PAUSE = 0.1
_M_ARENA_MAX = -8  # mallopt(3)


class Service:
    """Without folders to watch it serves the pages, and does only the work that review queues."""

    def __init__(
        self, config: Config, folders: Sequence[Path] = (), in_place: bool = False
    ) -> None:
        self._config = config
        self._folders = [folder.resolve() for folder in folders]
        self._in_place = in_place
        self._stop = Event()
        self._health = Health(config.stall_seconds)
        self._copying = False

    def run(self) -> None:
        if platform.libc_ver()[0] == "glibc":  # where each thread keeps the memory it has freed
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
        logging.basicConfig(format="%(message)s")
        log.setLevel(logging.INFO)
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, lambda *_: self._stop.set())
        with ExitStack() as stack:
            stack.enter_context(open_workspace(self._config))
            if self._folders:
                self._claim_data_folder(stack)
            site = Site(self._config, self._health, lambda: Models.of(analyst.config))
            metrics = Metrics(site)
            analyst = Analyst(
                self._config, self._health, self._stop, lambda: self._copying, metrics.observe
            )
            log.info("Review pages: %s", listen(site, metrics.registry))
            shared = self._config, self._health, self._stop
            parts: dict[str, Callable[[], None]] = {
                "Analysis": partial(analyst.run, warm=bool(self._folders)),
                "Checking the database": partial(guard_database, *shared, bool(self._folders)),
            }
            if self._folders:
                log.info("Watching %s", ", ".join(map(str, self._folders)))
                parts |= {
                    "Copying": self._scan,
                    "Upkeep": partial(keep_summary, *shared),
                    "Checking the archive": partial(check_archive, *shared, analyst.is_idle),
                }
            self._supervise(parts)

    def _claim_data_folder(self, stack: ExitStack) -> None:
        if not stack.enter_context(locked(self._config.data / SERVICE_LOCK, wait=False)):
            raise EdgeError(f"another `edge watch` is already running on {self._config.data}")
        for stored in (self._config.data, self._config.archive_folder):
            for folder in self._folders:
                if folder.is_relative_to(stored.resolve()):
                    raise EdgeError(
                        f"{folder} is seal-edge's own data. Watch a folder outside {stored}"
                    )

    def _supervise(self, parts: dict[str, Callable[[], None]]) -> None:
        threads = [Thread(target=self._keep_going, args=job, daemon=True) for job in parts.items()]
        for thread in threads:
            thread.start()
        _notify("READY=1")
        while not self._stop.wait(1):
            if not self._health.is_hung():
                _notify("WATCHDOG=1")
        _notify("STOPPING=1")
        # Any moment is safe to stop at, so a thread that a dead card holds up is left behind.
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _keep_going(self, name: str, part: Callable[[], None]) -> None:
        while not self._stop.is_set():
            try:
                part()
            except Exception as error:
                if not (plain := in_plain_words(error)):
                    log.exception("%s failed", name)
                self._health.report(name, plain or error)
                self._health.forget(name)
                starved = isinstance(plain, OutOfMemoryError)  # each try strains the machine
                self._stop.wait(self._config.rescan_seconds if starved else _RETRY_SECONDS)

    def _scan(self) -> None:
        with open_workspace(self._config) as workspace:
            scanner = Scanner(workspace, self._folders, self._in_place, self._health)
            try:
                while not self._stop.is_set():
                    self._health.beat("Copying")
                    self._copying = scanner.step()
                    self._stop.wait(0 if self._copying else _PAUSE)
            finally:
                self._copying = False
                scanner.changes.close()


def _notify(message: str) -> None:
    """sd_notify(3)."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
