"""Known individuals: their names, what the lab knows of them, and merges."""

import json

from edge.errors import EdgeError
from edge.store.database import Row, Store
from edge.text import name_key, tidy_name


def find_individual(store: Store, name: str) -> Row | None:
    """By name, alias or former name, in any letter case."""
    key = name_key(name)
    if named := store.row(
        "SELECT * FROM individuals WHERE name_key = ? AND NOT provisional", [key]
    ):
        return named
    for row in store.rows(
        """SELECT coalesce(same_as, id) AS id, name, first_name, aliases FROM individuals
        WHERE provisional = 0
        AND (same_as OR name_key IS NOT NULL AND (aliases != '[]' OR name != first_name))"""
    ):
        if key in map(name_key, [row["name"], row["first_name"], *json.loads(row["aliases"])]):
            return get_individual(store, row["id"])
    return None


def get_individual(store: Store, number: int) -> Row | None:
    """None once it is merged away or withdrawn."""
    return store.row("SELECT * FROM individuals WHERE id = ? AND name_key IS NOT NULL", [number])


def successor_of(store: Store, number: int) -> int | None:
    """The individual that this one was merged into."""
    return next(iter(store.column("SELECT same_as FROM individuals WHERE id = ?", [number])), None)


def add_individual(store: Store, name: str, **more: object) -> int:
    require_free(store, name)
    return store.insert(
        "individuals",
        dict.fromkeys(("name", "first_name"), tidy_name(name))
        | {"name_key": name_key(name)}
        | more,
    )


def require_free(store: Store, name: str, own: int | None = None) -> None:
    holder = find_individual(store, name) or store.row(
        "SELECT * FROM individuals WHERE name_key = ?", [name_key(name)]
    )
    if holder and holder["id"] != own:
        raise EdgeError(f"the name {tidy_name(name)} is taken by {holder['name']}")


def enrolled_id(store: Store, name: str) -> int:
    """The individual is added if it is new."""
    with store.writing():
        known = find_individual(store, name)
        number = int(known["id"]) if known else add_individual(store, name)
        store.change("UPDATE individuals SET enrolled = 1 WHERE id = ? AND NOT enrolled", [number])
    return number


def describe_individual(
    store: Store, number: int, aliases: tuple[str, ...], sex: str | None, birth_year: int | None
) -> None:
    """What is not given stays as it was."""
    with store.writing():
        known = json.loads(store.value("SELECT aliases FROM individuals WHERE id = ?", [number]))
        store.change(
            """UPDATE individuals SET aliases = ?, sex = coalesce(?, sex),
            birth_year = coalesce(?, birth_year) WHERE id = ?""",
            [
                json.dumps(list(dict.fromkeys([*known, *aliases])), ensure_ascii=False),
                sex,
                birth_year,
                number,
            ],
        )


def add_encounter(store: Store, number: int, taken_at: str, place: str | None) -> None:
    store.change(
        "INSERT OR IGNORE INTO encounters VALUES (?, ?, ?)", [number, taken_at, place or ""]
    )


