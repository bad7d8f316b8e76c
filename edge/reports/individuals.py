"""The tables of known seals and of their past encounters, with the lab's own columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from edge.reports.request import Request
from edge.reports.sheets import TIMES, Table
from edge.store import catalogue, individuals
from edge.store.individuals import IndividualSummary
from edge.text import name_key
from edge.vocabulary import KNOWN_VIEWS

_BIOGRAPHY = ("individual", "aliases", "sex", "birth_year")
_INDIVIDUAL = (*_BIOGRAPHY, "confirmed_sightings", "last_seen", "first_seen", "views")
_ENCOUNTER = ("individual", "taken_at", "place")


def individuals_table(request: Request) -> Table:
    seals = individuals.summaries(request.store)
    more = [name for name in individuals.detail_fields(seals) if name not in _BIOGRAPHY]
    return Table("individuals", _headings(_INDIVIDUAL, more), _individuals(request, seals, more))


def encounters_table(request: Request) -> Table:
    encounters = [
        (seal.name, encounter)
        for seal in individuals.summaries(request.store)
        for encounter in individuals.encounters_of(request.store, seal.id)
    ]
    more = sorted({name for _, encounter in encounters for name in encounter.details}, key=name_key)
    rows = (
        (name, encounter.taken_at, encounter.place or None, *map(encounter.details.get, more))
        for name, encounter in encounters
    )
    return Table("past_encounters", _headings(_ENCOUNTER, more), rows)


def _headings(ours: Sequence[str], more: Sequence[str]) -> list[str]:
    return [*ours, *(f"lab_{name}" if name in (*ours, *TIMES) else name for name in more)]


def _individuals(
    request: Request, seals: list[IndividualSummary], more: list[str]
) -> Iterator[Sequence[Any]]:
    times, seen_as = defaultdict[str, list[str]](list), defaultdict[str, set[str]](set)
    for capture in request.records.all_captures:
        times[capture.name] += filter(None, [capture.time])
        seen_as[capture.name].add(capture.view)
    shown = set(catalogue.views_shown(request.store))
    for seal in seals:
        views = (
            view for view in KNOWN_VIEWS if (seal.id, view) in shown or view in seen_as[seal.name]
        )
        dates = [*times[seal.name], *filter(None, [seal.last_seen])]
        biography = seal.name, "; ".join(seal.aliases) or None, seal.sex, seal.birth_year
        seen = seal.sightings, max(dates, default=None), min(dates, default=None)
        yield *biography, *seen, "; ".join(views) or None, *map(seal.details.get, more)
