"""Name the model and settings behind each stored result."""

import shutil
from dataclasses import asdict
from functools import cache

from edge.analysis.models import INDEX_FOLDER, Models
from edge.match.ranking import REVISION
from edge.segment.framing import Framing
from edge.store import descriptions, staleness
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

    def adopt(self, insist: bool = False) -> None:
        """Make these the data folder's methods, and match the waiting sightings by them. A method
        that is there for comparison takes only new work, unless the user insists."""
        store = self._store
        with store.writing():
            previous = store.meta("describe_method") or self.describe
            store.set_meta("describe_method", self.describe)
            if self.models.method == "default" or insist:
                staleness.adopt_match_method(store, self.match)
            if self.models.method == "default" and previous != self.describe:
                descriptions.keep_methods(store, (previous, self.describe))
                shutil.rmtree(store.folder / INDEX_FOLDER, ignore_errors=True)
            if staleness.unannounced(store, self.describe):
                store.set_meta("announced_revision", -1)

    def _segment(self, framing: Framing) -> int:
        settings = {
            "threshold": self._segmenter.threshold,
            "every_frame": self.models.every_frame,
        } | asdict(framing)
        return self._store.method_id("segment", self._segmenter.manifest.checksum, settings)
