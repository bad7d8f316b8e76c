"""Work off the queue in the background, with whichever models are in use just now."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from edge.analysis import jobs
from edge.analysis.models import Models
from edge.analysis.runner import ANALYSIS_LOCK, Analysis, Observer
from edge.analysis.workers import Workers
from edge.config import CONFIG_FILE, Config, load_config
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store.locks import locked
from edge.web.health import Health

_PAUSE = 0.1  # seconds


class Analyst:
    def __init__(
        self,
        config: Config,
        health: Health,
        stop: threading.Event,
        copying: Callable[[], bool],
        observe: Observer,
    ) -> None:
        self.config = config
        self._health = health
        self._stop = stop
        self._copying = copying
        self._observe = observe
        self._working = False
        self._settings_seen = self._settings_stamp()
        self._models_seen = self._saved_models()

    def is_idle(self) -> bool:
        """Whether nothing is being copied or analysed, by the service or by a command."""
        return not (self._working or self._copying())

    def run(self, warm: bool) -> None:
        """Until it is stopped, or `edge use` changes the models."""
        if (stamp := self._settings_stamp()) != self._settings_seen:
            # Only what has changed, since options and a named file may have set the rest.
            saved = self._saved_models()
            changed = {
                name: model for name, model in saved.items() if model != self._models_seen[name]
            }
            self.config = self.config.model_copy(update=changed)
            self._settings_seen, self._models_seen = stamp, saved
        models = Models.of(self.config)
        models.require()
        with open_workspace(self.config) as workspace, Workers.of(self.config) as workers:
            for _ in range(workers.count if warm else 0):
                workers.submit(jobs.warm_up, models)
            analysis = Analysis(workspace, workers, self._progressed)
            seen = None
            while self._goes_on():
                # The counter moves whenever another connection writes, and costs nothing to read.
                state = workspace.store.value("PRAGMA data_version"), self._copying()
                if state != seen and self._work_off(workspace, analysis):
                    seen = state
                    self._health.report("Analysis", None)
                self._health.beat("Analysis")
                self._stop.wait(_PAUSE)

    def _work_off(self, workspace: Workspace, analysis: Analysis) -> bool:
        """Returns False if a command is at the queue."""
        self._working = True
        with locked(self.config.data / ANALYSIS_LOCK, wait=False) as ours:
            try:
                if ours:
                    analysis.methods.adopt()
                    workspace.move_files()
                    while self._goes_on() and analysis.step(self._copying()):
                        self._health.beat("Analysis", progressed=False)
            finally:
                self._working = not ours
        return ours

    def _progressed(self, stage: str, seconds: float, items: int) -> None:
        self._health.beat("Analysis")
        self._health.report("Analysis", None)
        self._observe(stage, seconds, items)

    def _goes_on(self) -> bool:
        return not self._stop.is_set() and self._settings_stamp() == self._settings_seen

    def _saved_models(self) -> dict[str, Any]:
        return asdict(Models.of(load_config(self.config.data)))

    def _settings_stamp(self) -> int | None:
        path = self.config.data / CONFIG_FILE
        return path.stat().st_mtime_ns if path.exists() else None
