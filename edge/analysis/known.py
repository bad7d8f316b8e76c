"""The catalogue, kept ready to match against while people add to it."""

from collections import Counter
from functools import partial
from pathlib import Path

from edge.analysis.comparison import Comparison, best_pair, sides_of, stored_side
from edge.analysis.jobs import Examined
from edge.analysis.models import Models
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.match.ranking import Candidate, MatchVerdict, verdict_of
from edge.store import catalogue, queue, staleness
from edge.store.catalogue import CataloguePhoto


class KnownSeals:
    def __init__(self, workspace: Workspace, models: Models) -> None:
        self._workspace, self._models = workspace, models
        self._store = store = workspace.store
        self.method_id = store.method_id("describe", *models.description_key())
        self.features_of = partial(catalogue.features_of, store)
        self.matcher = models.make_gallery(self.features_of)
        self.revision = -1

    def refresh(self) -> None:
        revision = staleness.catalogue_revision(self._store)
        if revision != self.revision:
            self.matcher.sync(catalogue.matchable(self._store, self.method_id))
            shown = catalogue.views_shown(self._store)
            self._individuals = len({individual_id for individual_id, _ in shown})
            self._with_view = Counter(view for _, view in shown)
            self.revision = revision

    def photo(self, photo_id: int) -> CataloguePhoto:
        if photo := catalogue.get_photo(self._store, photo_id):
            return photo
        raise EdgeError("the catalogue changed just now. Try again")

    def compare(self, path: Path, examined: Examined, seal: int, photo_id: int) -> Comparison:
        """It opens the data folder again, which a script may have closed by now."""
        with self._workspace.reopened() as workspace:
            photo = catalogue.get_photo(workspace.store, photo_id)
            if not (photo and (features := catalogue.features_of(workspace.store, photo_id))):
                raise EdgeError("that photo is no longer in the catalogue")
            known = stored_side(workspace, photo, features)
        return best_pair(self._models, [sides_of(path, examined)[seal]], [known])

    def judge(
        self, candidates: list[Candidate], view: str, declined: str | None
    ) -> tuple[MatchVerdict, str | None]:
        """A verdict, and what the user should know beside it."""
        verdict = MatchVerdict.CANNOT_TELL if declined else verdict_of(candidates)
        if verdict != MatchVerdict.LIKELY_NEW:
            return verdict, declined
        if not (known := self._individuals):
            return verdict, "the catalogue is empty"
        sides = ("left", "right") if view == "unknown" else (view,)
        lacking = {side: known - self._with_view[side] for side in sides}
        gaps = " and ".join(
            f"{count} have no {side} view" for side, count in lacking.items() if count
        )
        return verdict, f"of {known} known seals, {gaps}" if gaps else None


def open_catalogue(workspace: Workspace) -> KnownSeals:
    known = KnownSeals(workspace, Models.of(workspace.config))
    if waiting := queue.count_undescribed(workspace.store, known.method_id, "catalogue_photos"):
        raise EdgeError(
            f"{waiting:,} of the catalogue's photos are not yet described by this HardNet and "
            "method. Run `edge reanalyse` with the same ones, or wait for the service to do it"
        )
    return known
