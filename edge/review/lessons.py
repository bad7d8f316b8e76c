"""All that is learned from people's decisions, as one job: the judge's refit and the verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge.analysis.models import Models
from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.review.learning import Refitting, refit_judge, undo_refit
from edge.review.recalibration import Recalibration, recalibrate, undo_recalibrations
from edge.review.reviewer import Reviewer
from edge.store import refits


@dataclass(frozen=True)
class Lessons:
    judge: Refitting
    verdicts: Recalibration

    def sentences(self) -> Iterator[str]:
        yield from self.judge.sentences()
        yield from self.verdicts.sentences()


def learn_all(workspace: Workspace, models: Models, by: str) -> Lessons:
    refitting = refit_judge(workspace, models, by)
    return Lessons(refitting, recalibrate(Reviewer(workspace.store, by), models))


def unlearn_all(reviewer: Reviewer) -> str:
    """Returns sentences that say what has happened."""
    with reviewer.store.writing():
        said = [undo_refit(reviewer.store, reviewer.name)] if refits.in_use(reviewer.store) else []
        if undo_recalibrations(reviewer):
            said.append("The verdicts have their shipped limits again.")
    if not said:
        raise EdgeError("nothing that was learned is in use, so there is nothing to undo")
    return " ".join(said)
