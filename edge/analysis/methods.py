"""Name the model and settings behind each stored result."""

from dataclasses import asdict
from functools import cache

from edge.analysis.models import Models
from edge.match.ranking import REVISION
from edge.segment.framing import Framing
from edge.store import staleness
from edge.store.database import Store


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
