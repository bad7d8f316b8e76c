"""Keep Grafana's summary fresh, watch the database for damage, and take a daily snapshot of it."""

import shutil
import threading
import time
from datetime import date

from edge.config import Config
from edge.errors import MachineError
from edge.reports.summary import write_summary
from edge.store.copies import copy_database, folder_id_in
from edge.store.database import Store
from edge.store.faults import require_sound
from edge.web.health import Health

SNAPSHOTS = "snapshots"
_KEPT_SNAPSHOTS = 3
_SUMMARY_EVERY = 2  # seconds at the least
_SUMMARY_SHARE = 0.02  # of a core
_CHECK_SHARE = 0.0025


def keep_summary(config: Config, health: Health, stop: threading.Event) -> None:
    with Store(config.data) as store:
        summed_up = None
        while not stop.is_set():
            started, state = time.thread_time(), store.value("PRAGMA data_version")
            if state != summed_up:
                write_summary(store, config.summary_file)
                summed_up = state
            health.report("Upkeep", None)
            stop.wait(max(_SUMMARY_EVERY, (time.thread_time() - started) / _SUMMARY_SHARE))


def guard_database(config: Config, health: Health, stop: threading.Event, snapshots: bool) -> None:
    """The check comes round even when nothing is written, since damage needs no writing."""
    with Store(config.data) as store:
        snapped = None
        while not stop.is_set():
            started = time.thread_time()
            try:
                require_sound(store.path)
                health.database_damage = None
                state = store.value("PRAGMA data_version")
                if snapshots and state != snapped and take_snapshot(store, config):
                    snapped = state
                health.report("Checking the database", None)
            except MachineError as error:
                health.report("Checking the database", error)
            stop.wait(max(config.rescan_seconds, (time.thread_time() - started) / _CHECK_SHARE))


def take_snapshot(store: Store, config: Config) -> bool:
    """Unless today has one, or it would take room that photos need.

    They are numbered, since the clock may jump either way.
    """
    folder = config.data / SNAPSHOTS
    earlier = sorted(folder.glob(f"edge-{'[0-9]' * 5}_*.db"))
    serial, day = earlier[-1].stem.removeprefix("edge-").split("_")[:2] if earlier else ("0", "")
    free = shutil.disk_usage(config.data).free - config.reserve_gb * 1e9
    if day == str(date.today()) or free < store.path.stat().st_size:
        return False
    copy_database(store, folder / f"edge-{int(serial) + 1:05}_{date.today()}.db")
    for old in earlier[: 1 - _KEPT_SNAPSHOTS]:
        # A database that was lost and began again empty is sound, but no heir to the old one.
        if folder_id_in(old) in (store.meta("folder_id"), None):
            old.unlink()
    return True
