"""Capture histories for MARK and RMark, from confirmed sightings and the lab's past records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edge.reports.request import Request
from edge.reports.sheets import Table, write_csv
from edge.season.histories import Histories
from edge.season.occasions import Occasion, choose_occasions, index_of
from edge.store import individuals
from edge.store.season import Capture
from edge.store.sources import CAMERA, CITIZEN


class OccasionRow(NamedTuple):
    occasion: int
    first_day: str
    last_day: str
    station_days: int
    usable_hours: int
    usable_photos: int
    waiting_photos: int
    individuals: int
    unreviewed_sightings: int
    surveyed: int


def write_capture_history(request: Request, folder: Path) -> None:
    records, selection, criteria = request.records, request.selection, request.criteria()
    request.count_undated()
    selected = (
        found for found in records.captures if not found.time or selection.has_date(found.time)
    )
    captures = criteria.choose(selected, request.left_out)
    if not captures:
        raise request.nothing_to_report("confirmed sighting that counts")
    surveyed = records.surveyed_days(criteria.sources, captures)
    occasions = _occasions(request, captures)
    histories = Histories.of(within(request, captures, occasions), occasions, surveyed)
    if not histories.names:
        raise request.nothing_to_report("confirmed sighting in the occasions")
    sexes = {seal.name: seal.sex or "unknown" for seal in individuals.summaries(request.store)}
    codes = plain_names(histories.names)
    with (
        (folder / "history.inp").open("w", encoding="utf-8") as mark,
        (folder / "history.txt").open("w", encoding="utf-8") as rmark,
    ):
        # Without a column `freq`, RMark counts each row once.
        rmark.write("ch\tindividual\tsex\n")
        for name, history in histories.spelt().items():
            mark.write(f"/* {codes[name]} */ {history} 1;\n")
            rmark.write(f"{history}\t{codes[name]}\t{sexes[name]}\n")
    write_occasions(request, occasions, histories, folder)


def within(request: Request, captures: list[Capture], occasions: list[Occasion]) -> list[Capture]:
    inside = [capture for capture in captures if index_of(capture.day, occasions) is not None]
    request.left_out["records of a seal outside the occasions"] += len(captures) - len(inside)
    return inside


def plain_names(names: Iterable[str]) -> dict[str, str]:
    """Without the characters that would end a comment, a record or a field, and still distinct."""
    codes: dict[str, str] = {}
    for name in names:
        code = re.sub(r"""[\s;*/#'"]|^[=+@-]|^(?=NA$)""", "_", name)
        while code in codes:
            code += "_"
        codes[code] = name
    return {name: code for code, name in codes.items()}


def write_occasions(
    request: Request, occasions: list[Occasion], histories: Histories, folder: Path
) -> None:
    rows = list(_occasion_rows(request, occasions, histories))
    table = Table("occasions", OccasionRow._fields, rows)
    write_csv(table, folder / "occasions.csv", request.separator)
    request.left_out["sightings that nobody has reviewed"] += sum(
        sighting.unreviewed and index_of(sighting.first_at, occasions) is not None
        for sighting in request.records.sightings
    )
    if unsurveyed := sum(not row.surveyed for row in rows):
        request.note(f"Nobody looked in {unsurveyed:,} of the {len(rows):,} occasions")


def _occasions(request: Request, captures: list[Capture]) -> list[Occasion]:
    """Years reach back to the first record. Shorter occasions span the fieldwork, or one old
    record would add thousands."""
    selection, days = request.selection, {capture.day for capture in captures}
    fieldwork = {found.day for found in captures if not found.enrolled and found.source != CITIZEN}
    sources = request.criteria().sources
    effort = request.records.effort if CAMERA in sources else []
    deployed = {day.date for day in effort if day.deployed_hours}
    surveyed = request.records.surveyed_days(sources, [])
    fieldwork.update(filter(selection.has_date, deployed | surveyed))
    if request.occasions.strip().lower() == "year" or not fieldwork:
        fieldwork |= days
    first, last = (date.fromisoformat(end(fieldwork)) for end in (min, max))
    return choose_occasions(request.occasions, selection.first or first, selection.last or last)


def _occasion_rows(
    request: Request, occasions: Sequence[Occasion], histories: Histories
) -> Iterator[OccasionRow]:
    sums: list[Counter[str]] = [Counter() for _ in occasions]
    for day in request.records.effort:
        if (
            request.selection.has_date(day.date)
            and (at := index_of(day.date, occasions)) is not None
        ):
            sums[at].update(days=bool(day.watched), hours=day.usable_hours)
            sums[at].update(usable=day.usable, waiting=day.waiting)
    for sighting in request.records.sightings:
        for at in {index_of(time, occasions) for time in (sighting.first_at, sighting.last_at)}:
            if at is not None:
                sums[at]["pending"] += sighting.needs_decision
    for at, (first, last) in enumerate(occasions):
        effort = [int(sums[at][name]) for name in ("days", "hours", "usable", "waiting")]
        counts = *effort, histories.seen[:, at].sum(), sums[at]["pending"], histories.surveyed[at]
        yield OccasionRow(at + 1, str(first), str(last), *map(int, counts))
