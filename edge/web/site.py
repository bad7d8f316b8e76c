"""What the pages share between requests."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from flask import abort, current_app

from edge.analysis.models import Models
from edge.config import Config
from edge.errors import MachineError
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store.database import Store
from edge.store.faults import is_full
from edge.store.originals import damaged_checksums
from edge.text import counted
from edge.web.health import Health

Found = TypeVar("Found")


class Site:
    def __init__(self, config: Config, health: Health, models: Callable[[], Models]) -> None:
        self.config = config
        self.health = health
        self.models = models
        self._own = threading.local()

    def workspace(self) -> Workspace:
        """Each of the server's threads keeps one open."""
        if not hasattr(self._own, "workspace"):
            self._own.workspace = open_workspace(self.config)
        workspace: Workspace = self._own.workspace
        return workspace

    def failures(self) -> list[str]:
        """For /healthz. It does not read the database, which may be what has failed."""
        failures = self.health.problems()
        if is_full(self.config.data):
            failures.insert(0, f"The data disk is full. Free some space for {self.config.data}")
        return failures

    def problems(self) -> list[str]:
        """For the banner, since alerts reach nobody offline."""
        problems = self.failures()
        with suppress(MachineError):
            problems += _archive_problems(self.workspace())
        return problems


def _archive_problems(workspace: Workspace) -> Iterator[str]:
    if not workspace.store.meta("has_archive"):
        return
    if not workspace.archive.is_present():
        yield f"The archive is not at {workspace.archive.root}. Mount its disk"
    elif workspace.archive.spare_bytes() < 1e9:
        yield "The archive's disk is full, or within 1 GB of it. Cards cannot be copied much longer"
    if damaged := len(damaged_checksums(workspace.store)):
        yield (
            f"The archive has {counted(damaged, 'damaged or missing file')}. Import the cards"
            " again, or run: edge verify --repair-from BACKUP"
        )


def site() -> Site:
    current: Site = current_app.extensions["site"]
    return current


def store() -> Store:
    return site().workspace().store


def or_404(found: Found | None) -> Found:
    return abort(404) if found is None else found
