"""Which sightings each reviewer has before her, so that two reviewers get different ones."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import current_app, request

from edge.review.queue import Queue, SheetKind
from edge.store.review_queue import QueueFilter
from edge.web.site import store

_KEPT_SECONDS = 300


class Desks:
    """A desk is one tab of a browser. This only orders the queue: `Seen` prevents overwriting."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._open: dict[str, tuple[float, set[int]]] = {}

    def taken_by_others(self, desk: str) -> set[int]:
        now = time.monotonic()
        self._open = {other: held for other, held in self._open.items() if held[0] > now}
        return {key for other, (_, held) in self._open.items() if other != desk for key in held}

    def hold(self, desk: str, sighting_ids: Iterable[int]) -> None:
        self._open[desk] = time.monotonic() + _KEPT_SECONDS, set(sighting_ids)


@contextmanager
def taking() -> Iterator[tuple[set[int], list[int]]]:
    """What the other desks have, and a list to put this desk's sightings in."""
    desks: Desks = current_app.extensions["desks"]
    desk, ours = request.args.get("desk", "")[:64], list[int]()
    with desks.lock:
        yield desks.taken_by_others(desk), ours
        desks.hold(desk, ours)


def asked_queue() -> Queue:
    given = request.args
    station = given.get("station") or None
    days = given.get("from", ""), given.get("to", "")
    return Queue(
        store(), QueueFilter("" if station == "-" else station, *days, given.get("verdict", ""))
    )


def skipped() -> list[int]:
    return request.args.getlist("skip", int)


def what_is_left(queue: Queue) -> dict[str, Any]:
    on_sheets = {
        kind: sum(len(group.members) for group in queue.groups if group.kind == kind)
        for kind in SheetKind
    }
    return on_sheets | {"all": len(queue.waiting), "sheets": sum(on_sheets.values())}
