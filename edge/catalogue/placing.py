"""Keep a named photo in the catalogue for as long as its seal is known and it is not removed."""

from collections.abc import Iterable
from dataclasses import replace

from edge.store import catalogue, named_photos
from edge.store.catalogue import NewCataloguePhoto
from edge.store.database import Store
from edge.store.named_photos import ENROLLED, REMOVED, WAITING, NamedPhoto


def place_named_photos(store: Store, checksums: Iterable[str]) -> None:
    """`apply_decisions` must follow, and gives each the name and view that people have decided."""
    for sha256 in checksums:
        for named in named_photos.from_file(store, sha256):
            _place(store, named)


def _place(store: Store, named: NamedPhoto) -> None:
    kind, outline = named_photos.latest_decision(store, named) or (None, named.chosen)
    named.state = REMOVED if kind == "removal" else ENROLLED if outline else WAITING
    named_photos.save_named(store, named)
    photo = catalogue.get_photo(store, named_photos.catalogue_photo_of(store, named))
    if photo and (named.state, outline) == (ENROLLED, photo.outline):
        recorded = replace(photo, view=named.view, taken_at=named.taken_at, place=named.place)
        catalogue.update_photo(store, recorded)
        return
    if photo:
        catalogue.delete_photo(store, photo.id)
    if outline and named.state == ENROLLED:
        facts = named.source_path, named.view, named.taken_at, named.place
        new = NewCataloguePhoto(named.sha256, named.frame, outline, *facts)
        catalogue.add_enrolled(store, named.individual_id, new)
