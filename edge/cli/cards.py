"""How commands print an import and its sightings."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from edge.cli.console import say, say_table
from edge.match.ranking import CANNOT_TELL
from edge.store import tallies
from edge.store.database import Row, Store
from edge.store.imports import STATES
from edge.text import counted

_MOST_LINES = 12


def say_card(summary: dict[str, Any], whole: bool = False) -> None:
    """Unless `whole`, long lists are cut short."""
    number, files, photos = summary["import"], summary["files"], summary["photos"]
    station = summary["station"] or f"none yet (edge assign {number} STATION)"
    say(f"Import {number}: {summary['source']}")
    say(f"  Station: {station}{', survey' if summary['kind'] == 'survey' else ''}")
    say(
        f"  Files:   {files['found']:,} found ="
        f" {' + '.join(f'{files[one]:,} {one}' for one in STATES)}"
    )
    if photos["photos"]:
        more = "".join(f", {photos[one]:,} {one}" for one in ("unusable", "waiting") if photos[one])
        say(f"  Photos:  {photos['photos']:,}, {photos['with_seals']:,} with seals{more}")
    _say_lines(
        "Failed:", [f"{one['file']}: {one['reason']}" for one in summary["troubles"]], number, whole
    )
    _say_lines(
        "Other:", [f"{path}: not analysed" for path in summary["not_analysed"]], number, whole
    )
    for one in summary["elsewhere"]:
        say(
            f"  Filed:   {counted(one['photos'], 'photo')} under {one['station'] or 'no station'},"
            f" by an earlier import (edge assign {one['import']} STATION)"
        )
    for flag in summary["clock"]:
        first, last = (PurePath(flag[end]).name for end in ("first", "last"))
        photos_named = (
            first
            if flag["photos"] == 1
            else f"{counted(flag['photos'], 'photo')}, {first} to {last}"
        )
        say(f"  Clock:   {flag['flag']}: {photos_named} (see edge shift-clock)")
    if summary["copies"]:
        second = (
            f", the second on {summary['second_copy']}"
            if summary["second_copy"]
            else " (edge backup makes a second)"
        )
        say(f"  Copies:  {summary['copies']}{second}")
    say(f"  {summary['verdict']}\n")


def say_sightings(store: Store, imports: list[int]) -> None:
    rows = tallies.best_candidates(store, imports, _MOST_LINES + 1)
    if not rows:
        return
    say_table(
        ("Sighting", "Taken", "Frames", "Best candidate", "Score", "Verdict"),
        (
            (
                PurePath(row["source_path"]).name,
                row["taken_at"],
                row["frames"],
                row["best_candidate"] or row["provisional"],
                row["candidate_score"] and f"{row['candidate_score']:.2f}",
                _verdict_in(row),
            )
            for row in rows[:_MOST_LINES]
        ),
    )
    say("... and more. `edge serve` shows them all.\n" if len(rows) > _MOST_LINES else "")


def _verdict_in(row: Row) -> str | None:
    if row["verdict"] == CANNOT_TELL and row["reason"]:
        return f"{CANNOT_TELL}: {row['reason']}"
    again = row["best_candidate"] == row["provisional"] and row["candidate_score"]
    return f"{row['verdict']}, seen twice or more" if again else row["verdict"]


def _say_lines(heading: str, lines: Sequence[str], number: int, whole: bool) -> None:
    shown = lines if whole else lines[:_MOST_LINES]
    for line in shown:
        say(f"  {heading:8} {line}")
    if len(lines) > len(shown):
        say(f"  {heading:8} {len(lines) - len(shown):,} more (edge status {number})")
