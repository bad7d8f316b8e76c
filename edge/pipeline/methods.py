"""Name the model and settings behind each stored result."""

from dataclasses import asdict
from functools import cache

from edge.describe import describer
from edge.match import matcher
from edge.pipeline.jobs import Jobs
from edge.segment.framing import Framing
from edge.store.database import Store
from edge.store.stations import Stations


class Methods:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store = store
        self.segmenter = jobs.segmenter_model().manifest
        self.hardnet = jobs.hardnet_model().manifest
        self._threshold = self.segmenter.threshold if jobs.threshold is None else jobs.threshold
        self.describe = store.method_id("describe", self.hardnet.sha256, describer.SETTINGS)
        self.match = store.method_id("match", self.hardnet.sha256, matcher.SETTINGS)
        self.segment = cache(self._segment)

    def adopt(self) -> None:
        """Make these the data folder's methods. Candidates from any other are queued again."""
        with self._store.writing():
            self._store.set_meta("describe_method", self.describe)
            if self._store.meta("match_method") != self.match:
                self._store.set_meta("match_method", self.match)
                self._store.set_meta(
                    "catalogue_revision", self._store.meta("catalogue_revision") + 1
                )

    def _segment(self, framing: Framing) -> int:
        settings = {"threshold": self._threshold} | asdict(framing)
        return self._store.method_id("segment", self.segmenter.sha256, settings)


def framing_for(stations: Stations, station: str | None, taken_at: str | None) -> Framing:
    deployment = stations.deployment_at(station, taken_at)
    return (
        Framing(deployment.region or Framing().region, deployment.tiles)
        if deployment
        else Framing()
    )
