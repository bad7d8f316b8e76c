from edge.analysis import waiting
from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.analysis.models import Models
from edge.config import Config
from edge.review import sightings
from edge.review.workspace import open_workspace
from edge.store import staleness
from tests.review.helpers import individual, reviewing, seen


def test_a_photo_confirmed_during_a_step_is_announced_in_the_next(survey, monkeypatch):
    for limit in ("_FEW", "_FEW_FOR_A_PHOTO"):  # as if a whole season waited
        monkeypatch.setattr(waiting, limit, 0)
    with open_workspace(Config(data=survey.data)) as workspace, reviewing(survey) as aino:
        store, models = workspace.store, Models.of(workspace.config)
        known, methods = KnownSeals(workspace, models), Methods(store, models)
        announcer = waiting.WaitingSightings(store, methods, known)
        sightings.confirm(aino, seen(aino, 2), individual(aino, "Kaisla"))
        known.refresh()
        sightings.confirm_new(aino, seen(aino, 12), "Vieras")
        photos = staleness.unannounced(store, methods.describe)
        assert announcer.announce()
        assert staleness.unannounced(store, methods.describe) == photos != []
        known.refresh()
        assert announcer.announce()
        assert staleness.is_announced(store)
