"""The catalogue, in the form that `edge enroll` reads."""

import json
from collections.abc import Iterator
from pathlib import Path

from edge.catalogue.entries import CATALOGUE_FILE, COLUMNS
from edge.reports.request import Request
from edge.reports.sheets import Table, write_csv
from edge.store import individuals, review
from edge.store.database import Row
from edge.store.shapes import box_in, outline_in, outline_json
from edge.text import folder_name


def write_catalogue(request: Request, folder: Path) -> None:
    rows = ([row.get(name) for name in COLUMNS] for row in _rows(request, folder))
    write_csv(Table("catalogue", list(COLUMNS), rows), folder / CATALOGUE_FILE, request.separator)


def _rows(request: Request, folder: Path) -> Iterator[Row]:
    """Each photo is cropped to its seal, which leaves out the site and anyone at it."""
    for one in individuals.all_individuals(request.store):
        own = {"individual": one["name"]}
        yield own | {
            "aliases": "; ".join(json.loads(one["aliases"])),
            "sex": one["sex"],
            "birth_year": one["birth_year"],
        }
        shown = set()
        for photo in review.catalogue_photos_of(request.store, one["id"]):
            stem = f"{photo['sha256'][:12]}-{photo['id']}"
            name = f"{folder_name(one['name'])}/{photo['view']}/{stem}.jpg"
            corner = request.share_photo(
                photo["sha256"], folder / name, photo["frame"], box_in(photo)
            )
            shown.add((photo["taken_at"], photo["place"] or ""))
            outline = outline_json(outline_in(photo) - corner)
            yield own | {
                "file": f"./{name}",
                "view": photo["view"],
                "date": photo["taken_at"],
                "place": photo["place"],
                "outline": outline,
            }
        for encounter in individuals.encounters_of(request.store, one["id"]):
            if (encounter["taken_at"], encounter["place"]) not in shown:
                yield own | {"date": encounter["taken_at"], "place": encounter["place"]}
