"""What the pages share between requests."""

import threading
from collections.abc import Callable
from typing import TypeVar

from flask import abort, current_app

from edge.analysis.models import Models
from edge.config import Config
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store.database import Store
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

    def problems(self) -> list[str]:
        """For the banner, since alerts reach nobody offline."""
        problems = self.health.problems()
        workspace = self.workspace()
        if workspace.store.meta("has_archive") and not workspace.archive.is_present():
            problems.append(f"The archive is not at {workspace.archive.root}. Mount its disk")
        elif workspace.store.meta("has_archive") and workspace.archive.spare_bytes() < 1e9:
            problems.append(
                "The archive's disk is full, or within 1 GB of it. Cards cannot be copied much"
                " longer"
            )
        return problems


def site() -> Site:
    current: Site = current_app.extensions["site"]
    return current


def store() -> Store:
    return site().workspace().store


def or_404(found: Found | None) -> Found:
    return abort(404) if found is None else found
