"""The catalogue to print: a page for each seal, with its best photo of each view."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.drawing import as_jpeg
from edge.errors import UnreadableError
from edge.reports.documents import write_document
from edge.reports.request import Request
from edge.season.records import once_a_sighting
from edge.store import catalogue, individuals
from edge.store.catalogue import CataloguePhoto
from edge.store.individuals import IndividualSummary
from edge.store.season import Capture
from edge.vocabulary import KNOWN_VIEWS

_PHOTOS_A_PAGE = 4
_LONGEST_SIDE = 900  # px: about 250 to the inch across half a page


class Year(NamedTuple):
    year: str
    records: int
    places: str


class Page(NamedTuple):
    seal: IndividualSummary
    days: list[str]
    years: list[Year]
    photos: list[tuple[CataloguePhoto, str]]  # each with its JPEG in base 64


def write_album(request: Request, path: Path) -> None:
    """A filter chooses the seals. Each page still gives the whole history."""
    records, selection = request.records, request.selection
    seals = individuals.summaries(request.store)
    if selection.stations or any(selection.dates):
        seen = {capture.name for capture in records.captures if selection.has_date(capture.time)}
        seals = [seal for seal in seals if seal.name in seen]
    if not seals:
        raise request.nothing_to_report("known seal")
    captures = defaultdict(list)
    for capture in once_a_sighting(capture for capture in records.all_captures if capture.time):
        captures[capture.name].append(capture)
    pages = (_page(request, seal, captures[seal.name]) for seal in seals)
    write_document(request, "album.html", path, seals=seals, pages=pages)


def _page(request: Request, seal: IndividualSummary, captures: list[Capture]) -> Page:
    places = defaultdict(list)
    for capture in captures:
        places[capture.day[:4]].append(capture.station)
    years = [
        Year(year, len(stations), ", ".join(sorted(set(filter(None, stations)))))
        for year, stations in places.items()
    ]
    photos = list(_pictures(request, _best(catalogue.photos_of(request.store, seal.id))))
    return Page(seal, [capture.day for capture in captures], years, photos)


def _best(photos: list[CataloguePhoto]) -> list[CataloguePhoto]:
    """The largest of each view, and then the largest of the rest."""
    largest = sorted(photos, key=lambda photo: -photo.box[2] * photo.box[3])
    of_view = {photo.view: photo for photo in reversed(largest)}
    firsts = [of_view[view] for view in KNOWN_VIEWS if view in of_view]
    return [*firsts, *(photo for photo in largest if photo not in firsts)][:_PHOTOS_A_PAGE]


def _pictures(
    request: Request, photos: list[CataloguePhoto]
) -> Iterator[tuple[CataloguePhoto, str]]:
    for photo in photos:
        try:
            crop = request.crop(photo.sha256, photo.frame, photo.box, _LONGEST_SIDE)
        except UnreadableError:
            request.left_out["photos that cannot be read from the archive"] += 1
        else:
            yield photo, base64.b64encode(as_jpeg(crop.image)).decode()
