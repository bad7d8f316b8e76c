"""Known individuals: their names, what the lab knows of them, and merges."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from edge.store.database import Store
from edge.store.records import LISTED, select
from edge.text import name_key, tidy_name

DETAILS = ("sex", "birth_year", "death", "mother", "notes")  # beside the lab's own fields


@dataclass
class Individual:
    id: int
    uid: str
    name: str
    aliases_json: str
    first_name: str
    name_key: str | None  # None once it is merged away or withdrawn
    same_as: int | None
    enrolled: bool
    provisional: bool

    @property
    def aliases(self) -> list[str]:
        return list(json.loads(self.aliases_json))


@dataclass
class IndividualSummary:
    id: int
    uid: str
    name: str
    portrait: int | None  # a catalogue photo
    sightings: int
    last_seen: str | None
    aliases: list[str] = field(default_factory=list)  # with every former name
    details: dict[str, str] = field(default_factory=dict)
    sex: str | None = None
    birth_year: int | None = None


@dataclass(frozen=True)
class Detail:
    individual_id: int  # after any merge
    field: str
    value: str  # empty once a person has cleared it
    edited_by: str | None  # None if it comes from a table


@dataclass(frozen=True)
class Encounter:
    taken_at: str | None
    place: str
    details: dict[str, str] = field(default_factory=dict, compare=False)  # the lab's own columns


_INDIVIDUALS = f"{select(Individual, aliases_json='aliases')} FROM individuals"
_SUMMARIES = """SELECT id, uid, name,
        (SELECT min(id) FROM catalogue_photos WHERE individual_id = known.id) AS portrait,
        (SELECT count(*) FROM sightings WHERE individual_id = known.id) AS sightings,
        (SELECT max(last_at) FROM sightings WHERE individual_id = known.id
            AND +review = 'confirmed') AS last_seen
    FROM individuals AS known WHERE provisional = 0 AND name_key IS NOT NULL ORDER BY name_key"""


def get_individual(store: Store, individual_id: int) -> Individual | None:
    return store.record(Individual, f"{_INDIVIDUALS} WHERE id = ?", [individual_id])


def called(store: Store, name: str) -> Individual | None:
    return store.record(Individual, f"{_INDIVIDUALS} WHERE name_key = ?", [name_key(name)])


def ever_named(store: Store) -> list[Individual]:
    """Also those that are merged away or withdrawn."""
    return store.records(Individual, f"{_INDIVIDUALS} WHERE provisional = 0 ORDER BY id")


def all_names(store: Store) -> list[tuple[int, str]]:
    """Each individual with each of its aliases and former names, and then with its present name.
    An individual has the names of those merged into it too."""
    query = """WITH named (id, name) AS (
            SELECT individuals.id, value FROM individuals, json_each(aliases)
            UNION ALL SELECT id, first_name FROM individuals WHERE provisional = 0
            UNION ALL SELECT individual_id, value FROM decisions
                WHERE kind = 'rename' AND undone_at IS NULL)
        SELECT DISTINCT known.id, named.name FROM named JOIN individuals AS bearer USING (id)
        JOIN individuals AS known ON known.id = coalesce(bearer.same_as, bearer.id)
        WHERE known.name_key IS NOT NULL ORDER BY named.name = known.name, named.name"""
    return store.db.execute(query).fetchall()


def all_details(store: Store) -> list[Detail]:
    """The details of merged individuals come first, so that a later detail outranks an earlier."""
    query = """SELECT coalesce(same_as, id) AS individual_id, field, value, edited_by
        FROM individual_details JOIN individuals ON id = individual_id
        ORDER BY same_as IS NULL, field"""
    return store.records(Detail, query)


def summaries(store: Store) -> list[IndividualSummary]:
    """By name. An individual takes the names and details of those merged into it."""
    known = {seal.id: seal for seal in store.records(IndividualSummary, _SUMMARIES)}
    names: dict[str, str] = {}  # the present name for each former one
    details: dict[int, dict[str, str]] = defaultdict(dict)
    for known_id, name in all_names(store):
        if (seal := known.get(known_id)) and names.get(name_key(name)) != seal.name:
            names[name_key(name)] = seal.name
            seal.aliases += [name] if name_key(name) != name_key(seal.name) else []
    for detail in all_details(store):
        held = details[detail.individual_id]
        kept = held.get("notes") if detail.field == "notes" and not detail.edited_by else None
        held[detail.field] = "\n".join(dict.fromkeys(filter(None, (detail.value, kept))))
    for seal in known.values():
        seal.details = {name: value for name, value in details[seal.id].items() if value}
        if mother := seal.details.get("mother"):
            seal.details["mother"] = names.get(name_key(mother), mother)
        seal.sex = seal.details.get("sex")
        seal.birth_year = int(seal.details.get("birth_year", 0)) or None
    return list(known.values())


def detail_fields(seals: Iterable[IndividualSummary]) -> list[str]:
    """Ours, and then the lab's own."""
    of_the_lab = {name for seal in seals for name in seal.details} - {*DETAILS}
    return [*DETAILS, *sorted(of_the_lab, key=name_key)]


