"""How commands print an import and its sightings."""

import shlex
from pathlib import PurePath

from edge.cli.console import say, say_table
from edge.intake.plan import PlannedImport
from edge.intake.summary import CardSummary
from edge.match.ranking import MatchVerdict
from edge.store import tallies
from edge.store.database import Store
from edge.store.imports import STATES
from edge.text import counted

_MOST_LINES = 12


def say_card(card: CardSummary, whole: bool = False) -> None:
    """Unless `whole`, long lists are cut short."""
    station = card.station or f"none yet (edge assign {card.import_id} STATION)"
    say(f"Import {card.import_id}: {card.source}")
    say(f"  Station: {station}{', survey' if card.kind == 'survey' else ''}")
    _say_cameras(card)
    counts = " + ".join(f"{card.files[state]:,} {state}" for state in STATES)
    say(f"  Files:   {card.files['found']:,} found = {counts}")
    if (photos := card.photos).photos:
        others = {"unusable": photos.unusable, "waiting": photos.waiting}
        more = "".join(f", {count:,} {status}" for status, count in others.items() if count)
        say(f"  Photos:  {photos.photos:,}, {photos.with_seals:,} with seals{more}")
    lists = {
        "Missing:": [f"{trouble.file}: {trouble.reason}" for trouble in card.failed_to_copy],
        "Damaged:": [f"{file.file}: archived, but damaged: {file.reason}" for file in card.damaged],
        "Other:": [f"{path}: archived, but not analysed" for path in card.not_analysed],
        "Trash:": [f"{path}: archived, but not analysed" for path in card.discarded],
    }
    for heading, lines in lists.items():
        for line in lines if whole else lines[:_MOST_LINES]:
            say(f"  {heading:8} {line}")
        if lines[_MOST_LINES:] and not whole:
            say(f"  {heading:8} {len(lines) - _MOST_LINES:,} more (edge status {card.import_id})")
    if card.damaged:
        say("  Advice:  If this folder is a copy of a card, copy the damaged files again first")
    for earlier in card.elsewhere:
        say(
            f"  Filed:   {counted(earlier.photos, 'photo')} under"
            f" {earlier.station or 'no station'}, by an earlier import"
            f" (edge assign {earlier.moved_by} STATION)"
        )
    if card.versions:
        say(f"  Known:   {counted(card.versions, 'photo')} came again with other metadata")
    for flag in card.clock:
        first, last = PurePath(flag.first).name, PurePath(flag.last).name
        named = first if flag.photos == 1 else f"{flag.photos:,} photos, {first} to {last}"
        say(f"  Clock:   {flag.flag}: {named} (see edge set-time)")
    for note in card.time_notes:
        first = PurePath(note.first).name
        say(
            f"  Time:    {counted(note.photos, 'photo')} {note.note}."
            f" To set a date: edge set-time {card.import_id} {shlex.quote(first)} YYYY-MM-DD"
        )
    if card.second_copy and card.copies:
        say(f"  Copies:  {card.copies}, the second on {card.second_copy}")
    elif card.copies:
        say(f"  Copies:  {card.copies} (edge backup makes a second)")
    say(f"  {card.verdict}\n")


def _say_cameras(card: CardSummary) -> None:
    if card.question:
        say(f"  Which station is this? It is kept apart, because {card.question}")
    for station, count in card.other_stations.items():
        say(f"  Divided: {counted(count, 'photo')} at {station}")
    if card.scenes:
        say("  Was this card moved to another camera? Its scenes are kept apart until you say:")
        for scene in card.scenes:
            first, last = PurePath(scene.first).name, PurePath(scene.last).name
            command = f"edge assign {card.import_id} STATION --scene {scene.scene}"
            say(f"    {counted(scene.photos, 'photo')}, {first} to {last}: {command}")
        say(f"    If all are from one camera: edge assign {card.import_id} STATION")
    if card.withdrawn:
        say(f"  Withdrawn: its photos count nowhere (edge withdraw {card.import_id} --undo)")


def say_plan(plan: list[PlannedImport]) -> None:
    say_table(
        ("Folder", "Files", "Photos", "Kind", "Station", "Named by"),
        ((row.source, row.files, row.photos, row.kind, row.station, row.named_by) for row in plan),
    )
    for row in plan:
        if row.question:
            say(f"{row.source} needs your attention, because {row.question}")
    say(f"Nothing was imported. Without --dry-run, this gives {counted(len(plan), 'import')}")


def say_sightings(store: Store, cards: list[CardSummary]) -> None:
    rows = tallies.best_candidates(store, [card.import_id for card in cards], _MOST_LINES + 1)
    if not rows:
        return
    headings = ("Sighting", "Taken", "Frames", "Best candidate", "Score", "Verdict")
    say_table(headings, map(_cells_of, rows[:_MOST_LINES]))
    say("... and more. `edge serve` shows them all.\n" if len(rows) > _MOST_LINES else "")


def _cells_of(row: tallies.BestCandidate) -> tuple[object, ...]:
    candidate = row.best_candidate or row.provisional
    score = row.candidate_score and f"{row.candidate_score:.2f}"
    name = PurePath(row.source_path).name
    return name, row.taken_at, row.frames, candidate, score, _verdict_in(row)


def _verdict_in(row: tallies.BestCandidate) -> str | None:
    if row.verdict == MatchVerdict.CANNOT_TELL and row.reason:
        return f"{row.verdict}: {row.reason}"
    again = row.best_candidate == row.provisional and row.candidate_score
    return f"{row.verdict}, seen twice or more" if again else row.verdict