def settle_names(store: Store) -> list[str]:
    """Replay renames and merges. Returns the files whose seals changed individual."""
    rows = {
        row["id"]: row
        for row in store.rows(
            """SELECT id, first_name, name, name_key, same_as, enrolled OR EXISTS (SELECT 1
            FROM decisions AS own CROSS JOIN regions AS seal ON seal.decision_id = own.id
            WHERE own.individual_id = individuals.id AND own.kind = 'identity'
            AND own.undone_at IS NULL AND NOT EXISTS (
                SELECT 1 FROM regions CROSS JOIN decisions ON decisions.id = regions.decision_id
                WHERE (sha256, frame, outline) = (seal.sha256, seal.frame, seal.outline)
                AND ordered_at > own.ordered_at AND undone_at IS NULL
                AND kind IN ('identity', 'cannot tell', 'not a seal'))) AS used
        FROM individuals WHERE provisional = 0"""
        )
    }
    names = {number: row["first_name"] for number, row in rows.items()}
    owners = {number: number for number in rows}
    for one in store.rows(
        "SELECT * FROM decisions WHERE kind IN ('rename', 'merge') AND undone_at IS NULL ORDER BY"
        " ordered_at"
    ):
        if one["kind"] == "rename":
            names[one["individual_id"]] = one["value"]
        else:
            old, new = owners[one["individual_id"]], owners[one["into_id"]]
            owners = {number: new if owner == old else owner for number, owner in owners.items()}
    used = {owners[number] for number, row in rows.items() if row["used"]}
    wanted = {
        number: (
            names[number],
            name_key(names[number]) if number in used else None,
            None if owner == number else owner,
        )
        for number, owner in owners.items()
    }
    changed = {
        n: new
        for n, new in wanted.items()
        if new != (rows[n]["name"], rows[n]["name_key"], rows[n]["same_as"])
    }
    for number in changed:
        store.change("UPDATE individuals SET name_key = NULL WHERE id = ?", [number])
    for number, (name, key, owner) in changed.items():
        if store.value("SELECT 1 FROM individuals WHERE name_key = ?", [key]):
            raise EdgeError(f"two individuals would be called {name}. Rename one of them first")
        store.change(
            "UPDATE individuals SET name = ?, name_key = ?, same_as = ? WHERE id = ?",
            [name, key, owner, number],
        )
    return store.column(
        """SELECT sha256 FROM decisions JOIN regions ON decision_id = decisions.id
        WHERE individual_id IN (SELECT value FROM json_each(?1))
        UNION SELECT sha256 FROM catalogue_photos WHERE enrolled_as IN (SELECT value
        FROM json_each(?1))""",
        [
            json.dumps(
                [number for number, new in changed.items() if new[2] != rows[number]["same_as"]]
            )
        ],
    )


def all_individuals(store: Store) -> list[Row]:
    """By name. The names, sex and birth year of those merged into one are gathered into it."""
    return store.rows("""SELECT id, uid, name,
            (SELECT json_group_array(DISTINCT alias) FROM (
                SELECT value AS alias FROM json_each(own.aliases) UNION SELECT own.first_name
                UNION SELECT value FROM individuals, json_each(json_insert(individuals.aliases,
                '$[#]', individuals.name))
                WHERE provisional = 0 AND name_key IS NULL AND same_as = own.id)
                WHERE alias != own.name) AS aliases,
            coalesce(sex, (SELECT max(sex) FROM individuals WHERE provisional = 0
            AND name_key IS NULL AND same_as = own.id)) AS sex,
            coalesce(birth_year, (SELECT max(birth_year) FROM individuals WHERE provisional = 0
            AND name_key IS NULL AND same_as = own.id)) AS birth_year,
            (SELECT count(*) FROM catalogue_photos WHERE individual_id = own.id) AS photos,
            (SELECT min(id) FROM catalogue_photos WHERE individual_id = own.id) AS portrait,
            (SELECT count(*) FROM sightings WHERE individual_id = own.id) AS sightings,
            (SELECT max(last_at) FROM sightings WHERE individual_id = own.id
                AND +review = 'confirmed') AS last_seen
        FROM individuals AS own WHERE provisional = 0 AND name_key IS NOT NULL ORDER BY name_key""")


def encounters_of(store: Store, number: int) -> list[Row]:
    """From the lab's own records: enrolled photos with a date, and rows without a photo."""
    return store.rows(
        """SELECT taken_at, place FROM encounters JOIN individuals ON id = individual_id
        WHERE ?1 IN (id, same_as)
        UNION SELECT taken_at, coalesce(place, '') FROM catalogue_photos
        WHERE individual_id = ?1 AND enrolled_as AND taken_at IS NOT NULL ORDER BY 1""",
        [number],
    )
