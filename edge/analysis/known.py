"""The catalogue, kept ready to match against while people add to it."""

from functools import partial
from pathlib import Path

from edge.analysis.comparison import Comparison, best_pair, sides_of, stored_side
from edge.analysis.jobs import Examined, describe
from edge.analysis.models import Models
from edge.analysis.verdicts import Reasons
from edge.errors import EdgeError, UnreadableError
from edge.intake.workspace import Workspace
from edge.match.ranking import Candidate, MatchVerdict, VerdictLimits, verdict_of
from edge.progress import tracked
from edge.store import calibrations, catalogue, descriptions, staleness
from edge.store.catalogue import CataloguePhoto


class KnownSeals:
    def __init__(self, workspace: Workspace, models: Models) -> None:
        self._workspace, self._models = workspace, models
        self._store = store = workspace.store
        self.method_id = store.method_id("describe", *models.description_key())
        self._match_method = store.method_id("match", *models.matching_key())
        self.features_of = partial(descriptions.of_catalogue_photo, store, self.method_id)
        self.matcher = models.make_gallery(
            self.features_of, models.index_file(store.folder, "catalogue")
        )
        self.revision = -1

    def refresh(self) -> None:
        revision = staleness.catalogue_revision(self._store)
        if revision != self.revision:
            self.matcher.sync(*descriptions.matchable(self._store, self.method_id))
            self.matcher.save()
            self.reasons = Reasons(self._store)
            self.revision = revision

    def photo(self, photo_id: int) -> CataloguePhoto:
        if photo := catalogue.get_photo(self._store, photo_id):
            return photo
        raise EdgeError("the catalogue changed just now. Try again")

    def compare(self, path: Path, examined: Examined, seal: int, photo_id: int) -> Comparison:
        """It opens the data folder again, which a script may have closed by now."""
        with self._workspace.reopened() as workspace:
            photo = catalogue.get_photo(workspace.store, photo_id)
            features = descriptions.of_catalogue_photo(workspace.store, self.method_id, photo_id)
            if not (photo and features):
                raise EdgeError("that photo is no longer in the catalogue")
            known = stored_side(workspace, photo, features)
        return best_pair(self._models, [sides_of(path, examined)[seal]], [known])

    def view_of(self, candidates: list[Candidate], by_body: str) -> str:
        """That of a photo which surely matches, or else what the body suggests."""
        sure = verdict_of(candidates) == MatchVerdict.LIKELY_KNOWN
        photo = catalogue.get_photo(self._store, candidates[0].photo) if sure else None
        return photo.view if photo and photo.view != "unknown" else by_body

    def judge(
        self, candidates: list[Candidate], view: str, grade: float | None, flaw: str | None
    ) -> tuple[MatchVerdict, str | None]:
        """A verdict, and what the user should know beside it."""
        verdict = verdict_of(candidates, grade, self.limits())
        return verdict, self.reasons.beside(verdict, view, flaw)

    def limits(self) -> VerdictLimits:
        return calibrations.limits_for(self._store, self._match_method)


def open_catalogue(workspace: Workspace) -> KnownSeals:
    """After an upgrade or a change of model, the catalogue is first described again."""
    store, models = workspace.store, Models.of(workspace.config)
    known = KnownSeals(workspace, models)
    if lacking := descriptions.lacking_in_catalogue(store, known.method_id):
        if store.meta("has_archive"):
            workspace.archive.require()
        for _ in tracked(range(lacking), "Describing the catalogue"):
            job = descriptions.next_undescribed(store, known.method_id, ())
            if job and job.in_catalogue:
                try:
                    described = describe(models, workspace.location_of(job.sha256), job.wanted)
                except UnreadableError as error:
                    described = descriptions.unreadable(job, error)
                descriptions.save(store, job, known.method_id, described)
    return known
