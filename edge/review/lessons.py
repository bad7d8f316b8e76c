"""All that is learned from people's decisions, as one job: the judge's refit and the verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge.analysis.models import Models
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.review.learning import Refitting, refit_judge, undo_refit
from edge.review.recalibration import Recalibration, recalibrate
from edge.review.reviewer import Reviewer
from edge.store import decisions, refits
from edge.store.calibrations import CALIBRATION


@dataclass(frozen=True)
class Lessons:
    judge: Refitting
    verdicts: Recalibration

    def sentences(self) -> Iterator[str]:
        yield from self.judge.sentences()
        yield from self.verdicts.sentences()


def learn_all(workspace: Workspace, models: Models, by: str) -> Lessons:
    reviewer = Reviewer(workspace.store, by).in_one_batch()
    refitting = refit_judge(workspace, models, by, reviewer.batch)
    return Lessons(refitting, recalibrate(reviewer, models))


def unlearn_last(reviewer: Reviewer) -> str:
    """Undo the newer of the refit and the verdicts' limits, or both if they were learned together.
    Returns sentences that say what has happened."""
    store, said = reviewer.store, []
    with store.writing():
        refit, fits = refits.in_use(store), decisions.in_force(store, CALIBRATION)
        together = bool(refit and fits and refit.batch == fits[0].batch)
        if fits and (together or not refit or fits[0].made_at[:19] > refit.made_at[:19]):
            reviewer.undo(fits[0].id)
            said.append(
                f"The verdicts have their {'earlier' if fits[1:] else 'shipped'} limits again."
            )
        if refit and (together or not said):
            said.insert(0, undo_refit(store, reviewer.name))
    if not said:
        raise EdgeError("nothing that was learned is in use, so there is nothing to undo")
    return " ".join(said)
