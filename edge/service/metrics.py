"""Prometheus metrics. Totals are read from SQLite at each scrape, so a restart changes none."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from itertools import product
from shutil import disk_usage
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
from edge.store.database import Store
from edge.store.originals import damaged_checksums
from edge.web.site import Site

MOST_STATIONS = 200  # further ones share the label "other"
_VERSION = version("seal-edge")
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
        yield _gauge("healthy", "1 unless work has stalled or stopped.", not self._site.failures())
        yield _gauge("database_damaged", "1 if edge.db is damaged.", bool(health.database_damage))
        models = {}
        with suppress(EdgeError):  # `healthy` tells of a broken model
            in_use = self._site.models().in_use()
            models = {(kind, model.manifest.version): 1 for kind, model in in_use.items()}
        yield _gauge("model_info", "The models in use, by checksum.", models, "kind", "version")
        yield _gauge("build_info", "The version of seal-edge.", {_VERSION: 1}, "version")


def _stored_metrics(workspace: Workspace) -> Iterator[Metric]:
    store = workspace.store
    damaged, verified_at = len(damaged_checksums(store)), float(store.meta(VERIFIED_AT) or 0)
    yield _gauge("archive_damaged_files", "Archived files found damaged or missing.", damaged)
    meaning = "When the service last finished reading the whole archive back."
    yield _gauge("archive_verified_timestamp_seconds", meaning, verified_at)
    yield from _card_metrics(workspace)
    yield from _season_metrics(store)
    yield _gauge("queue_depth", "Items that wait for a stage.", queue.depths(store), "stage")


def _season_metrics(store: Store) -> Iterator[Metric]:
    photos = dict.fromkeys(_STATUSES, 0) | dict(tallies.photos_by_status(store))
    yield _gauge("photos", "Photos by outcome.", photos, "status")
    stations = tallies.stations(store)
    labels = {row.station: row.station or "unassigned" for row in stations[:MOST_STATIONS]}
    seals: Counter[str] = Counter()
    waiting = Counter(dict.fromkeys(product(labels.values(), map(str, MatchVerdict)), 0))
    for row in stations:
        seals[labels.get(row.station, "other")] += row.seals
    for station, verdict, sightings in tallies.pending_by_station(store):
        waiting[labels.get(station, "other"), verdict] += sightings
    meaning = "Seals summed over frames, so a resting seal counts many times."
    yield _gauge("seals", meaning, seals, "station")
    yield _gauge("candidates", "Sightings that wait for review.", waiting, "station", "verdict")
    yield _gauge("individuals", "Known seals.", tallies.catalogue_size(store).individuals)


def _card_metrics(workspace: Workspace) -> Iterator[Metric]:
    statuses = recorded_statuses(workspace)
    states = dict.fromkeys(CARD_STATES, 0) | Counter(status.state for status in statuses.values())
    yield _gauge("cards", "Imports by state.", states, "state")
    latest = max((source.copied_at or "" for source in statuses), default="")
    seconds = datetime.fromisoformat(latest).timestamp() if latest else 0
    yield _gauge("last_import_timestamp_seconds", "When an import last finished.", seconds)
    folders = {"data": workspace.config.data, "archive": workspace.archive.root}
    if not workspace.store.meta("has_archive"):
        folders["archive"] = workspace.archive.root.parent
    free = {disk: disk_usage(path).free if path.exists() else 0 for disk, path in folders.items()}
    yield _gauge("disk_free_bytes", "Free space; 0 for a disk that is missing.", free, "disk")


def _gauge(name: str, meaning: str, values: float | Mapping[Any, float], *labels: str) -> Metric:
    """With labels, `values` has a value for each label, or for each tuple of labels."""
    gauge = GaugeMetricFamily(f"seal_edge_{name}", meaning, labels=labels)
    for key, value in values.items() if isinstance(values, Mapping) else [((), values)]:
        gauge.add_metric([key] if isinstance(key, str) else key, value)
    return gauge
