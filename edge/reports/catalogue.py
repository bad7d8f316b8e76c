"""The catalogue, in the form that `edge enroll` reads."""

from collections.abc import Iterator
from pathlib import Path

from edge.catalogue.entries import CATALOGUE_FILE, COLUMNS
from edge.reports.request import Request
from edge.reports.sheets import Row, Table, write_csv
from edge.store import catalogue, individuals
from edge.store.individuals import Encounter
from edge.store.records import outline_json
from edge.text import folder_name


def write_catalogue(request: Request, folder: Path) -> None:
    rows = ([row.get(name) for name in COLUMNS] for row in _rows(request, folder))
    write_csv(Table("catalogue", list(COLUMNS), rows), folder / CATALOGUE_FILE, request.separator)


def _rows(request: Request, folder: Path) -> Iterator[Row]:
    """Each photo is cropped to its seal, which leaves out the site and anyone at it."""
    for seal in individuals.summaries(request.store):
        named: Row = {"individual": seal.name}
        yield named | {
            "aliases": "; ".join(seal.aliases),
            "sex": seal.sex,
            "birth_year": seal.birth_year,
        }
        shown = set()
        for photo in catalogue.photos_of(request.store, seal.id):
            name = f"{folder_name(seal.name)}/{photo.view}/{photo.sha256[:12]}-{photo.id}.jpg"
            corner = request.share_photo(photo.sha256, folder / name, photo.frame, photo.box)
            shown.add(Encounter(photo.taken_at, photo.place or ""))
            file = {"file": f"./{name}", "outline": outline_json(photo.points - corner)}
            yield named | file | {"view": photo.view, "date": photo.taken_at, "place": photo.place}
        for encounter in individuals.encounters_of(request.store, seal.id):
            if encounter not in shown:
                yield named | {"date": encounter.taken_at, "place": encounter.place}
