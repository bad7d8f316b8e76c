"""The photos that known individuals are recognised by."""

import json
from collections.abc import Mapping
from typing import Any

from edge.arrays import Floats
from edge.describe.features import Features
from edge.store.database import Row, Store
from edge.store.shapes import outline_json
from edge.vocabulary import KNOWN_VIEWS


def enrolled_from(store: Store, sha256: str) -> list[Row]:
    return store.rows(
        """SELECT catalogue_photos.id, individual_id, enrolled_as, name, outline
        FROM catalogue_photos
        JOIN individuals ON individuals.id = individual_id WHERE sha256 = ?""",
        [sha256],
    )


def add_catalogue_photo(
    store: Store, individual: int, outline: Floats, row: Mapping[str, Any]
) -> int:
    return store.insert(
        "catalogue_photos",
        {
            **row,
            "individual_id": individual,
            "enrolled_as": individual,
            "outline": outline_json(outline),
        },
    )


def matchable(store: Store, method: int) -> dict[int, int]:
    """The individual of each catalogue photo that this method has described."""
    query = (
        "SELECT id, individual_id FROM catalogue_photos WHERE method_id = ? AND declined IS NULL"
    )
    return dict(store.db.execute(query, [method]).fetchall())


def features_of(store: Store, number: int) -> Features | None:
    stored = store.value("SELECT features FROM catalogue_photos WHERE id = ?", [number])
    return Features.from_bytes(stored) if stored else None


def declined_among(store: Store, numbers: list[int]) -> list[Row]:
    return store.rows(
        """SELECT source_path, declined FROM catalogue_photos
        WHERE id IN (SELECT value FROM json_each(?)) AND declined IS NOT NULL""",
        [json.dumps(numbers)],
    )


def lacking_views(store: Store) -> Row:
    """How many known seals there are, and how many of them have no photo of each view."""
    lacking = ", ".join(f"count(*) - total({view}) AS {view}" for view in KNOWN_VIEWS)
    having = ", ".join(f"max(view = '{view}') AS {view}" for view in KNOWN_VIEWS)
    return store.rows(f"""SELECT count(*) AS known, {lacking}
        FROM (SELECT {having} FROM catalogue_photos GROUP BY individual_id)""")[0]


def catalogue_photo(store: Store, number: int) -> Row | None:
    return store.row(
        """SELECT name, individual_id, source_path, sha256, frame, view, outline
        FROM catalogue_photos JOIN individuals ON individuals.id = individual_id
        WHERE catalogue_photos.id = ?""",
        [number],
    )


def annotate_catalogue_photo(
    store: Store, number: int, view: str, taken_at: str | None, place: str | None
) -> None:
    """What is not given stays as it was."""
    new = "(iif(?1 = 'unknown', view, ?1), coalesce(?2, taken_at), coalesce(?3, place))"
    store.change(
        f"""UPDATE catalogue_photos SET (view, taken_at, place) = {new}
        WHERE id = ?4 AND (view, taken_at, place) IS NOT {new}""",
        [view, taken_at, place, number],
    )


def follow_photos(store: Store, number: int) -> None:
    """Confirmed frames of an import take its present station and times."""
    store.change(
        """UPDATE catalogue_photos SET taken_at = photos.taken_at, place = station FROM photos
        WHERE photos.sha256 = catalogue_photos.sha256 AND import_id = ? AND enrolled_as IS NULL
        AND (catalogue_photos.taken_at, place) IS NOT (photos.taken_at, station)""",
        [number],
    )
