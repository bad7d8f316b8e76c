"""Read the whole archive back, a file at a time, whenever the service has nothing else to do."""

import threading
import time
from collections.abc import Callable

from edge.backup.verification import check_original
from edge.config import Config
from edge.intake.workspace import Workspace
from edge.review.workspace import open_workspace
from edge.store.originals import next_archived
from edge.text import printable
from edge.web.health import Health, log

VERIFIED_AT = "archive_verified_at"  # when the last whole round ended, in seconds since 1970
_REACHED = "archive_verified_up_to"  # a checksum; the files are taken in that order
_BUSY_SHARE = 0.05  # of the time, so of both a core and the disk
_SAVE_EVERY = 60  # seconds
_PAUSE = 1


def check_archive(
    config: Config, health: Health, stop: threading.Event, is_idle: Callable[[], bool]
) -> None:
    with open_workspace(config) as workspace:
        while not stop.wait(_PAUSE):
            since = time.time() - float(workspace.store.meta(VERIFIED_AT) or 0)
            due = abs(since) >= config.verify_days * 86400  # the clock may have jumped back
            if due and is_idle() and workspace.archive.is_present():
                continue_round(workspace, stop, is_idle)
            health.report("Checking the archive", None)


def continue_round(
    workspace: Workspace, stop: threading.Event, is_idle: Callable[[], bool]
) -> None:
    """From where it last stopped, until the round is complete or other work comes."""
    store = workspace.store
    reached, saved_at = store.meta(_REACHED) or "", time.monotonic()
    while original := next_archived(store, reached):
        if stop.is_set() or not is_idle():
            store.set_meta(_REACHED, reached)
            return
        started = time.monotonic()
        outcome = check_original(workspace, original)
        if outcome and outcome.state != "sound":
            log.error("%s in the archive is %s", printable(str(original.path)), outcome.state)
        reached = original.sha256
        rest = (time.monotonic() - started) * (1 / _BUSY_SHARE - 1)
        if started - saved_at > _SAVE_EVERY:
            store.set_meta(_REACHED, reached)
            saved_at = started
        stop.wait(rest)
    if reached:
        with store.writing():
            store.set_meta(_REACHED, "")
            store.set_meta(VERIFIED_AT, round(time.time()))
