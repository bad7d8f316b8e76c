"""Name the model and settings behind each stored result."""

from dataclasses import asdict
from functools import cache, partial

from edge.analysis.models import Models
from edge.intake.filing import framing_for
from edge.intake.workspace import Workspace
from edge.match.ranking import REVISION
from edge.segment.framing import Framing
from edge.store import staleness
from edge.store.database import Store
from edge.store.photos import BriefPhoto
from edge.store.stations import Stations


class Methods:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self.models = models
        self._segmenter = models.make_segmenter()
        model, settings = models.description_key()
        self.describe = store.method_id("describe", model, settings)
        self.match = store.method_id("match", model, settings | {"matching": REVISION})
        self.segment = cache(self._segment)

    def adopt(self) -> None:
        """Make these the data folder's methods. Candidates from any other are queued again."""
        with self._store.writing():
            self._store.set_meta("describe_method", self.describe)
            staleness.adopt_match_method(self._store, self.match)

    def _segment(self, framing: Framing) -> int:
        settings = {
            "threshold": self._segmenter.threshold,
            "every_frame": self.models.every_frame,
        } | asdict(framing)
        return self._store.method_id("segment", self._segmenter.manifest.sha256, settings)


def outdated_photos(workspace: Workspace, analysed: list[BriefPhoto]) -> list[BriefPhoto]:
    """Those that another segmenter, threshold, region or tiling analysed."""
    methods = Methods(workspace.store, Models.of(workspace.config))
    framing_of = partial(framing_for, Stations(workspace.store))
    return [photo for photo in analysed if photo.method_id != methods.segment(framing_of(photo))]
