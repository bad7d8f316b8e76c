"""The upkeep of the catalogue by names and numbers, for the commands and for scripts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from edge.analysis.worker import restoring_threads
from edge.catalogue.doubts import Doubt, check_catalogue, standing_doubts
from edge.catalogue.names import individual_named, next_name
from edge.catalogue.words import view_named
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.review import catalogue_photos, details
from edge.review import individuals as deciding
from edge.review.reviewer import Reviewer
from edge.store import catalogue, decisions, individuals, named_photos, sightings
from edge.store.catalogue import CataloguePhoto
from edge.store.decisions import HistoryEntry
from edge.store.individuals import IndividualSummary
from edge.store.named_photos import NamedPhoto
from edge.text import name_key, tidy_name
from edge.vocabulary import KNOWN_VIEWS


@dataclass(frozen=True)
class Catalogue:
    """Any former name finds its seal. Each change is `by` a person, and returns its decision."""

    _workspace: Workspace

    def individuals(self) -> list[IndividualSummary]:
        return individuals.summaries(self._workspace.store)

    def individual(self, name: str) -> IndividualSummary:
        known_id = self._id(name)
        return next(seal for seal in self.individuals() if seal.id == known_id)

    def photos(self, name: str) -> list[CataloguePhoto]:
        return catalogue.photos_of(self._workspace.store, self._id(name))

    def history(self, name: str) -> list[HistoryEntry]:
        """Newest first."""
        return decisions.history(self._workspace.store, -1, individual_id=self._id(name))

    def next_name(self) -> str | None:
        return next_name(self._workspace.store)

    def edit(self, name: str, fields: Mapping[str, object] = {}, *, by: str, **more: object) -> int:
        """None or an empty text clears a field."""
        given = {**fields, **more}.items()
        typed = {field: "" if value is None else str(value) for field, value in given}
        return details.edit_details(self._reviewer(by), self._id(name), typed)

    def rename(self, name: str, new_name: str, by: str) -> int:
        known = individual_named(self._workspace.store, name)
        return deciding.rename(self._reviewer(by), known.id, new_name, known.name)

    def merge(self, name: str, into: str, by: str) -> int:
        return deciding.merge(self._reviewer(by), self._id(name), self._id(into))

    def keep_apart(self, name: str, other: str, by: str) -> int:
        """They are two seals, however alike."""
        return deciding.keep_apart(self._reviewer(by), self._id(name), self._id(other))

    def move_photo(self, photo: int, to: str, by: str, new: bool = False) -> int:
        return catalogue_photos.move(self._reviewer(by), photo, to, new)

    def remove_photo(self, photo: int, by: str) -> int:
        return catalogue_photos.remove(self._reviewer(by), photo)

    def set_view(self, photo: int, view: str, by: str) -> int:
        if not (spelt := view_named(view) or (name_key(view) == "unknown" and "unknown")):
            raise EdgeError(f"'{view}' is none of {', '.join(KNOWN_VIEWS)} and unknown")
        return catalogue_photos.set_view(self._reviewer(by), photo, spelt)

    def waiting(self) -> list[NamedPhoto]:
        """The enrolled photos in which a person is to pick the seal."""
        return named_photos.waiting(self._workspace.store)

    def pick(self, waiting: int, seal: int, by: str, name: str = "", new: bool = False) -> int:
        """`seal` counts the photo's `outlines` from 1."""
        return catalogue_photos.pick(self._reviewer(by), waiting, int(seal), name, new)

    def leave_out(self, waiting: int, by: str) -> int:
        return catalogue_photos.leave_out(self._reviewer(by), waiting)

    @restoring_threads()
    def doubts(self) -> list[Doubt]:
        """Likely duplicates and misfiled photos. Any unchecked photos are checked first."""
        for _ in check_catalogue(self._workspace):
            pass
        return standing_doubts(self._workspace.store)

    def annotate(
        self,
        sighting: int | str,
        by: str,
        notes: str | None = None,
        tags: str | Iterable[str] | None = None,
    ) -> int:
        """By the sighting's `id` or `uid`. None leaves its notes, or its tags, as they are."""
        if not (sighting_id := sightings.id_of(self._workspace.store, str(sighting))):
            raise EdgeError(f"there is no sighting {sighting}")
        return details.annotate(self._reviewer(by), sighting_id, notes, tags)

    def undo(self, decision: int, by: str) -> str:
        """Returns its summary."""
        summary = self._reviewer(by).undo(decision)
        self._workspace.move_files()  # if it had corrected a clock
        return summary

    def _id(self, name: str) -> int:
        return individual_named(self._workspace.store, name).id

    def _reviewer(self, name: str) -> Reviewer:
        if not tidy_name(name):
            raise EdgeError("`by` is empty. Give the name of the person who decides")
        return Reviewer(self._workspace.store, tidy_name(name))
