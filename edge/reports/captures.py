"""Capture histories for MARK and RMark, from dated sightings that a person has confirmed."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from edge.errors import EdgeError
from edge.reports.request import Request
from edge.reports.sheets import Table, write_csv
from edge.season.effort import daily_effort
from edge.season.occasions import Occasion, choose_occasions
from edge.store import individuals, season
from edge.store.season import Totals

_OCCASION = (
    "occasion",
    "first_day",
    "last_day",
    "station_days",
    "usable_hours",
    "usable_photos",
    "waiting_photos",
    "individuals",
    "unreviewed_sightings",
)


def write_capture_history(request: Request, folder: Path) -> None:
    store, selection = request.store, request.selection
    all_effort = daily_effort(store, selection)
    effort = [totals for totals in all_effort if totals.period]
    request.left_out["photos that are undated or have a doubtful clock"] += sum(
        totals.photos for totals in all_effort if not totals.period
    )
    days = [date.fromisoformat(totals.period) for totals in effort]
    if not days:
        raise EdgeError("no dated photo with a trusted clock is in this selection")
    occasions = choose_occasions(
        request.occasions, selection.first or min(days), selection.last or max(days)
    )
    histories = _histories(request, occasions)
    sexes = {seal.name: seal.sex or "unknown" for seal in individuals.summaries(store)}
    with (
        (folder / "history.inp").open("w", encoding="utf-8") as mark,
        (folder / "history.txt").open("w", encoding="utf-8") as rmark,
    ):
        rmark.write("ch\tfreq\tindividual\tsex\n")
        for name, history in histories.items():
            # These characters would end a comment, a record or a field.
            plain = re.sub(r"""[\s;*/#'"]|^[=+@-]""", "_", name)
            mark.write(f"/* {plain} */ {history} 1;\n")
            rmark.write(f"{history}\t1\t{plain}\t{sexes[name]}\n")
    rows = _occasion_rows(request, occasions, effort, list(histories.values()))
    write_csv(Table("occasions", _OCCASION, rows), folder / "occasions.csv", request.separator)


def _histories(request: Request, occasions: list[Occasion]) -> dict[str, str]:
    caught: dict[str, set[int]] = {}
    for capture in season.captures(request.store, request.selection):
        place = _place_of(capture.day, occasions)
        reasons = {
            "confirmed seals with a doubtful clock (see edge status)": capture.doubtful,
            "confirmed seals in undated photos": not capture.day,
            "days of a confirmed seal outside the occasions": place is None,
            "days of a confirmed seal in another view, or with none set": (
                request.view not in (None, capture.view)
            ),
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            request.left_out[reason] += 1
        else:
            caught.setdefault(capture.name, set()).add(place or 0)
    return {
        name: "".join("01"[place in places] for place in range(len(occasions)))
        for name, places in caught.items()
    }


def _occasion_rows(
    request: Request, occasions: list[Occasion], effort: list[Totals], histories: list[str]
) -> Iterator[Sequence[Any]]:
    sums: Counter[tuple[int | None, str]] = Counter()
    for totals in effort:
        place = _place_of(totals.period, occasions)
        sums.update(
            {(place, name): getattr(totals, name) for name in ("usable_hours", "usable", "waiting")}
        )
        sums[place, "days"] += totals.usable > 0
    for sighting in season.sightings_in(request.store, request.selection):
        for place in {_place_of(time, occasions) for time in (sighting.first_at, sighting.last_at)}:
            sums[place, "pending"] += sighting.needs_decision
    for place, (first, last) in enumerate(occasions):
        counts = (sums[place, name] for name in ("days", "usable_hours", "usable", "waiting"))
        yield (
            place + 1,
            str(first),
            str(last),
            *counts,
            sum(history[place] == "1" for history in histories),
            sums[place, "pending"],
        )


def _place_of(time: str | None, occasions: list[Occasion]) -> int | None:
    if not time:
        return None
    day = date.fromisoformat(time[:10])
    place = bisect_right(occasions, (day, date.max)) - 1
    return place if place >= 0 and day <= occasions[place][1] else None
