"""Prometheus metrics. Totals are read from SQLite at each scrape, so a restart changes none."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from typing import Any

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.errors import DamagedDatabaseError, EdgeError, MachineError
from edge.intake.wipe_status import CARD_STATES, recorded_statuses
from edge.intake.workspace import Workspace
from edge.match.ranking import MatchVerdict
from edge.service.archive_check import VERIFIED_AT
from edge.store import queue, tallies
from edge.store.originals import damaged_checksums
from edge.web.site import Site

MOST_STATIONS = 200  # further ones share the label "other"
_STATUSES = ("waiting", "done", "unusable", "failed")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics(Collector):
    def __init__(self, site: Site) -> None:
        self._site = site
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self._durations = Histogram(
            "seal_edge_stage_duration_seconds",
            "Processor time that a stage spends on one item.",
            ["stage"],
            buckets=_BUCKETS,
            registry=self.registry,
        )

    def observe(self, stage: str, seconds: float, items: int) -> None:
        for _ in range(items):
            self._durations.labels(stage).observe(seconds / items)

    def collect(self) -> Iterator[Metric]:
        health = self._site.health
        try:
            yield from _stored_metrics(self._site.workspace())
        except MachineError as error:  # the alerts need the other metrics most of all now
            if isinstance(error, DamagedDatabaseError):
                health.report("Metrics", error)
        yield _gauge(
            "healthy", "1 unless work has stalled or stopped.", [], {(): not self._site.failures()}
        )
        yield _gauge(
            "database_damaged", "1 if edge.db is damaged.", [], {(): bool(health.database_damage)}
        )
        models = {}
        with suppress(EdgeError):  # `healthy` tells of a broken model
            models = {
                (kind, one.manifest.version): 1
                for kind, one in self._site.models().in_use().items()
            }
        yield _gauge("model_info", "The models in use, by checksum.", ["kind", "version"], models)
        yield _gauge(
            "build_info", "The version of seal-edge.", ["version"], {version("seal-edge"): 1}
        )


def _stored_metrics(workspace: Workspace) -> Iterator[Metric]:
    store = workspace.store
    yield _gauge(
        "archive_damaged_files",
        "Archived files that were found damaged or missing.",
        [],
        {(): len(damaged_checksums(store))},
    )
    yield _gauge(
        "archive_verified_timestamp_seconds",
        "When the service last finished reading the whole archive back.",
        [],
        {(): float(store.meta(VERIFIED_AT) or 0)},
    )
    yield from _card_metrics(workspace)
    yield from _survey_metrics(workspace)
    yield _gauge("queue_depth", "Items that wait for a stage.", ["stage"], queue.depths(store))


def _survey_metrics(workspace: Workspace) -> Iterator[Metric]:
    store = workspace.store
    photos = tallies.photos_by_status(store)
    yield _gauge(
        "photos", "Photos by outcome.", ["status"], {one: photos[one] for one in _STATUSES}
    )
    stations = tallies.stations(store)
    labels = {row.station: row.station or "unassigned" for row in stations[:MOST_STATIONS]}
    seals: Counter[str] = Counter()
    candidates = Counter(
        {(label, verdict): 0 for label in labels.values() for verdict in map(str, MatchVerdict)}
    )
    for row in stations:
        seals[labels.get(row.station, "other")] += row.seals
    for station, verdict, sightings in tallies.pending_by_station(store):
        candidates[labels.get(station, "other"), verdict] += sightings
    yield _gauge(
        "seals", "Seals summed over frames, so a resting one counts often.", ["station"], seals
    )
    yield _gauge(
        "candidates", "Sightings that wait for review.", ["station", "verdict"], candidates
    )
    yield _gauge("individuals", "Known seals.", [], {(): tallies.catalogue_size(store).individuals})


def _card_metrics(workspace: Workspace) -> Iterator[Metric]:
    sources = recorded_statuses(workspace)
    states = Counter(status.state for status in sources.values())
    yield _gauge("cards", "Imports by state.", ["state"], {one: states[one] for one in CARD_STATES})
    times = [datetime.fromisoformat(one.copied_at).timestamp() for one in sources if one.copied_at]
    yield _gauge(
        "last_import_timestamp_seconds",
        "When an import last finished.",
        [],
        {(): max(times, default=0)},
    )
    folders = {"data": workspace.config.data, "archive": workspace.archive.root}
    if not workspace.store.meta("has_archive"):
        folders["archive"] = workspace.archive.root.parent
    free = {
        name: shutil.disk_usage(one).free if one.exists() else 0 for name, one in folders.items()
    }
    yield _gauge("disk_free_bytes", "Free space; 0 for a disk that is missing.", ["disk"], free)


def _gauge(name: str, meaning: str, labels: Sequence[str], values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(f"seal_edge_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric([key] if isinstance(key, str) else key, value)
    return gauge
