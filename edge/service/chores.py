"""Keep Grafana's summary fresh, and take a snapshot of the database each day."""

import shutil
import threading
import time
from datetime import date

from edge.config import Config
from edge.pipeline.health import Health
from edge.pipeline.workspace import Workspace
from edge.store.copies import copy_database, write_summary
from edge.store.database import Store

SNAPSHOTS = "snapshots"
_KEPT_SNAPSHOTS = 3
_SUMMARY_EVERY = 2  # seconds at the least
_BUSY_SHARE = 0.02  # of a core


def do_chores(config: Config, health: Health, stop: threading.Event) -> None:
    with Workspace(config) as workspace:
        store, summed_up, snapped = workspace.store, None, None
        while not stop.is_set():
            started, state = time.thread_time(), store.value("PRAGMA data_version")
            if state != summed_up:
                write_summary(store, config.summary_file)
                summed_up = state
            cost = time.thread_time() - started
            if state != snapped and take_snapshot(store, config):
                snapped = state
            health.report("Upkeep", None)
            stop.wait(max(_SUMMARY_EVERY, cost / _BUSY_SHARE))


def take_snapshot(store: Store, config: Config) -> bool:
    """Unless today has one, or it would take room that photos need."""
    folder = config.data / SNAPSHOTS
    path = folder / f"edge-{date.today()}.db"
    if (
        path.exists()
        or shutil.disk_usage(config.data).free < store.path.stat().st_size + config.reserve_gb * 1e9
    ):
        return False
    copy_database(store, path)
    # By name, and never today's, so that a clock that jumps cannot leave us without one.
    for old in [one for one in sorted(folder.glob("edge-*.db")) if one != path][
        : 1 - _KEPT_SNAPSHOTS
    ]:
        old.unlink()
    return True
