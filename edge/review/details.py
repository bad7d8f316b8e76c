"""Decisions on what is known of an individual, and notes on sightings."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from edge.catalogue.details import field_named, in_words, parse_detail
from edge.catalogue.names import find_individual
from edge.errors import EdgeError
from edge.parsing.tables import plain_heading
from edge.review.reviewer import ConflictError, Reviewer, anchor_on, found
from edge.review.sightings import described
from edge.store import detections, individuals, notes
from edge.store.decisions import Statement
from edge.store.individuals import DETAILS
from edge.store.notes import Note
from edge.text import name_key


def edit_details(
    reviewer: Reviewer,
    individual_id: int,
    typed: Mapping[str, str],
    seen: Mapping[str, str] | None = None,
) -> int:
    """An empty value clears a field. With `seen`, only what she changed in it is saved."""
    store = reviewer.store
    with store.writing():
        everyone = individuals.summaries(store)
        seal = found(next((seal for seal in everyone if seal.id == individual_id), None), "seal")
        ours, changes = {plain_heading(field): field for field in DETAILS}, {}
        fields = individuals.detail_fields(everyone)
        for heading, text in typed.items():
            if not (field := ours.get(plain_heading(heading)) or field_named(heading, fields)):
                raise EdgeError(f"give a name to the field that is to hold '{text}'")
            value, now = _parsed(field, text), seal.details.get(field, "")
            if value == now or (seen is not None and value == seen.get(field, "")):
                continue
            if seen is not None and seen.get(field, "") != now:
                raise ConflictError(f"Not saved, since someone has just changed the {field}")
            changes[field] = value
        if not changes:
            raise EdgeError(f"that changes nothing for {seal.name}")
        if (mother := find_individual(store, changes.get("mother", ""))) and mother.id == seal.id:
            raise EdgeError(f"{seal.name} cannot be its own mother")
        after = seal.details | changes
        born, died = after.get("birth_year", ""), after.get("death", "")
        if died and died < born and changes.keys() & {"birth_year", "death"}:
            raise EdgeError(f"{seal.name} cannot have died in {died[:4]} and been born in {born}")
        summary = f"{seal.name}: {in_words(changes)}"
        return reviewer.decide(Statement("biography", summary, seal.id, value=json.dumps(changes)))


def annotate(
    reviewer: Reviewer, sighting_id: int, text: str | None, tags: str | Iterable[str] | None
) -> int:
    """None leaves the sighting's notes, or its tags, as they are."""
    store = reviewer.store
    with store.writing():
        seals = found(detections.in_sighting(store, sighting_id) or None, "sighting")
        before = notes.of_sighting(store, sighting_id)
        listed = before.tags if tags is None else [tags] if isinstance(tags, str) else tags
        words = map(name_key, re.split("[,;]", _parsed("tags", ",".join(listed))))
        note = Note(
            before.notes if text is None else _parsed("notes", text),
            list(dict.fromkeys(filter(None, words))),
        )
        changes = {"tags": ", ".join(note.tags)} if note.tags != before.tags else {}
        changes |= {"notes": note.notes} if note.notes != before.notes else {}
        if not changes:
            raise EdgeError("that changes neither the sighting's notes nor its tags")
        individual_id = next(filter(None, (seal.individual_id for seal in seals)), None)
        summary = f"{described(seals)}: {in_words(changes)}"
        statement = Statement("note", summary, individual_id, value=json.dumps(asdict(note)))
        return reviewer.decide(statement, list(map(anchor_on, seals)))


def _parsed(field: str, text: str) -> str:
    try:
        return parse_detail(field, text)
    except ValueError as error:
        raise EdgeError(f"{field.replace('_', ' ')}: {error}") from None
