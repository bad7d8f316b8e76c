"""Which imports some folders would give, and at which stations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.errors import EdgeError
from edge.intake.cards import Card, CardFinder
from edge.intake.naming import Naming
from edge.intake.recognise import earlier_import
from edge.intake.workspace import Workspace
from edge.store.stations import Stations, spelling_of
from edge.text import storable


@dataclass(frozen=True)
class PlannedImport:
    source: str
    files: int
    photos: int  # and videos
    kind: str
    station: str | None
    named_by: str | None
    question: str | None
    resumes: int | None  # the import that it carries on


def card_finder(
    workspace: Workspace, station: str | None = None, boat_survey: bool = False
) -> CardFinder:
    stored_in = (workspace.config.data.resolve(), workspace.archive.root.resolve())
    return CardFinder(Stations(workspace.store).names, stored_in, boat_survey, station)


def cards_in(
    workspace: Workspace, paths: Sequence[Path], station: str | None, boat_survey: bool
) -> list[Card]:
    finder, cards = card_finder(workspace, station, boat_survey), {}
    for path in map(Path.resolve, paths):
        if any(path.is_relative_to(stored_in) for stored_in in finder.leave_out):
            raise EdgeError(
                f"{path} is seal-edge's own data. To analyse it again, use `edge reanalyse`"
            )
        for card in finder.find(path):
            cards[card.root] = replace(card, told_survey=boat_survey, asked_for=True)
    return list(cards.values())


def plan_imports(
    workspace: Workspace, cards: Sequence[Card], in_place: bool
) -> list[PlannedImport]:
    """Nothing is stored."""
    store, naming, plan = workspace.store, Naming(workspace), []
    for card in cards:
        inventory = card.take_inventory()
        if not (files := inventory.to_archive) and not inventory.errors:
            continue
        earlier, _ = earlier_import(store, card.root, inventory.files, in_place)
        if earlier and earlier.station and not card.overrules(earlier):
            station, named_by = earlier.station, f"import {earlier.id}"
        else:
            card = naming.checked(card, inventory, earlier.id if earlier else None)
            station, named_by = spelling_of(store, card.station or ""), card.named_by
        plan.append(
            PlannedImport(
                source=storable(str(card.root)),
                files=len(files),
                photos=sum(file.kind != "other" for file in files),
                kind="survey" if card.boat_survey else earlier.kind if earlier else "camera",
                station=station or None,
                named_by=named_by if station else None,
                question=storable(inventory.errors[0]) if inventory.errors else card.question,
                resumes=earlier.id if earlier else None,
            )
        )
    return plan
