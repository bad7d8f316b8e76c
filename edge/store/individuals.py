"""Known individuals: their names, what the lab knows of them, and merges."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from edge.store.database import Store
from edge.store.records import LISTED, select
from edge.text import name_key, tidy_name


@dataclass
class Biography:
    id: int
    uid: str
    name: str
    aliases_json: str
    sex: str | None
    birth_year: int | None

    @property
    def aliases(self) -> list[str]:
        return list(json.loads(self.aliases_json))


@dataclass
class Individual(Biography):
    first_name: str
    name_key: str | None  # None once it is merged away or withdrawn
    same_as: int | None
    enrolled: bool
    provisional: bool


@dataclass
class IndividualSummary(Biography):
    portrait: int | None  # a catalogue photo
    sightings: int
    last_seen: str | None


@dataclass(frozen=True)
class Encounter:
    taken_at: str | None
    place: str


_INDIVIDUALS = f"{select(Individual, aliases_json='aliases')} FROM individuals"
_MERGED_IN = "WHERE provisional = 0 AND name_key IS NULL AND same_as = known.id"
_SUMMARIES = select(
    IndividualSummary,
    aliases_json=f"""(SELECT json_group_array(DISTINCT alias) FROM (
        SELECT value AS alias FROM json_each(known.aliases) UNION SELECT known.first_name
        UNION SELECT value FROM individuals, json_each(json_insert(individuals.aliases, '$[#]',
        individuals.name)) {_MERGED_IN}) WHERE alias != known.name)""",
    sex=f"coalesce(sex, (SELECT max(sex) FROM individuals {_MERGED_IN}))",
    birth_year=f"coalesce(birth_year, (SELECT max(birth_year) FROM individuals {_MERGED_IN}))",
    portrait="(SELECT min(id) FROM catalogue_photos WHERE individual_id = known.id)",
    sightings="(SELECT count(*) FROM sightings WHERE individual_id = known.id)",
    last_seen="""(SELECT max(last_at) FROM sightings WHERE individual_id = known.id
        AND +review = 'confirmed')""",
)


def get_individual(store: Store, individual_id: int) -> Individual | None:
    return store.record(Individual, f"{_INDIVIDUALS} WHERE id = ?", [individual_id])


def called(store: Store, name: str) -> Individual | None:
    return store.record(Individual, f"{_INDIVIDUALS} WHERE name_key = ?", [name_key(name)])


def ever_named(store: Store) -> list[Individual]:
    """Also those that are merged away or withdrawn."""
    return store.records(Individual, f"{_INDIVIDUALS} WHERE provisional = 0 ORDER BY id")


def with_other_names(store: Store) -> list[Individual]:
    query = f"""{_INDIVIDUALS} WHERE provisional = 0
        AND (same_as OR name_key IS NOT NULL AND (aliases != '[]' OR name != first_name))"""
    return store.records(Individual, query)


def summaries(store: Store) -> list[IndividualSummary]:
    """By name. An individual takes the names, sex and birth year of those merged into it."""
    query = f"""{_SUMMARIES} FROM individuals AS known
        WHERE provisional = 0 AND name_key IS NOT NULL ORDER BY name_key"""
    return store.records(IndividualSummary, query)


def insert_individual(store: Store, name: str, provisional_uid: str | None = None) -> Individual:
    row = {"name": tidy_name(name), "first_name": tidy_name(name), "name_key": name_key(name)}
    provisional = {"uid": provisional_uid, "provisional": 1} if provisional_uid else {}
    new_id = store.insert("individuals", row | provisional)
    return store.records(Individual, f"{_INDIVIDUALS} WHERE id = ?", [new_id])[0]


def save_biography(store: Store, individual: Individual, aliases: Sequence[str]) -> None:
    query = """UPDATE individuals SET (aliases, sex, birth_year, enrolled) = (?1, ?2, ?3, ?4)
        WHERE id = ?5 AND (aliases, sex, birth_year, enrolled) IS NOT (?1, ?2, ?3, ?4)"""
    facts = individual.sex, individual.birth_year, individual.enrolled, individual.id
    store.change(query, [json.dumps(aliases, ensure_ascii=False), *facts])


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
    query = "INSERT OR IGNORE INTO encounters VALUES (?, ?, ?)"
    store.change(query, [individual_id, encounter.taken_at, encounter.place])


def encounters_of(store: Store, individual_id: int) -> list[Encounter]:
    """From the lab's own records: enrolled photos with a date, and rows without a photo."""
    query = """SELECT taken_at, place FROM encounters JOIN individuals ON id = individual_id
        WHERE ?1 IN (id, same_as) UNION SELECT taken_at, coalesce(place, '') FROM catalogue_photos
        WHERE individual_id = ?1 AND enrolled_as AND taken_at IS NOT NULL ORDER BY 1"""
    return store.records(Encounter, query, [individual_id])