def insert_individual(store: Store, name: str, provisional_uid: str | None = None) -> Individual:
    row = {"name": tidy_name(name), "first_name": tidy_name(name), "name_key": name_key(name)}
    provisional = {"uid": provisional_uid, "provisional": 1} if provisional_uid else {}
    new_id = store.insert("individuals", row | provisional)
    return store.records(Individual, f"{_INDIVIDUALS} WHERE id = ?", [new_id])[0]


def save_enrolment(store: Store, individual: Individual, aliases: Sequence[str]) -> None:
    query = """UPDATE individuals SET (aliases, enrolled) = (?1, ?2)
        WHERE id = ?3 AND (aliases, enrolled) IS NOT (?1, ?2)"""
    listed = json.dumps(aliases, ensure_ascii=False)
    store.change(query, [listed, individual.enrolled, individual.id])


def save_name(store: Store, individual: Individual) -> None:
    query = "UPDATE individuals SET name = ?, name_key = ?, same_as = ? WHERE id = ?"
    store.change(query, [individual.name, individual.name_key, individual.same_as, individual.id])


def ids_in_use(store: Store) -> list[int]:
    """Those that are enrolled, or confirmed for a seal on which nobody has decided since."""
    return store.column("""SELECT id FROM individuals WHERE enrolled OR EXISTS (
        SELECT 1 FROM decisions AS naming CROSS JOIN anchors AS seal ON seal.decision_id = naming.id
        WHERE naming.individual_id = individuals.id AND naming.kind = 'identity'
        AND naming.undone_at IS NULL AND NOT EXISTS (
            SELECT 1 FROM anchors CROSS JOIN decisions ON decisions.id = anchors.decision_id
            WHERE (sha256, frame, outline) = (seal.sha256, seal.frame, seal.outline)
            AND ordered_at > naming.ordered_at AND undone_at IS NULL
            AND kind IN ('identity', 'cannot tell', 'not a seal')
            AND NOT EXISTS (SELECT 1 FROM independent_decisions
                WHERE first_id = min(naming.id, decisions.id)
                AND second_id = max(naming.id, decisions.id))))""")


def checksums_showing(store: Store, individual_ids: list[int]) -> list[str]:
    query = f"""SELECT sha256 FROM decisions JOIN anchors ON decision_id = decisions.id
        WHERE individual_id IN {LISTED}
        UNION SELECT sha256 FROM catalogue_photos WHERE enrolled_as IN {LISTED}"""
    return store.column(query, [json.dumps(individual_ids)] * 2)


def add_encounter(store: Store, individual_id: int, encounter: Encounter) -> None:
    query = """INSERT INTO encounters VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET details = json_patch(details, excluded.details)"""
    when_and_where = encounter.taken_at or "", encounter.place
    store.change(query, [individual_id, *when_and_where, json.dumps(encounter.details)])


def encounters_of(store: Store, individual_id: int) -> list[Encounter]:
    """From the lab's own records: enrolled photos with a date, and the rows of its tables."""
    query = """SELECT taken_at, place, details FROM encounters
        WHERE individual_id IN (SELECT ?1 UNION SELECT id FROM individuals WHERE same_as = ?1)
        UNION SELECT taken_at, coalesce(place, ''), '{}' FROM catalogue_photos
        WHERE individual_id = ?1 AND enrolled_as AND taken_at IS NOT NULL ORDER BY 1, 2"""
    encounters: dict[tuple[str, str], Encounter] = {}
    for taken_at, place, details in store.db.execute(query, [individual_id]):
        encounter = encounters.setdefault((taken_at, place), Encounter(taken_at or None, place))
        encounter.details.update(json.loads(details))
    return list(encounters.values())
