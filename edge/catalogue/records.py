"""Store what a lab's rows say of its individuals and encounters, and name what contradicts."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable

from edge.catalogue.details import field_named, in_words, shortened
from edge.catalogue.entries import CONTRADICTED, Entry, Reading
from edge.catalogue.names import add_individual, current_individual, ids_by_name
from edge.store import individuals
from edge.store.database import Store
from edge.store.decisions import Statement, add_decision
from edge.store.individuals import DETAILS, Encounter, Individual
from edge.text import name_key


class Register:
    """Finds an individual by any of its names without asking the database each time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.ids = ids_by_name(store)
        self.added: list[str] = []

    def find(self, name: str) -> Individual | None:
        return current_individual(self._store, self.ids.get(name_key(name), 0))

    def enrol(self, name: str, aliases: Iterable[str] = ()) -> Individual:
        """It is added if it is new."""
        if not (known := self.find(name) or individuals.called(self._store, name)):
            known = individuals.insert_individual(self._store, name)
            self.added.append(known.name)
        elif known.provisional:
            add_individual(self._store, name)  # which says that the name is taken
        new = {name_key(alias): alias for alias in aliases if name_key(alias) not in self.ids}
        new.pop(name_key(known.name), None)
        known.enrolled = True
        individuals.save_enrolment(self._store, known, [*known.aliases, *new.values()])
        self.ids |= dict.fromkeys([name_key(name), *new], known.id)
        return known


def save_records(store: Store, register: Register, reading: Reading) -> int:
    """Of the entries that come from rows. Returns the number of encounters that they tell of."""
    rows = [entry for entry in reading.entries if entry.origin]
    with store.writing():
        aliases = _aliases(register, rows, reading)
        by_individual = defaultdict(list)
        # Those with aliases go first, since another row may call one of them by its alias.
        for entry in sorted(rows, key=lambda entry: not entry.aliases):
            unshared = [alias for alias in entry.aliases if name_key(alias) in aliases]
            by_individual[register.enrol(entry.individual, unshared).id].append(entry)
        seals = {seal.id: seal for seal in individuals.summaries(store)}
        fields = individuals.detail_fields(seals.values())
        editors = {
            (detail.individual_id, detail.field): detail.edited_by
            for detail in individuals.all_details(store)
        }
        for known_id, entries in by_individual.items():
            seal, changes = seals[known_id], {}
            for field, (value, origin) in _agreed(entries, register, reading).items():
                field = field if field in DETAILS else field_named(field, fields)
                now, editor = seal.details.get(field, ""), editors.get((known_id, field))
                if value != now and editor:
                    said = f"{field} is '{shortened(value)}', but {editor} has set it to"
                    note = f"{said} '{shortened(now)}', which stays"
                    reading.note("cell", origin, CONTRADICTED, note, seal.name)
                elif value != now:
                    changes[field] = value
                    if now:
                        note = f"{field} was '{shortened(now)}', and is now '{shortened(value)}'"
                        reading.note("cell", origin, "changed", note, seal.name)
            if changes:
                summary, value = f"{seal.name}: {in_words(changes)}", json.dumps(changes)
                add_decision(
                    store, Statement("record", summary, known_id, None, value), "edge enroll"
                )
            _check_lifetime(entries, seal.details | changes, reading)
        return sum(_save_encounters(store, *rows) for rows in by_individual.items())


def _aliases(register: Register, rows: list[Entry], reading: Reading) -> set[str]:
    """Those that mean one individual. An alias that two share would pool them."""

    def bearer(name: str) -> int | str:
        return register.ids.get(name_key(name), name_key(name))

    bearers: dict[str, dict[int | str, str]] = defaultdict(dict)
    for entry in rows:
        for alias in entry.aliases:
            bearers[name_key(alias)][bearer(entry.individual)] = entry.individual
    # A name that has rows of its own is an individual, unless those rows are mere encounters.
    described = (row for row in rows if row.aliases or row.details)
    with_rows = {name_key(row.individual): row.individual for row in described}
    for alias, names in bearers.items():
        known = register.find(alias)
        if name := known.name if known else with_rows.get(alias):
            names.setdefault(bearer(name), name)
    for entry in rows:
        for alias in entry.aliases:
            if len(meant := bearers[name_key(alias)].values()) > 1:
                note = (
                    f"the name {alias} would mean {' and '.join(meant)}. Merge them if they are one"
                )
                reading.note("cell", entry.origin, CONTRADICTED, note, entry.individual)
    return {alias for alias, names in bearers.items() if len(names) == 1}


def _agreed(
    entries: list[Entry], register: Register, reading: Reading
) -> dict[str, tuple[str, str]]:
    """Each field on which one individual's rows agree, with its value and a row that has it."""
    said: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for entry in entries:
        for field, value in entry.details.items():
            mother = register.find(value) if field == "mother" else None
            value = mother.name if mother else value
            said[field].setdefault(name_key(value), (value, entry.origin))
    agreed = {}
    for field, ((value, origin), *others) in ((key, given.values()) for key, given in said.items()):
        if field == "notes":
            agreed[field] = "\n".join([value, *(text for text, _ in others)]), origin
        elif not others:
            agreed[field] = value, origin
        for other, row in others if field != "notes" else ():
            note = (
                f"{field} is '{shortened(other)}', but '{shortened(value)}' in"
                f" {origin.rpartition(', ')[2]}. Neither is taken"
            )
            reading.note("cell", row, CONTRADICTED, note, entries[0].individual)
    return agreed


def _check_lifetime(entries: list[Entry], details: dict[str, str], reading: Reading) -> None:
    born, died = details.get("birth_year", ""), details.get("death", "")
    for entry in entries:
        day = entry.date.date().isoformat() if entry.date else ""
        if day and (day < born or (died and day[: len(died)] > died)):
            event = f"before its birth in {born}" if day < born else f"after its death in {died}"
            note = f"seen on {day}, {event}. Both are kept"
            reading.note("cell", entry.origin, CONTRADICTED, note, entry.individual)


def _save_encounters(store: Store, individual_id: int, entries: list[Entry]) -> int:
    """A photo tells of its encounter by itself, and takes it along if it is moved."""
    values: dict[Encounter, dict[str, dict[str, None]]] = {}
    photographed = set()
    for entry in entries:
        details = entry.encounter_details
        if entry.year and not entry.file:
            details = details | {"year": str(entry.year)}
        encounter = Encounter(entry.date.isoformat() if entry.date else None, entry.place or "")
        if entry.date and not details and entry.file and os.path.isfile(entry.file):  # noqa: PTH113
            photographed.add(encounter)
        elif entry.date or details or (entry.place and not entry.file):
            fields = values.setdefault(encounter, defaultdict(dict))
            for field, value in details.items():
                fields[field][value] = None
    for encounter, fields in values.items():
        encounter.details.update({field: "; ".join(texts) for field, texts in fields.items()})
        individuals.add_encounter(store, individual_id, encounter)
    return len(photographed | values.keys())
