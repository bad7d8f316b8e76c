"""Apply a refit to what the segmenter has found."""

from collections.abc import Collection
from dataclasses import replace

from edge.analysis.jobs import Examined
from edge.learn.features import FeatureReader
from edge.learn.refit import Refit
from edge.store import refits
from edge.store.database import Store

_loaded: dict[str, Refit] = {}  # the latest, by its checksum


class RefitInUse:
    """For one transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._model = store, None
        stored = refits.in_use(store)
        self.id = stored.id if stored else None
        if stored:
            self._model = _loaded.get(stored.sha256) or refits.model_of(store, stored.id)
            _loaded.clear()
            _loaded[stored.sha256] = self._model
        self._verdicts: dict[int, bool] = {}

    def dismissed_among(self, pose_ids: Collection[int]) -> set[int]:
        if self._model and (new := [key for key in pose_ids if key not in self._verdicts]):
            dismissed = self._model.dismissed_among(refits.features_of(self._store, new))
            self._verdicts |= {pose_id: pose_id in dismissed for pose_id in new}
        return set(filter(self._verdicts.get, pose_ids))


def without_dismissed(examined: Examined, reader: FeatureReader, refit: Refit) -> Examined:
    """For a file that is not stored."""
    findings = examined.segmented.findings
    features = reader.of_poses([examined.segmented])
    dismissed = refit.dismissed_among({place: thing for (_, place), thing in features.items()})
    kept = [
        place
        for place, finding in enumerate(findings)
        if not (finding.pose and finding.pose[1] in dismissed)
    ]
    moved = {old: new for new, old in enumerate(kept)}
    left = [
        replace(finding, pose=finding.pose and (0, moved[finding.pose[1]]))
        for finding in map(findings.__getitem__, kept)
    ]
    descriptions = {moved[old]: seal for old, seal in examined.descriptions.items() if old in moved}
    return Examined(replace(examined.segmented, findings=left), descriptions)
