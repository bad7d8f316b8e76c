"""Known individuals, and the photos that they are recognised by."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from edge.describe.features import Features
from edge.store.database import Row, Store
from edge.text import name_key, tidy_name


def find_individual(store: Store, name: str) -> Row | None:
    """By name or alias, in any letter case."""
    key = name_key(name)
    named = store.row("SELECT * FROM individuals WHERE name_key = ?", [key])
    aliased = (
        row
        for row in store.rows("SELECT * FROM individuals WHERE aliases != '[]'")
        if key in map(name_key, json.loads(row["aliases"]))
    )
    return named or next(aliased, None)


def individual_id(store: Store, name: str) -> int:
    """The individual is added if it is new."""
    with store.writing():
        if known := find_individual(store, name):
            return int(known["id"])
        return store.insert("individuals", {"name": tidy_name(name), "name_key": name_key(name)})


def describe_individual(
    store: Store, number: int, aliases: tuple[str, ...], sex: str | None, birth_year: int | None
) -> None:
    """What is not given stays as it was."""
    with store.writing():
        known = json.loads(store.value("SELECT aliases FROM individuals WHERE id = ?", [number]))
        store.change(
            "UPDATE individuals SET aliases = ?, sex = coalesce(?, sex), birth_year = coalesce(?, birth_year) WHERE id = ?",
            [
                json.dumps(list(dict.fromkeys([*known, *aliases])), ensure_ascii=False),
                sex,
                birth_year,
                number,
            ],
        )


def enrolled_from(store: Store, sha256: str) -> list[Row]:
    return store.rows(
        """SELECT individual_id, name, outline FROM catalogue_photos
        JOIN individuals ON individuals.id = individual_id WHERE sha256 = ?""",
        [sha256],
    )


def add_catalogue_photo(store: Store, row: Mapping[str, Any]) -> int:
    return store.insert("catalogue_photos", row)


def matchable(store: Store, method: int) -> dict[int, int]:
    """The individual of each catalogue photo that this method has described."""
    query = (
        "SELECT id, individual_id FROM catalogue_photos WHERE method_id = ? AND declined IS NULL"
    )
    return dict(store.db.execute(query, [method]).fetchall())


def features_of(store: Store, photos: list[int]) -> Iterator[tuple[int, Features]]:
    for number in photos:
        if stored := store.value("SELECT features FROM catalogue_photos WHERE id = ?", [number]):
            yield number, Features.from_bytes(stored)


def catalogue_photo(store: Store, number: int) -> Row:
    return store.rows(
        """SELECT name, individual_id, source_path, sha256, frame, view, outline FROM catalogue_photos
        JOIN individuals ON individuals.id = individual_id WHERE catalogue_photos.id = ?""",
        [number],
    )[0]
