"""The catalogue, in the form that `edge enroll` reads."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from edge.catalogue.rows import COLUMNS
from edge.catalogue.sources import CATALOGUE_FILE
from edge.catalogue.words import is_no_name
from edge.parsing.tables import as_text
from edge.reports.request import Request
from edge.reports.sheets import Row, Table, write_csv
from edge.store import catalogue, individuals, named_photos
from edge.store.individuals import Encounter
from edge.store.records import outline_json
from edge.text import folder_name


def write_catalogue(request: Request, folder: Path) -> None:
    rows = list(_rows(request, folder))
    columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    cells = ([_cell(name, row.get(name)) for name in columns] for row in rows)
    write_csv(Table("catalogue", columns, cells), folder / CATALOGUE_FILE, request.separator)


def _cell(column: str, value: object) -> object:
    """A seal may be called NA, or unknown."""
    if not (value and isinstance(value, str)):
        return value
    return (
        f"'{value}" if column == "individual" and is_no_name(value.lstrip("'")) else as_text(value)
    )


def _rows(request: Request, folder: Path) -> Iterator[Row]:
    """Each photo is cropped to its seal, which leaves out the site and anyone at it."""
    store = request.store
    for seal in individuals.summaries(store):
        named: Row = {"individual": seal.name}
        plain = not any(re.search(r'[;,|]|^\["|^unknown$', alias, re.I) for alias in seal.aliases)
        aliases = "; ".join(seal.aliases) if plain else json.dumps(seal.aliases, ensure_ascii=False)
        yield named | {"aliases": aliases} | seal.details
        shown = set()
        for photo in catalogue.photos_of(store, seal.id):
            name = f"{folder_name(seal.name)}/{photo.view}/{photo.sha256[:12]}-{photo.id}.jpg"
            corner = request.share_photo(photo.sha256, folder / name, photo.frame, photo.box)
            shown.add(Encounter(photo.taken_at, photo.place or ""))
            source = named_photos.behind(store, photo.id)
            date = photo.taken_at or (source and source.year)
            file = {"file": f"./{name}", "outline": outline_json(photo.points - corner)}
            yield named | file | {"view": photo.view, "date": date, "place": photo.place}
        for encounter in individuals.encounters_of(store, seal.id):
            if encounter.details or encounter not in shown:
                when_and_where = {"date": encounter.taken_at, "place": encounter.place}
                yield named | when_and_where | encounter.details
