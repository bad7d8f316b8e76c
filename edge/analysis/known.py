"""The catalogue, kept ready to match against while people add to it."""

from functools import partial

from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.match.ranking import LIKELY_NEW, Candidate, verdict_of
from edge.store import catalogue, queue
from edge.store.database import Row, Store


class KnownSeals:
    def __init__(self, store: Store, methods: Methods) -> None:
        self._store = store
        self._method = methods.describe
        self.matcher = methods.models.make_gallery(partial(catalogue.features_of, store))
        self.revision = -1

    def refresh(self) -> None:
        revision = self._store.meta("catalogue_revision")
        if revision != self.revision:
            self.matcher.sync(catalogue.matchable(self._store, self._method))
            self._lacking = catalogue.lacking_views(self._store)
            self.revision = revision

    def photo(self, number: int) -> Row:
        if photo := catalogue.catalogue_photo(self._store, number):
            return photo
        raise EdgeError("the catalogue changed just now. Try again")

    def judge(self, candidates: list[Candidate], view: str = "unknown") -> tuple[str, str | None]:
        """A verdict, and what the user should know beside it."""
        verdict, known = verdict_of(candidates), self._lacking["known"]
        if verdict != LIKELY_NEW:
            return verdict, None
        if not known:
            return verdict, "the catalogue is empty"
        views = ("left", "right") if view == "unknown" else (view,)
        gaps = [
            f"{self._lacking[one]:.0f} have no {one} view" for one in views if self._lacking[one]
        ]
        return verdict, f"of {known} known seals, {' and '.join(gaps)}" if gaps else None


def open_catalogue(workspace: Workspace) -> KnownSeals:
    methods = Methods(workspace.store, Models.of(workspace.config))
    if waiting := queue.count_undescribed(workspace.store, methods.describe, "catalogue_photos"):
        raise EdgeError(
            f"{waiting:,} of the catalogue's photos are not yet described by this HardNet and "
            "method. Run `edge reanalyse` with the same ones, or wait for the service to do it"
        )
    return KnownSeals(workspace.store, methods)
