"""Whether the service's threads are getting anywhere."""

import logging
import time

from edge.errors import DamagedDatabaseError
from edge.text import printable

log = logging.getLogger("edge")


class Health:
    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._alive: dict[str, float] = {}
        self._progressed: dict[str, float] = {}
        self._problems: dict[str, str] = {}
        self.database_damage: str | None = None  # stands until a check finds the database sound

    def beat(self, part: str, progressed: bool = True) -> None:
        """Having nothing to do counts as progress."""
        self._alive[part] = time.monotonic()
        if progressed or part not in self._progressed:
            self._progressed[part] = time.monotonic()

    def report(self, part: str, problem: object | None) -> None:
        """None says that it is mended."""
        if isinstance(problem, DamagedDatabaseError):
            if not self.database_damage:
                log.error("%s", printable(str(problem)))
            self.database_damage = str(problem)
        elif problem is None:
            self._problems.pop(part, None)
        elif self._problems.get(part) != str(problem):
            self._problems[part] = str(problem)
            log.error("%s: %s", part, printable(str(problem)))

    def forget(self, part: str) -> None:
        """It has ended, so it cannot be hung."""
        self._alive.pop(part, None)

    def problems(self) -> list[str]:
        stalled = [
            f"{part} has stalled"
            for part in self._overdue(self._progressed)
            if part not in self._problems
        ]
        stopped = [f"{part} has stopped: {cause}" for part, cause in self._problems.copy().items()]
        return [*filter(None, [self.database_damage]), *stopped, *stalled]

    def is_hung(self) -> bool:
        """Only this is worth a restart. A full disk would still be full afterwards."""
        return bool(self._overdue(self._alive))

    def _overdue(self, times: dict[str, float]) -> list[str]:
        return [
            part
            for part, last in times.copy().items()
            if time.monotonic() - last > self._stall_seconds
        ]
