"""One season's captures and traps, as `read.capthist` of the R package secr reads them."""

from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from edge.errors import EdgeError
from edge.reports.captures import plain_names, within, write_occasions
from edge.reports.request import SEXES, Request
from edge.season.histories import Histories
from edge.season.occasions import choose_occasions, index_of
from edge.season.positions import Position, UtmZone, deployment_on, position_of
from edge.season.records import once_a_sighting
from edge.store import individuals
from edge.store.sources import CAMERA

Trap = tuple[str, Position]  # a camera that is moved becomes another trap


def write_secr(request: Request, folder: Path) -> None:
    if not request.exact_positions:
        raise EdgeError(
            "secr works on the distances between stations, which rounding destroys. Use"
            f" {request.label('exact_positions')}, and take care who gets the files"
        )
    records, season = request.records, request.records.latest_season
    watched = [day for day in records.effort if day.watched and season and season.has(day.date)]
    placed = [(trap, day) for day in watched if (trap := _trap(request, day.station, day.date))]
    if not (season and placed):
        raise request.nothing_to_report("effort at a station with a position")
    request.count_undated()
    request.count_other_seasons(season)
    dates = sorted(day.date for _, day in placed)
    occasions = choose_occasions(request.occasions, *map(date.fromisoformat, (dates[0], dates[-1])))
    hours: dict[Trap, Counter[int | None]] = defaultdict(Counter)
    for trap, day in placed:
        hours[trap][index_of(day.date, occasions)] += day.usable_hours

    in_season = (capture for capture in records.captures if season.has(capture.time))
    chosen = once_a_sighting(request.criteria([CAMERA]).choose(in_season, request.left_out))
    captures, detections = [], set[tuple[str, int, Trap]]()
    for capture in within(request, chosen, occasions):
        trap, at = _trap(request, capture.station, capture.day), index_of(capture.day, occasions)
        if (
            capture.source == CAMERA
            and trap
            and at is not None
            and trap in hours
            and hours[trap][at]
        ):
            captures.append(capture)
            detections.add((capture.name, at + 1, trap))
        else:
            request.left_out["records of a seal away from a camera with a position and effort"] += 1
    if not captures:
        raise request.nothing_to_report("confirmed sighting at a station with a position")

    histories = Histories.of(captures, occasions, dates)
    codes, traps = plain_names(histories.names), _trap_names(list(hours))
    sexes = {seal.name: seal.sex for seal in individuals.summaries(request.store)}
    lines = ["# session individual occasion trap sex"]
    for name, occasion, trap in sorted(detections):
        sex = sexes[name] if sexes[name] in SEXES else "NA"
        lines.append(f"{season.first.year} {codes[name]} {occasion} {traps[trap]} {sex}")
    _write(folder / "captures.txt", lines)
    _write_traps(
        folder, traps, [[row[at] for at in range(len(occasions))] for row in hours.values()]
    )
    write_occasions(request, occasions, histories, folder)


def _write_traps(folder: Path, traps: dict[Trap, str], hours: list[list[int]]) -> None:
    zone = UtmZone.at(
        sorted((position for _, position in traps), key=lambda at: at[1])[len(traps) // 2]
    )
    layout = [f"# trap x y usage, in metres of EPSG:{zone.epsg}"]
    effort = ["# trap days, with a column of days for each occasion"]
    for ((_, position), name), row in zip(traps.items(), hours, strict=True):
        x, y = zone.metres(position)
        layout.append(f"{name} {x:.0f} {y:.0f} {''.join('01'[count > 0] for count in row)}")
        effort.append(" ".join([name, *(f"{count / 24:.3f}" for count in row)]))
    _write(folder / "traps.txt", layout)
    _write(folder / "effort.txt", effort)


def _trap(request: Request, station: str | None, day: str) -> Trap | None:
    position = position_of(deployment_on(request.stations, station, day))
    return (station, position) if station and position else None


def _trap_names(traps: list[Trap]) -> dict[Trap, str]:
    names, places = {}, Counter[str]()
    for station, position in traps:
        places[station] += 1
        names[station, position] = station + f"\n{places[station]}" * (places[station] > 1)
    codes = plain_names(names.values())
    return {trap: codes[name] for trap, name in names.items()}


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join([*lines, ""]), "utf-8")
