"""Keep Grafana's summary fresh, and take a snapshot of the database each day."""

import shutil
import threading
import time
from datetime import date

from edge.config import Config
from edge.review.workspace import open_workspace
from edge.store.copies import copy_database, write_summary
from edge.store.database import Store
from edge.web.health import Health

SNAPSHOTS = "snapshots"
_KEPT_SNAPSHOTS = 3
_SUMMARY_EVERY = 2  # seconds at the least
_BUSY_SHARE = 0.02  # of a core


def do_chores(config: Config, health: Health, stop: threading.Event) -> None:
    with open_workspace(config) as workspace:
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
    """Unless today has one, or it would take room that photos need.

    They are numbered, since the clock may jump either way.
    """
    folder = config.data / SNAPSHOTS
    earlier = sorted(folder.glob(f"edge-{'[0-9]' * 5}_*.db"))
    number, day = earlier[-1].stem.removeprefix("edge-").split("_")[:2] if earlier else ("0", "")
    free = shutil.disk_usage(config.data).free - config.reserve_gb * 1e9
    if day == str(date.today()) or free < store.path.stat().st_size:
        return False
    copy_database(store, folder / f"edge-{int(number) + 1:05}_{date.today()}.db")
    for old in earlier[: 1 - _KEPT_SNAPSHOTS]:
        old.unlink()
    return True
